"""Opening times, categories, letters, bonus questions, minutes of grace and teams."""

import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from classes import table, write_class
from courses import ANSWERS, blackboard, course_command, file_into_course, scored, write_course, write_double
from linked import words
from serving import RIGHT, WRONG, hours_from_now, served, write_served_course

from grader import grade
from grader.cli import main
from grader.course.term import open_term
from grader.feedback.data import as_data
from grader.model.project import Submission
from grader.model.sums import StaffMark, Sum
from grader.records import attempts
from grader.records.facts import StoredAttempt

pytestmark = pytest.mark.usefixtures("workers_in_threads")

SCHEME = {
    "categories": {"labs": {"weight": 40, "drop_lowest": 1}, "projects": {"weight": 50}, "exams": {"weight": 10}},
    "letters": {"A": 90, "B": 80, "F": 0},
}
BONUS = """\
format: 1
title: Double
kind: function
reference: solution.py
questions:
  - {name: half, points: 5, bonus: true, cases: [{call: half(8)}]}
  - {name: double, points: 20, cases: [{call: double(3)}]}
"""
HALF = "def half(n):\n    return n // 2\n"


def seoul(time):
    return datetime.fromisoformat(time).replace(tzinfo=ZoneInfo("Asia/Seoul"))


def write_teams(rows="ana,Red\nben,red.\ncho,"):
    Path("teams.csv").write_text(f"student,team\n{rows}\n")
    return {"teams": "teams.csv"}


def test_categories_and_letters_in_the_gradebooks_and_on_a_students_page():
    entries = [
        {"assignment": name, "category": category, "due": "2020-03-01 23:59", "weight": weight}
        for name, category, weight in [("maze", "labs", 1), ("hanoi", "labs", 3), ("power", "labs", 1), ("gcd", "projects", 1)]
    ]  # fmt: skip
    later = {"assignment": "factorial", "category": "exams", "opens": "2099-01-01", "due": "2099-02-01 23:59"}
    with open_term(write_course(*entries, later, extended="ben,gcd,excused", **SCHEME)) as term:
        for name, score in ("maze", 60), ("hanoi", 100), ("gcd", 90):
            scored(term, "ana", "2020-03-01 09:00", score, name)
        scored(term, "ben", "2020-03-01 09:00", 100, "hanoi")
    assert course_command("book", "--students", "totals") == 0
    assert [row[6:] for row in table("term.csv")] == [
        ["labs", "projects", "exams", "total", "letter"], ["90", "90", "", "90", "A"], ["75", "", "", "75", "F"], ["0", "0", "", "0", "F"],
    ]  # fmt: skip
    assert [cell.value for cell in openpyxl.load_workbook("term.xlsx")["grades"][2]][8:14] == [90, 90, None, 90, "A", "power"]  # fmt: skip
    page = Path("totals/ana.html").read_text("utf-8")
    assert "(90 × 40 + 90 × 50) ÷ 90 = <b>90</b>" in page and "dropped" in page and "factorial" not in page


def test_a_categorys_only_assignment_so_far_is_not_dropped():
    with open_term(write_course({"category": "labs"}, **SCHEME)) as term:
        scored(term, "ana", "2027-03-01 09:00", 80)
        transcript = term.transcript("ana")
    assert (transcript.dropped, transcript.total, transcript.letter) == (set(), 80, "B")


def test_an_exam_counts_from_a_table_of_scores(capsys):
    categories = {"labs": {"weight": 1}, "exam": {"weight": 3, "scores": "exam.csv", "out_of": 50}}
    write_course({"category": "labs", "due": "2020-03-01"}, categories=categories)
    Path("exam.csv").write_text("student,score\nana,40\nben,excused\ncho,\n")
    assert course_command("book") == 0 and "no score in exam, so their totals leave it out: cho." in capsys.readouterr().out  # fmt: skip
    assert [row[3:] for row in table("term.csv")] == [["exam", "total"], ["80", "60"], ["", "0"], ["", "0"]]
    Path("exam.csv").write_text("student,score\nana,80\n")
    assert course_command("book") == 2 and "exam.csv:2: The score `80` must be from 0 to 50" in capsys.readouterr().err


def write_quizzes(**keys):
    quizzes = {"weight": 1, "drop_lowest": 1, "scores": "quizzes.csv", "out_of": {"Quiz 1": 10, "maze": 10, "Quiz 3": 20}}  # fmt: skip
    write_course({"category": "labs", "due": "2020-03-01"}, categories={"labs": {"weight": 1}, "quizzes": quizzes | keys})  # fmt: skip
    Path("quizzes.csv").write_text("Student,Name,QUIZ1,maze,Quiz 3\nana,A,10,5,18\nben,B,7,excused,\ncho,C,0,2,20\n")


def test_the_lowest_quiz_in_a_table_is_dropped(capsys):
    write_quizzes()
    assert course_command("book", "--students", "totals") == 0
    assert "no score in quizzes: Quiz 3, so their totals leave it out: ben." in capsys.readouterr().out
    assert [row[3:] for row in table("term.csv")[1:]] == [["95", "47.5"], ["70", "35"], ["60", "30"]]
    page = Path("totals/ana.html").read_text("utf-8")
    assert "<td>5/10</td><td>50</td><td>dropped</td>" in page and page.count("dropped") == 1
    with open_term(Path("course.yaml")) as term:
        assert term.transcript("ana").dropped == {"quizzes: maze"}


@pytest.mark.parametrize(
    ("out_of", "cause"),
    [
        (10, "`drop_lowest` would leave no score"),
        ({"Quiz 1": 10, "quiz-1": 10}, "`quiz-1` cannot be told from another heading"),
        ({"Quiz 1": 10, "Quiz 2": 10}, "quizzes.csv:1: The headings must be student, Quiz 1, Quiz 2."),
        ({"Quiz 1": 10, "Quiz 3": 18}, "quizzes.csv:4: The score `20` must be from 0 to 18"),
        ({"Quiz 1": 10, "Quiz 3": 0}, "`out_of` must be more than 0"),
    ],
)
def test_a_mistake_in_the_columns_of_a_table_has_its_cause(capsys, out_of, cause):
    write_quizzes(out_of=out_of)
    assert course_command("book") == 2 and cause in capsys.readouterr().err


@pytest.mark.parametrize(("time", "score"), [("03-02 00:04", 80), ("03-02 00:04:01", 70), ("03-03 00:00", 60)])
def test_minutes_of_grace_forgive_only_the_first_minutes(time, score):
    with open_term(write_course(grace_minutes=5)) as term:
        scored(term, "ana", f"2027-{time}", 80)
        assert term.transcript("ana").standings["maze"].score == score


def test_nothing_is_missing_or_shown_while_the_minutes_of_grace_run():
    with open_term(write_course({"show_hidden": "after-due"}, grace_minutes=5)) as term:
        during, after = (term.transcript("ana", now=seoul(f"2027-03-02 00:0{at}")).standings["maze"] for at in "45")
    assert [(each.status, each.rules.hidden_shown) for each in (during, after)] == [("open", False), ("missing", True)]


def test_a_bonus_adds_to_the_score_and_plays_no_part_in_passing():
    Path("solution.py").write_text(RIGHT + HALF)
    Path("double.yaml").write_text(BONUS)
    works = {"ana": RIGHT + HALF, "ben": RIGHT, "cho": WRONG + HALF}
    Path("work.py").write_text(RIGHT)
    report = as_data(grade("work.py", "double.yaml"))
    assert (report["passed"], report["score"], report["max_score"]) == (True, 20, 20)
    assert [finding["question"] for finding in report["findings"]] == ["half"]
    assert main(["submit", "work.py", "-a", "double.yaml", "-q", "half"]) == 1
    Path("work.py").write_text(WRONG)
    assert [finding.question for finding in grade("work.py", "double.yaml").findings] == ["double", "half"]

    write_course({"assignment": "double.yaml", "points": 10, "canvas": "Lab"})
    files = {f"Lab_{who}_attempt_2027-03-01-09-00-00_double.py": work for who, work in works.items()}
    assert file_into_course(write_class(files, "download.zip")) == 0
    rows = [row[:4] for row in table("out/grades.csv")[1:]]
    assert rows == [["ana", "25", "20", ""], ["ben", "20", "20", ""], ["cho", "5", "20", rows[2][3]]] and rows[2][3]
    assert [row[-1] for row in table("out/canvas.csv")[2:]] == ["12.5", "10", "2.5"]
    assert json.loads(Path("out/grades.json").read_text("utf-8"))["max_score"] == 20
    Path("out/overrides.csv").write_text("student,score,note\nben,24,\n")
    assert course_command("regrade", "-a", "double", "--out", "out") == course_command("book") == 0
    assert [row[1:] for row in table("term.csv")[1:3]] == [["25", "125"], ["24", "120"]]


@pytest.mark.parametrize(("work", "score", "status"), [(RIGHT + HALF, 25, "passed"), (RIGHT, 20, "failed")])
def test_a_bonus_in_the_autograders_formats(work, score, status):
    Path("solution.py").write_text(RIGHT + HALF)
    Path("double.yaml").write_text(BONUS)
    Path("work.py").write_text(work)
    exports = ["--export", "gradescope", "results.json", "--export", "classroom50", "result.json"]
    assert main(["submit", "work.py", "-a", "double.yaml", *exports]) == 0
    gradescope, classroom = (json.loads(Path(name).read_text("utf-8")) for name in exports[2::3])
    points = [(test["score"], test["max_score"], test.get("status")) for test in gradescope["tests"] if "score" in test]
    assert (gradescope["score"], points) == (score, [(score - 20, 0, status), (20, 20, None)])
    assert {(part["score"], part["max-score"]) for part in (classroom, classroom["tests"][0])} == {(score, score)}


def test_a_bonus_neither_lifts_the_limit_on_marks_nor_outlasts_a_whole_penalty():
    def score(**keys):
        return Sum(automatic=22, automatic_max=20, bonus=5, **keys).score

    assert [score(marks=(StaffMark("ana", "extra", 9),)), score(penalty=2), score(penalty=20)] == [25, 20, 0]


def test_not_every_question_can_be_a_bonus(capsys):
    Path("solution.py").write_text(RIGHT + HALF)
    Path("double.yaml").write_text(BONUS.replace("20,", "20, bonus: true,"))
    assert main(["submit", "solution.py", "-a", "double.yaml"]) == 2
    assert "double.yaml:6: Every question is a bonus" in capsys.readouterr().err


def test_a_teams_download_counts_for_all_while_lateness_and_marks_are_personal():
    write_course(write_double() | write_teams() | {"attempts": 2}, extended="ben,double,2027-03-05 23:59")
    download = blackboard(("ana", "03-01-09-00", 25), ("ben", "03-02-09-00", 75), ("ana", "03-02-10-00", 100))
    assert file_into_course(download, "--sources") == 0
    Path("out/marks.csv").write_text("student,item,points,comment\nana,effort,-5,\n")
    assert course_command("regrade", "-a", "double", "--out", "out") == course_command("book") == 0
    rows = table("out/grades.csv")[1:]
    assert [row[1] for row in rows] == ["60", "75", ""] and "Ben Example handed this in for the team Red" in rows[0][10]
    assert "New work" not in rows[0][10]
    Path("out").rename("double-grades")
    assert course_command("book", "--out", "books/term.csv") == 0
    page = Path("books/term.html").read_text("utf-8")
    assert 'href="../double-grades/index.html"' in page and 'href="../double-grades/instructor/ben.html"' in page


def test_a_groups_download_is_one_attempt_and_rival_work_is_flagged():
    with open_term(write_course(write_teams() | {"attempts": 2})) as term:

        def file(student, score):
            with term.store.writing() as db:
                attempt = StoredAttempt(student=student, assignment="maze", download="groups.zip")
                attempts.file_download(db, attempt, Submission("maze.py", ANSWERS[score].encode()), by="kim")

        file("ana", 75), file("ben", 75)
        assert [term.transcript(who).standings["maze"].attempts_left for who in ("ana", "ben", "cho")] == [1, 1, 2]
    write_course(write_double() | write_teams())
    assert file_into_course(write_class({"ana.py": ANSWERS[100], "ben.py": ANSWERS[25]}, "plain.zip")) == 0
    assert "Teammates handed in different work" in table("out/grades.csv")[1][10]


def test_hidden_results_wait_for_the_teammate_with_the_most_time():
    entry = write_teams() | {"show_hidden": "after-due"}
    with open_term(write_course(entry, extended="ben,maze,2027-03-05\nteam:RED,maze,2027-03-02")) as term:
        rules = [each.standings["maze"].rules for each in term.transcripts(now=seoul("2027-03-04 09:00"))]
    assert [(each.due.day, each.hidden_shown) for each in rules] == [(2, False), (5, False), (1, True)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("zed,Red", "no student `zed`"), ("Ana Example,Blue", "another team on line 2"), ("ben,cho,Red", "too many cells")],
)  # fmt: skip
def test_a_mistake_in_the_teams_has_its_line(capsys, row, cause):
    write_course(write_teams(f"ana,Red\n{row}"))
    assert course_command("book") == 2
    message = capsys.readouterr().err
    assert "teams.csv:3: " in message and cause in message and not Path("term.csv").exists()


def test_a_team_of_one_gets_a_warning(capsys):
    write_course(write_teams("ana,Red\nben,Red\ncho,Rde"))
    assert course_command("book") == 0 and "spelt: Rde." in capsys.readouterr().out


def test_a_team_shares_its_attempts_on_the_site():
    with served(write_served_course(write_teams() | {"attempts": 2}, letters=SCHEME["letters"])) as course:
        ana, ben, cho = (course.visit(who) for who in ("ana", "ben", "cho"))
        assert [who.api("attempts", RIGHT, key=str(at)).status_code for at, who in enumerate((ana, ben, ana, cho))] == [
            202,
            202,
            403,
            202,
        ]
        course.grade()
        assert "Your team is Red: Ana Example, Ben Example." in words(ana.get("/assignments/double"))
        assert "100/100 · A" in words(ana.get("/assignments")) and "How your total is made" in ana.get("/assignments").text  # fmt: skip
        write_teams("ana,Red\ncho,Red")
        course.site.reload()
        assert [who.get("/attempts/1").status_code for who in (ana, ben, cho)] == [200, 404, 200]


def test_an_extension_does_not_replace_an_excuse():
    with served(write_served_course(write_teams())) as course:
        prof, path = course.visit("prof"), "/staff/assignments/double/extensions"
        assert '<option value="team:Red">' in prof.get("/staff/assignments/double/settings").text
        assert prof.post(path, who="ben", due="excused").status_code == 303
        for who in "ben", "team:Red":
            refusal = prof.post(path, who=who, due=hours_from_now(48))
            assert refusal.status_code == 400 and "Ben Example is excused" in refusal.text
        ana, ben, _cho = (each.standings["double"].rules for each in course.site.term.enrolled())
        assert ben.excused and ana.due == ben.due
        page = prof.get("/staff/term").text
        assert 'href="/staff/assignments/double"' in page and 'href="/staff/assignments/double/students/ana"' in page
