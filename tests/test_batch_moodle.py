import html
import io
import random
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from classes import RIGHT, WRONG, batch, grades, table, taken, write_class
from helpers import bundled

from grader.course.changes import ScoreChange
from grader.intake.people import Person
from grader.intake.roster import enrol, read_roster
from grader.intake.tables import csv_bytes
from grader.model.results import Verdict
from grader.model.sums import Sum
from grader.publish.gradebook import Gradebook
from grader.publish.moodle import FilledWorksheet, write_feedback_zip

pytestmark = pytest.mark.usefixtures("workers_in_threads")

ENGLISH = ["Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum Grade"]
ENGLISH += ["Last modified (submission)", "Last modified (grade)"]
POLISH = ["Identyfikator", "Imię", "E-mail", "Status", "Grupa", "Ocena", "Maksimum", "Zmiana (praca)", "Zmiana (ocena)"]
MONDAY = "Monday, 1 March 2027, 9:05 PM"


def row(number, name, group="", status="Submitted for grading", time=MONDAY, graded="-"):
    return [f"Participant {number}", name, f"p{number}@example.edu", status, group, "", "100.00", time, graded]


def read(folders, rows, headings=ENGLISH):
    """The intake, in which the students score 1, 2 and so on in the order given, and the worksheet."""
    intake = taken(write_class({f"{name}_assignsubmission_file/maze.py": RIGHT for name in folders}, "m.zip"))[0]
    for student in intake.students:
        student.verdict = Verdict(folders.index(student.key) + 1, 100)
        student.sum = Sum(automatic=student.verdict.score, automatic_max=100)
    Path("sheet.csv").write_bytes(csv_bytes([headings, *rows]))
    worksheet = FilledWorksheet(Path("sheet.csv"), None)
    worksheet.annotate(intake)
    return intake, worksheet


def book_of(intake, changes=()):
    return Gradebook(bundled("maze"), 100, intake.students, {s.key: s.key for s in intake.students}, list(changes))


def filled(intake, worksheet, changes=()):
    data, warnings = worksheet.filled(book_of(intake, changes))
    Path("filled.csv").write_bytes(data)
    return [cells[5] for cells in table("filled.csv")[1:]], " ".join(warnings)


@pytest.mark.parametrize("headings", [ENGLISH, POLISH])
@pytest.mark.parametrize(
    ("groups", "folders"),
    [
        (["Lab 1-11", "Lab 11-1"], ["Lab 1-11_2", "Lab 11-1_1"]),
        (["C", "C++"], ["C_2", "C++_1"]),
        (["red", "Red"], ["red_2", "Red_1"]),
        (["Al & Bo", "A/B_2"], ["Al amp; Bo_2", "AB 2_1"]),
        (["Bo Liu", "Al Stone"], ["Bo Liu_2", "Al Stone_1"]),
        (["1", "Default group"], ["1_2", "Default group"]),
    ],
)
def test_each_group_gets_its_own_grade(groups, folders, headings):
    rows = [row(1, "Al Stone", groups[0]), row(2, "Bo Liu", groups[1]), row(3, "Cy Oh", groups[0])]
    assert filled(*read(folders, rows, headings)) == (["1.00", "2.00", "1.00"], "")


def test_groups_whose_names_moodle_makes_the_same_get_no_grade_and_a_warning():
    scores, warnings = filled(*read(["AB_1", "AB_2"], [row(1, "Al", "A/B"), row(2, "Bo", "AB")]))
    assert scores == ["", ""] and "no row for 2 with a score: AB_1, AB_2" in warnings


def test_the_default_group_and_the_absent_are_left_out_of_the_feedback_zip():
    rows = [row(1, "Al", "Owl"), row(2, "Bo", "Default group"), row(7, "Cy", "Elk", "No submission", "-")]
    intake, worksheet = read(["Owl_7", "Default group"], rows)
    worksheet.add_absent(intake.students)
    write_class({"feedback/Owl_7.html": "page"}, "out")
    warnings = write_feedback_zip(book_of(intake), worksheet, Path("out"), stream := io.BytesIO())
    assert zipfile.ZipFile(stream).namelist() == ["Owl_7_assignsubmission_file_/feedback.html"]
    assert len(warnings) == 1 and "Attach feedback/Default group.html" in warnings[0]


@pytest.mark.parametrize(
    ("status", "time", "late", "draft"),
    [
        ("Submitted for grading - Graded", MONDAY, False, False),
        ("Submitted for grading - 2 hours 5 mins late - Graded", MONDAY, True, False),
        (f"Submitted for grading - Extension granted until: {MONDAY}", MONDAY, False, False),
        ("Draft (not submitted) - Not marked", MONDAY, False, True),
        ("채점을 위해 제출되었습니다. - 3 일 늦음", "월요일, 1 3월 2027, 9:05 PM", True, False),
        ("Entwurf (nicht abgegeben) - 1 Tag zu spät", "Montag, 1. März 2027, 21:05", True, True),
    ],
)
def test_the_status_and_the_time_are_read_in_any_language(status, time, late, draft):
    intake, _worksheet = read(["Al_1"], [row(1, "Al", "", status, time)], POLISH)
    (student,), (attempt,) = intake.students, intake.attempts["Al_1"]
    assert (attempt.time, attempt.late, attempt.draft) == (datetime(2027, 3, 1, 21, 5), late, draft)
    assert (student.submitted, student.late, "draft" in student.note) == ("2027-03-01 21:05", late, draft)


def test_the_absent_are_listed_and_can_be_given_a_score(capsys):
    rows = [row(1, "Al"), row(2, "Bo", "", "No submission - Assignment is overdue by: 1 day", "-"), row(3, "Cy")]
    read(["Al_1"], rows)
    write_class({"overrides.csv": "student,score,note\nBo,40,By email"}, "out")
    assert batch("m.zip", "-j", 1, "--moodle", "sheet.csv") == 0
    assert [(key, each["cause"], each["late"]) for key, each in grades().items()] == [
        ("Al_1", "", "no"),
        ("Bo_2", "no-submission", ""),
    ]
    assert [cells[5] for cells in table("out/moodle.csv")[1:]] == ["100.00", "40.00", ""]
    assert "not found in this download: Cy" in capsys.readouterr().out


def test_a_second_upload_comes_with_the_setting_that_it_needs():
    assert "Allow updating" in filled(*read(["Al_1"], [row(1, "Al", graded=MONDAY)], POLISH))[1]
    assert "Allow updating" in filled(*read(["Al_1"], [row(1, "Al")]), [ScoreChange("Al_1", 5, 1, "")])[1]


def test_the_worksheets_ids_find_namesakes_and_group_members_in_the_roster():
    people = [Person((f"s{n}", f"P{n}@example.edu"), "Hana Kim") for n in (2, 1)]
    intake, _worksheet = read(["Hana Kim_1", "Hana Kim_2"], [row(1, "Hana Kim"), row(2, "Hana Kim")])
    enrol(intake.students, people)
    assert [student.roster_id for student in intake.students] == ["s1", "s2"]

    rows = [[*row(n, "Hana Kim")[:2], f"s{n}", *row(n, "")[3:]] for n in (1, 2)]
    intake, _worksheet = read(["Hana Kim_1", "Hana Kim_2"], rows)
    enrol(intake.students, people)
    assert [student.roster_id for student in intake.students] == ["s1", "s2"]

    intake, _worksheet = read(["Owl_1"], [row(1, "Hana Kim", "Owl"), row(3, "Guest", "Owl")])
    enrol(intake.students, people)
    group, absent = intake.students
    assert (group.members[0], group.note, absent.id) == (people[1], "Guest is not in the roster.", "s2")


CODE = html.escape(RIGHT)
PARAGRAPHS = "\n".join(f"<p>{line.replace('  ', '&nbsp; ') or '<br>'}</p>" for line in CODE.splitlines())


@pytest.mark.parametrize(
    ("entry", "page"),
    [
        ("Al_1_assignsubmission_onlinetext/onlinetext.html", f"<p>My work:</p><pre><code>{CODE}</code></pre>"),
        ("Al_1_assignsubmission_onlinetext_onlinetext.html", PARAGRAPHS),
        ("al_1_text.html", "<title>Lab</title><h1>Lab: Al</h1><div>{}</div>".format(CODE.replace("\n", "<br>"))),
    ],
    ids=range(3),
)
def test_code_in_a_text_box_is_graded(entry, page):
    (submission,) = taken(write_class({entry: page}))[1].values()
    assert (submission.name, submission.source.decode()) == ("maze.py", RIGHT)


def test_a_text_box_never_beats_a_file_or_scores_zero_for_its_layout():
    boxes = {"Al_1": f"<pre>{CODE}</pre>", "Bo_2": "<p>Sorry</p>", "Cy_3": f"<p>Here it is!</p>{PARAGRAPHS}"}
    files = {f"{name}_assignsubmission_onlinetext/onlinetext.html": page for name, page in boxes.items()}
    batch(write_class(files | {"Al_1_assignsubmission_file/maze.py": WRONG}))
    assert [(each["file"], each["status"]) for each in grades().values()][:1] == [("maze.py", "graded")]
    assert [(each["score"], each["cause"]) for each in grades().values()][1:] == [("", "no-source"), ("", "unreadable")]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("korean", [False, True])
def test_a_worksheet_with_moved_columns_gives_the_same_grades(seed, korean):
    headings = ["식별자", "전체 이름", "이메일 주소", "상태", "그룹", "성적", "최대 성적", "마지막 수정됨(제출)", "마지막 수정됨(성적)"]  # fmt: skip
    order = random.Random(seed).sample(range(9), 9)
    rows = [headings if korean else ENGLISH, row(1, "Al Stone"), row(2, "Bo Liu", status="Submitted - 1 day late")]
    moved = [[cells[at] for at in order] for cells in rows]
    intake, worksheet = read(["Bo Liu_2", "Al Stone_1"], moved[1:], moved[0])
    assert filled(intake, worksheet) == (["2.00", "1.00"], "")
    assert {each.key: each.late for each in intake.students} == {"Al Stone_1": False, "Bo Liu_2": True}


@pytest.mark.parametrize(("who", "flags"), [("s2", ["--roster", "roster.csv"]), ("p2@example.edu", [])])
def test_an_override_for_one_member_of_a_group_reaches_them_alone(who, flags):
    read(["Owl_1"], [row(1, "Hana Kim", "Owl"), row(2, "Hana Kim", "Owl"), row(3, "Hana Kim", "Elk", "No", "-")])
    Path("roster.csv").write_text("id,name,email\n" + "".join(f"s{n},Hana Kim,p{n}@example.edu\n" for n in (3, 2, 1)))
    write_class({"overrides.csv": f"student,score,note\n{who},40,Did little"}, "out")
    assert batch("m.zip", "-j", 1, "--moodle", "sheet.csv", "--canvas", "Lab", *flags) == 0
    assert (grades()["Owl_1"]["score"], grades()[who]["score"]) == ("100", "40")
    assert [cells[5] for cells in table("out/moodle.csv")[1:]] == ["100.00", "40.00", ""]
    assert {cells[2]: cells[5] for cells in table("out/canvas.csv")[2:]} == {who.replace("2", "1"): "100", who: "40"}
    assert len(table("out/canvas.csv")) == 4


def test_a_korean_worksheet_serves_as_the_roster():
    Path("sheet.csv").write_bytes(
        csv_bytes([["식별자", "전체 이름", "이메일 주소"], ["참여자 6", "민수 김", "m@example.edu"]])
    )
    assert read_roster(Path("sheet.csv")) == [Person(("m@example.edu", "참여자 6"), "민수 김")]
