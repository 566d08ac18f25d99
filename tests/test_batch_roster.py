import re
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from classes import RIGHT, taken, write_class, zipped
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UsageError
from grader.intake.people import Person
from grader.intake.roster import enrol, read_roster
from grader.intake.tables import read_table

CLEAN = "ID,Name\n00417,{}\n00418,Bo Liu\n"


def roster(content):
    Path("roster.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_roster(Path("roster.csv"))


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig", "Zoë Núñez"),
        (CLEAN, "utf-8", "Åß Oéé"),  # also valid CP949, and likelier in it
        ("sep=;\n" + CLEAN.replace(",", ";"), "cp1252", "Núñez, Zoë"),
        (CLEAN.replace(",", "\t"), "utf-16", "김하늘"),
        ("알고리즘 출석부,\n,\n" + CLEAN.replace("ID,Name", "학번,성명") + ",\n", "cp949", "김하늘"),
        ('student_id , FULL NAME\n="00417", "{}"\n\'00418 ,Bo  Liu\n00418,Bo Liu', "utf-8", "Ruiz, Eva"),
        ("Last name,First name,ID number\nRuiz,Eva,00417\nLiu,Bo,00418", "utf-8", "Eva Ruiz"),
    ],
)
def test_rosters_as_spreadsheets_save_them(text, encoding, name):
    assert roster(text.format(name).encode(encoding)) == [Person(("00417",), name), Person(("00418",), "Bo Liu")]


def test_a_workbook_keeps_zeros_that_are_only_a_format():
    book = openpyxl.Workbook()
    for row in (["학번", "이름"], [417, "김하늘"], ["00418", "Bo Liu"]):
        book.active.append(row)
    book.active["A2"].number_format = "00000"
    book.save("roster.xlsx")
    assert read_roster(Path("roster.xlsx")) == [Person(("00417",), "김하늘"), Person(("00418",), "Bo Liu")]


@pytest.mark.parametrize("size", ["A1", "A1:A2", "A1:XFD1048576"])
def test_a_workbook_is_read_whatever_size_it_states(size):
    book = openpyxl.Workbook()
    book.active.append(["old"])
    book.active.sheet_state = "hidden"
    book.active = sheet = book.create_sheet()
    for row in (["id", "when"], [20271234, date(2027, 3, 5)], [0.1 + 0.2, datetime(2027, 3, 5)]):
        sheet.append(row)
    sheet["XFD1048576"].number_format = "0"
    book.save("saved.xlsx")
    with zipfile.ZipFile("saved.xlsx") as saved:
        parts = {name: saved.read(name).replace(b">20271234<", b">2.0271234E7<") for name in saved.namelist()}
    stated = f'<dimension ref="{size}"'.encode()
    Path("r.xlsx").write_bytes(
        zipped({name: re.sub(rb'<dimension ref="[^"]*"', stated, parts[name]) for name in parts})
    )
    assert read_table(Path("r.xlsx")) == [
        (1, ["id", "when"]),
        (2, ["20271234", "2027-03-05"]),
        (3, ["0.3", "2027-03-05 00:00:00"]),
    ]


def test_a_row_gives_its_section_and_every_id():
    text = "Course ID,Campus ID,Email,분반,ID,Name\nc1,x7,eva@example.edu,01,417.0,Eva\nc1,x8,,02,418.0,Bo\n"
    assert roster(text) == [Person(("417", "eva@example.edu", "x7"), "Eva", "01"), Person(("418", "x8"), "Bo", "02")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("417,Eva\n418,Bo\n", "roster.csv:1: No heading"),
        ("id,name\n1,Eva\n\n1,Bo\n", "roster.csv:4: The id 1 is already on line 2"),
        ('id,name\n1,"Eva\n2,Bo\n', "roster.csv:2: .* never closed"),
        ("id,name\n2.02712E+11,Eva\n", "roster.csv:2: A spreadsheet has rounded the id"),
        (b"PK\3\4 nonsense", "not a workbook"),
        ("id\n" + "1\n" * 50_000, "past the limit"),
    ],
    ids=range(6),
)
def test_a_bad_roster_says_where(content, message):
    with pytest.raises(UsageError, match=message):
        roster(content)


CELLS = st.sampled_from(
    ["id", "name", "이름", "성", ",", ";", "\t", "\n", "\r", '"', "007", "Eva", "=", "'", "\0", "²"]
)


@given(st.binary(max_size=60) | st.lists(CELLS, max_size=25).map(lambda cells: "id," + "".join(cells)))
def test_any_roster_gives_people_or_a_message(content):
    try:
        people = roster(content)
    except UsageError as error:
        assert str(error).startswith("roster.csv")
    else:
        enrol(students := [], people)
        assert len({student.key for student in students if student.key}) == len(people)


def enrolled(names, text):
    students = taken(write_class(dict.fromkeys(names, RIGHT), "class.zip"))[0].students
    enrol(students, roster(text), "maze")
    return {student.key: (student.id, student.cause) for student in students}


def test_students_are_found_by_id_login_or_name():
    names = ["417.py", "maze-b-liu/maze.py", "eruiz.py", "김하늘.py", "guest.py"]
    text = "id,name,github,email\n00417,Al,,\n2,Bo,b-liu,\n3,Eva,,eruiz@example.edu\n4,김하늘,,\n00005,Absent,,\n"
    assert enrolled(names, text) == {
        "417": ("00417", ""),
        "maze-b-liu": ("2", ""),
        "eruiz": ("3", ""),
        "김하늘": ("4", ""),
        "guest": ("", ""),
        "00005": ("00005", "no-submission"),
    }


def test_a_platforms_number_is_not_taken_for_another_students_and_namesakes_are_not_guessed():
    names = ["ruizeva_2_901_maze.py", "kimhana_71_902_maze.py"]
    assert enrolled(names, "id,name\n1,Eva Ruiz\n2,Bo Liu\n3,Hana Kim\n4,Hana Kim\n") == {
        "ruizeva_2": ("1", ""),
        "kimhana_71": ("71", ""),
        "2": ("2", "no-submission"),
        "3": ("3", "unmatched"),
        "4": ("4", "unmatched"),
    }


@pytest.mark.parametrize(
    ("entry", "person", "noted"),
    [
        ("maze-eva", "501", False),
        ("maze-eva-r", "502", False),
        ("270417_liu", "270417", False),
        ("final-eva-r", "502", True),
        ("hw_270417_v2", "270417", True),
        ("maze-eva-k", None, True),
        ("lab-3-stone", None, True),
        ("270417_ruiz", None, True),
        ("Tom Stone_3_assignsubmission_file", None, True),
        ("Jiho Kim_3_assignsubmission_file", None, True),
        ("Stone Eva_9_assignsubmission_file", None, True),
        ("Hana J Kim_3_assignsubmission_file", "3", False),
    ],
)
def test_nobody_is_credited_silently_on_thin_evidence(entry, person, noted):
    students = taken(write_class({f"{entry}/maze.py": RIGHT}))[0].students
    people = "id,name,github\n501,Eva Ruiz,eva\n502,Eva Roth,eva-r\n3,Hana Kim,\n270417,Bo Liu,\n"
    enrol(students, roster(people), "maze")
    absent = {student.id for student in students if not student.handed_in}
    assert ({"501", "502", "3", "270417"} - absent, bool(students[0].notes)) == ({person} - {None}, noted)
