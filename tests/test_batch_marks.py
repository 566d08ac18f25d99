"""Marks, comments and overrides, and the sum on the student's page."""

import json
from pathlib import Path

import pytest
from classes import grades, table, write_class

from grader.cli import main
from grader.course.marks import groups_of, read_marks, shared_marks
from grader.course.overrides import read_overrides
from grader.errors import UsageError
from grader.feedback.making import ungraded
from grader.feedback.page import draw
from grader.intake.people import Student
from grader.model.results import StoredFinding, Verdict
from grader.model.sums import StaffMark, Sum
from grader.model.verdicts import Fix
from grader.records.facts import MarkScheme

pytestmark = pytest.mark.usefixtures("workers_in_threads")

RIGHT = "def triangle(n):\n    if n == 0:\n        return 0\n    return n + triangle(n - 1)\n"
ENDLESS = "def triangle(n):\n    return n + triangle(n - 1)\n"
HEADINGS = "student,item,points,comment,line\n"
STUDENTS = [Student(key="ana", name="Ana Ruiz", id="00417"), Student(key="bo", name="Bo"), Student(key="b2", name="Bo")]


def batch(extra="", *flags):
    Path("ref.py").write_text(RIGHT)
    cases = "cases: [call: triangle(3), {call: triangle(9), hidden: true}]"
    Path("task.yaml").write_text(f"format: 1\ntitle: Triangle\nkind: function\nreference: ref.py\n{cases}\n{extra}")
    return main(["batch", "class", "-a", "task.yaml", "--out", "out", "-j1", *flags])


def write_marks(rows):
    write_class({"marks.csv": HEADINGS + rows}, "out")


def scores():
    return {key: (row["score"], row["max_score"], row["status"]) for key, row in grades().items()}


def test_reserved_points_leave_a_grade_unfinished_until_they_are_given(capsys):
    write_class({"ruizana_1_901_work.py": RIGHT, "liubo_2_902_work.py": RIGHT})
    assert batch("by_hand: {Style: 10}") == 0
    assert set(scores().values()) == {("", "110", "unfinished")}
    assert "Marking is not finished" in Path("out/feedback/liubo_2.html").read_text()
    write_marks("ruizana_1,style,7.5,Clear names,\nruizana_1,style,-1,Long line,4\nliubo_2,style,,Looks fine so far,\n")
    assert batch("by_hand: {Style: 10}") == 0
    assert scores() == {"ruizana_1": ("106.5", "110", "graded"), "liubo_2": ("", "110", "unfinished")}
    assert [row[-1] for row in table("out/canvas.csv")[1:]] == ["110", "106.5"]
    assert "Graded now: 0." in capsys.readouterr().out


def test_marks_survive_a_regrade_are_flagged_by_new_work_and_keep_their_history():
    write_class({"ana.py": RIGHT})
    write_marks("ana,style,-5,Name it better,1\n")
    assert (batch(), batch("limits: {seconds: 3}")) == (0, 0)
    assert (grades()["ana"]["score"], grades()["ana"]["note"]) == ("95", "")
    write_class({"ana.py": "# new\n" + RIGHT})
    for _again in range(2):
        assert batch() == 0
        assert (
            grades()["ana"]["score"] == "95" and "New work came in after these marks: style" in grades()["ana"]["note"]
        )
    page = Path("out/feedback/ana.html").read_text()
    assert "for your earlier work" in page and '<span class="staff-comment">' not in page
    write_marks("ana,style,-2,Better,2\n")
    assert batch() == 0 and (grades()["ana"]["score"], grades()["ana"]["note"]) == ("98", "")
    write_marks("")
    write_class({"overrides.csv": "student,score,note\nana,60,Oral exam\n"}, "out")
    assert batch() == 0
    assert [row[1:] for row in table("out/history.csv")[1:]] == [
        ["marks.csv", "ana", "style", "added", "-5", "Name it better", "1", "", "", ""],
        ["marks.csv", "ana", "style", "changed", "-2", "Better", "2", "-5", "Name it better", "1"],
        ["overrides.csv", "ana", "", "added", "60", "Oral exam", "", "", "", ""],
        ["marks.csv", "ana", "style", "removed", "", "", "", "-2", "Better", "2"],
    ]


def test_the_page_shows_the_sum_and_each_comment_beside_its_line(page, capsys):
    write_class({"ana.py": RIGHT, "bo.py": ENDLESS, "cy.py": "\n" + ENDLESS, "di.pdf": ""})
    write_marks(
        "ana,<i>style</i>,-2.5,</li><script>alert(1)</script> \\1,3\n"
        "Cause: Infinite-Recursion,effort,+5,See the lecture,\ncause:timeout,,,Nobody,\n"
    )
    write_class({"overrides.csv": "student,score,note\ndi,40,Private reason\n"}, "out")
    assert batch() == 0
    assert [row["score"] for row in grades().values()] == ["97.5", "5", "5", "40"]
    assert "Nobody is in the group `cause:timeout`" in capsys.readouterr().out
    assert json.loads(Path("out/grades.json").read_text())["students"][0]["marks"][0]["points"] == -2.5

    def shown(name):
        page.goto(Path("out", name).absolute().as_uri())
        lines = page.locator("#source li").all()
        commented = [at for at, line in enumerate(lines, 1) if line.locator(".staff-comment").count()]
        return page.inner_text("header .score strong"), commented

    assert shown("feedback/ana.html") == ("97.5", [3]) and page.title().startswith("97.5/100")
    assert "<i>style</i> \u22122.5 </li><script>alert(1)</script> \\1" in page.inner_text("#source")
    assert page.locator("#sum td").all_inner_texts() == ["100/100", "\u22122.5", "97.5/100"]
    assert (shown("feedback/bo.html"), shown("feedback/cy.html")) == (("5", [2]), ("5", [3]))
    assert shown("feedback/di.html") == ("40", []) and "Private reason" not in page.content()
    assert shown("instructor/ana.html") == ("97.5", [3]) and "triangle(9)" in page.inner_text("main")
    assert page.inner_text("#whose h2") == "ana"


def test_a_late_penalty_is_put_on_a_stored_page():
    stored = ungraded("Lab", "")
    page = draw(stored, Sum(automatic=18, automatic_max=20, penalty=4, why_late="2 days late"))
    assert "<strong>14</strong>/20" in page and "2 days late" in page and "\u22124" in page
    assert draw(stored, Sum(automatic=18, automatic_max=20)) == draw(stored)


@pytest.mark.parametrize(
    ("parts", "score"),
    [
        ({"marks": (StaffMark("a", points=5),)}, 20),
        ({"marks": (StaffMark("a", points=5),), "penalty": 2}, 18),
        ({"marks": (StaffMark("a", points=-20),)}, 0),
        ({"by_hand": {"style": 5}}, None),
        ({"by_hand": {"style": 5}, "marks": (StaffMark("a", "Style", 0),)}, 18),
        ({"by_hand": {"style": 5}, "penalty": 25}, 0),
        ({"by_hand": {"style": 5}, "penalty": 2, "override": 7}, 7),
    ],
)
def test_the_sum(parts, score):
    assert Sum(automatic=18, automatic_max=20, **parts).score == score


def marks_in(text):
    Path("marks.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_marks(Path("marks.csv"), STUDENTS, MarkScheme("", 20, {"style": 5}))


def test_a_comment_reaches_everyone_with_one_fix_in_any_question():
    fix = Fix((3,), "", "`<=` in place of `<`")
    findings = (
        StoredFinding("a", "", "", 1, "q1"),
        StoredFinding("b", "", "", 2, "q1"),
        StoredFinding("c", "", "", 3, "q2", fix),
    )
    marks = marks_in(HEADINGS + "fix:<= in place of <,,,Ends count,\ncause:b,,,Only a symptom,\n")
    assert [(mark.comment, mark.line) for mark in shared_marks(groups_of(Verdict(0, 20, findings)), marks)] == [
        ("Ends count", 3)
    ]


@pytest.mark.parametrize(
    "text",
    [
        'student,item,points,comment\nana,names,-1.5,"Short, unclear"',
        "student,item,points,comment\n\n417,names,\u22121.5,Short, unclear\nbo,style,,\n",
        "Week 3\r\nComment;Student;Points;Item\r\nShort, unclear;ANA RUIZ;-1,50;names\r\n;;;\r\n".encode("utf-16"),
    ],
)
def test_marks_are_read_as_spreadsheets_save_them(text):
    assert marks_in(text) == [StaffMark("ana", "names", -1.5, "Short, unclear")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("eva,names,1,,", "no student `eva`"),
        ("Bo,names,1,,", "could be any of"),
        ("ana,names,26,,", "from -25 to 25"),
        ("ana,names,nan,,", "from -25 to 25"),
        ("ana,names,-1,5,", "write -1.5"),
        ("ana,style,2,,", "6 points for `style`"),
        ("ana,Style,-5,,", "-1 points for `style`"),
        ("cause:timeout,style,1,,", "one student at a time"),
        ("ana,names,1,Short, unclear", "put the comment in quotes"),
        ("ana,names,1,,0", "not a line number"),
        ("ana,style,4,Good,", "repeats line 2"),
        ("ana,names,1," + "x" * 2001, "limit of 2000"),
    ],
)
def test_a_bad_mark_gets_its_file_line_and_cause(row, cause):
    with pytest.raises(UsageError, match=rf"^marks\.csv:3: .*{cause}"):
        marks_in(f"{HEADINGS}ana,style,4,Good,\n{row}\n")


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        ("ana,60,5,oral exam", "write 60.5"),
        ("ana,60,5", "write 60.5"),
        ('ana,"60,5",oral exam', 60.5),
        ("ana,60,5 minutes late", 60),
        ("ana,18/20,", 90),
        ("ana,21 of 20,", "from 0 to 20"),
        ("ana,0/0,", "from 0 to 100"),
    ],
)
def test_an_override_has_the_right_value_or_a_message(row, outcome):
    Path("overrides.csv").write_text(f"student,score,note\n{row}\n")
    if isinstance(outcome, str):
        with pytest.raises(UsageError, match=f"csv:2: .*{outcome}"):
            read_overrides(Path("overrides.csv"), STUDENTS, 100)
    else:
        assert read_overrides(Path("overrides.csv"), STUDENTS, 100)["ana"].score == outcome


def test_the_summary_speaks_korean(capsys):
    write_class({"ana.py": RIGHT, "bo.pdf": ""})
    assert batch("", "--lang", "ko") == 1
    lines = [line for line in capsys.readouterr().out.splitlines() if line]
    assert lines[0] == "Triangle: 학생 2명, 만점 1명." and not any(line.isascii() for line in lines)
