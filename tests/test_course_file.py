"""The course file and its tables: how they may be written, and what a mistake is told."""

import json
import shlex
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import jsonschema
import openpyxl
import pytest
from courses import ROSTER, course_command, write_course, write_double
from helpers import ROOT

from grader.assignment.document import Document
from grader.cli import main
from grader.course.course import Course
from grader.course.schema import schema_text
from grader.course.term import open_term
from grader.intake.times import now, read_time

SEOUL = ZoneInfo("Asia/Seoul")
COURSE = """\
format: 1
title: Made up
timezone: America/New_York
roster: roster.csv
extensions: extensions.csv
assignments:
  - {assignment: maze, due: 2027-03-01 23:59}
  - {assignment: hanoi, due: 2027-03-08 23:59}
"""


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-15 23:59", "2027-03-15T23:59:00", "2027/3/15 11:59 PM", "15.03.2027 23:59", "3/15/2027 11:59pm",
        "3/15/27 23:59", "Mon, March 15th, 2027 at 11:59 p.m.", "15-Mar-2027 23:59", "15-Mar-27 23:59", "2027. 3. 15. 오후 11:59",
        "2027년 3월 15일 (월) 23:59", "2027-03-15T14:59:00.000Z", "2027-03-15 09:59-05:00",
        "Montag, 15. März 2027, 23:59", "2027년 3월 15일 23시 59분",
    ],
)  # fmt: skip
def test_times_as_people_and_spreadsheets_write_them(text):
    assert read_time(text, SEOUL) == datetime(2027, 3, 15, 23, 59, tzinfo=SEOUL)


@pytest.mark.parametrize("text", ["", "soon", "March 15", "2027-02-30", "2027-03-15 25:00", "46461.99", "2027-03-15 23:59 EST", "2027-03-15 123:59", "2027-13-04", "March 15 at 11", "2027-03-15 midnight", "2027-03-15 morning", "tomorrow"])  # fmt: skip
def test_what_is_not_a_time(text):
    with pytest.raises(ValueError, match="Write it like"):
        read_time(text, SEOUL)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("2027-03-08 23:59", "03/04/2027 23:59", 8, "4 March 2027 or 3 April 2027"),
        ("2027-03-08 23:59", "2027-03-14 02:30", 8, "daylight saving skips it"),
        ("2027-03-08 23:59", "2027-11-07 01:30", 8, "2027-11-07 01:30-04:00"),
        ("hanoi", "hanio", 8, "Did you mean `hanoi`?"),
        ("hanoi", "maze", 8, "already has a column `maze`"),
        ("hanoi", "hw/trees.yaml", 8, "There is no file"),
        ("maze,", "maze, keep: highest,", 7, "best or last"),
        ("maze,", "maze, atempts: 2,", 7, "Did you mean `attempts`?"),
        ("America/New_York", "new york", 3, "Did you mean `America/New_York`?"),
        ("roster.csv", "class.csv", 4, "There is no file"),
        ("title:", "grace_days: 2\ntitle:", 2, "late work counts"),
        ("title:", "drop_lowest: 2\ntitle:", 2, "less than the 2"),
        ("title:", "staff: [ana]\ntitle:", 2, "is a student"),
        ("title:", "staff: [kim, {id: kim, role: assistant}]\ntitle:", 2, "twice"),
        ("title:", "staff: [{id: lee, role: assistant, sections: [C]}]\ntitle:", 2, "no section `C`"),
        ("title:", "staff: [{id: lee, sections: [A]}]\ntitle:", 2, "role: assistant"),
        ("maze,", "maze, opens: 2027-03-02,", 7, "earlier than `due`"),
        ("maze,", "maze, teams: teams.csv,", 7, "There is no file"),
        ("maze,", "maze, category: labs,", 7, "has no `labs`"),
        ("title:", "categories: {labs: {weight: 1}}\ntitle:", 8, "needs a `category`"),
        ("title:", "categories:\n  labs: {weight: 1}\n  exams: {weight: most}\ntitle:", 4, "must be a number"),
        ("title:", "categories:\n  labs: {weight: 1, drop: 1}\ntitle:", 3, "Unknown key `drop`"),
        ("title:", "categories:\n  Maze: {weight: 1}\ntitle:", 3, "already has a column"),
        ("title:", "letters: {A: 90, B: 80}\ntitle:", 2, "`F: 0`"),
        ("title:", "letters:\n  A: 90\n  B: 90\n  F: 0\ntitle:", 4, "same total"),
        ("title:", "letters:\n  F: 0\n  A: 900\ntitle:", 4, "at most 100"),
        ("title:", "letters: {A: 0.9, F: 0}\ntitle:", 2, "out of 100"),
        ("title:", "database: mysql://x\ntitle:", 2, "postgresql://"),
    ],
)
def test_a_mistake_in_the_course_file_has_its_line(capsys, old, new, line, cause):
    write_course(extended="")
    Path("course.yaml").write_text(COURSE.replace(old, new))
    assert course_command("book") == 2
    message = capsys.readouterr().err
    assert f"course.yaml:{line}: " in message and cause in message
    assert sorted(file.name for file in Path().iterdir()) == ["course.yaml", "extensions.csv", "roster.csv"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("zed,maze,2027-03-05", "no student `zed`"),
        ("ana,mase,2027-03-05", "no assignment `mase`"),
        ("ana,maze,03/04/2027", "could be"),
        ("ana,maze,", "Cannot read"),
        (",maze,2027-03-05,C", "no section `C`"),
        (",maze,2027-03-05", "no student and no section"),
    ],
)
def test_a_mistake_in_the_extensions_has_its_line(capsys, row, cause):
    write_course(extended=f"ben,maze,2027-03-05\n{row}")
    assert course_command("book") == 2
    message = capsys.readouterr().err
    assert "extensions.csv:3: " in message and cause in message and not Path("term.csv").exists()


@pytest.mark.parametrize(
    ("old", "new"), [("2027-03-08 23:59", "03/04/2027"), ("hanoi", "maze"), ("America/New_York", "Nowhere")]
)
def test_a_mistake_in_the_course_file_is_told_in_korean(capsys, old, new):
    write_course(extended="")
    Path("course.yaml").write_text(COURSE.replace(old, new))
    assert course_command("book", "--lang", "ko") == 2
    assert capsys.readouterr().err.endswith("세요.\n")


def test_a_title_or_an_id_that_looks_like_a_number_stays_as_written():
    write_course(extended="")
    Path("course.yaml").write_text(COURSE.replace("title: Made up", "title: 6.100\nstaff: [0017, {id: 0420}]"))
    course = Course(Path("course.yaml"))
    assert (course.settings.title, list(course.staff)) == ("6.100", ["0017", "0420"])


def test_a_command_to_paste_survives_a_space_in_the_course_files_name(capsys):
    write_course().rename("cs 101.yaml")
    assert main(["course", "release", "cs 101.yaml", "-a", "maze"]) == 0
    assert shlex.split(capsys.readouterr().out.partition("run: ")[2])[2:4] == ["regrade", "cs 101.yaml"]


def test_extensions_as_spreadsheets_save_them():
    def dues(file):
        with open_term(
            write_course(roster="id,name,section\n00417,김하나,01\n00418,이두리,Lab B", extensions=file)
        ) as term:
            return [each.standings["maze"].rules.due.astimezone(SEOUL).isoformat()[:19] for each in term.transcripts()]

    Path("a.csv").write_bytes("연장\r\n;;\r\nDue;Student;Assignment\r\n2027. 3. 5;417;MAZE\r\n15/3/2027 9:00;lab b;maze\r\n".encode("utf-16"))  # fmt: skip
    Path("b.csv").write_text("student,assignment,due\n김하나,maze,March 5, 2027\n00418,maze,2027-03-15 09:00", "utf-8")
    workbook = openpyxl.Workbook()
    workbook.active.append(["section", "student", "assignment", "due"])
    workbook.active.append([1, None, "maze", datetime(2027, 3, 5).date()])
    workbook.active.append([None, 418, "maze", datetime(2027, 3, 15, 9)])
    workbook.save("c.xlsx")
    assert dues("a.csv") == dues("b.csv") == dues("c.xlsx") == ["2027-03-05T23:59:59", "2027-03-15T09:00:00"]


def test_a_new_course_file_opens_and_fits_its_schema(capsys):
    Path("roster.csv").write_text(ROSTER)
    write_double()
    command = ["course", "new", "maze", "double.yaml", "--roster", "roster.csv", "--timezone", "Asia/Seoul"]
    assert main([*command, "--out", "term/cs 101.yaml"]) == 0
    file = Path("term/cs 101.yaml")
    assert list(Course(file).assignments) == ["maze", "double"] and Course(file).opened(now()) == ["maze"]
    assert main(["course", "book", str(file)]) == 0
    validator = jsonschema.Draft7Validator(json.loads(Path("term/course.schema.json").read_text()))
    assert validator.is_valid(Document(file).data) and not validator.is_valid(Document(file).data | {"lat": 1})
    assert main([*command, "--out", str(file)]) == 2 and "already exists" in capsys.readouterr().err


def test_the_committed_schema_is_fresh():
    assert (ROOT / "course.schema.json").read_text() == schema_text(), "Run: grade course schema > course.schema.json"
