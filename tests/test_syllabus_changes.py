"""What staff change during a term: tables of teams, a group's attempts, rubrics and the rows of marks.csv."""

from pathlib import Path

import pytest
from classes import table
from courses import ANSWERS, blackboard, course_command, file_into_course, write_course, write_double
from linked import words
from serving import RIGHT, hours_from_now, served, write_served_course
from test_marking_team import ANA, RUBRIC, give
from test_syllabus import BONUS, HALF, seoul, write_teams

from grader.course.marks import read_marks
from grader.course.term import open_term
from grader.intake.people import Student
from grader.model.project import Submission
from grader.model.sums import Mark
from grader.records import attempts, marks, scales, sheets
from grader.records.facts import Attempt, Scale

pytestmark = pytest.mark.usefixtures("workers_in_threads")


def file_for(term, *students, download="groups.zip", **keys):
    with term.store.writing() as db:
        for student in students:
            attempt = Attempt(student=student, assignment="double", download=download, **keys)
            attempts.file_download(db, attempt, Submission("double.py", RIGHT.encode()), by="kim")


def test_a_groups_download_is_marked_and_amended_as_one_attempt(database):
    with served(write_served_course(write_teams(), more=RUBRIC, database=database)) as course:
        term, prof = course.site.term, course.visit("prof")
        file_for(term, "ana", "ben", late=True)
        assert give(prof, ANA, level="Clear").status_code == 303
        assert "first attempt" in prof.get("/staff/attempts/2/changes").text
        assert course_command("amend", "1", "--time", "2020-03-01 09:00") == course_command("amend", "2", "--void") == 0
        (only,) = term.transcript("ben").standings["double"].attempts
        assert only.attempt.void and only.time == seoul("2020-03-01 09:00")


def test_a_later_download_that_adds_a_member_uses_no_attempt():
    with open_term(write_served_course(write_teams() | {"attempts": 2})) as term:
        file_for(term, "ana", time=seoul("2020-03-01 09:00"))
        file_for(term, "ana", "ben", download="groups (1).zip", time=seoul("2020-03-01 09:00"))
        assert term.transcript("ben").standings["double"].attempts_left == 1


@pytest.mark.parametrize("on_site", [True, False])
def test_those_whose_work_an_edit_of_the_teams_changes_are_flagged(on_site):
    with served(write_served_course(write_teams())) as course:
        if on_site:
            course.visit("ana").api("attempts", RIGHT)
            course.grade()
        else:
            assert file_into_course(blackboard(("ana", "01-01-09-00", 100))) == 0
        assert not any(one.standings["double"].flags for one in course.site.term.enrolled())
        write_teams("ana,Blue\nben,Red\ncho,Blue")
        course.site.reload()
        ana, ben, cho = (" ".join(one.standings["double"].flags) for one in course.site.term.enrolled())
        assert not ana and "#1 of ana no longer counts" in ben and "#1 was handed in without this student" in cho


def test_no_file_for_students_or_their_lms_tells_of_an_unopened_assignment():
    write_course(write_double() | {"opens": "2099-01-01", "due": "2099-02-01", "canvas": "Lab"})
    assert file_into_course(blackboard(("ana", "01-01-09-00", 25))) == course_command("book") == 0
    page = Path("out/feedback/ana.html").read_text("utf-8")
    assert "Come back at 2099-01-01" in page and "Double" not in page and ANSWERS[25].split()[1] not in page
    assert not Path("out/canvas.csv").exists() and "Lab" not in table("term-canvas.csv")[0]
    assert table("out/grades.csv")[1][1] == "25"


def test_the_most_that_late_work_can_score_includes_the_bonus():
    file = write_served_course({"due": hours_from_now(-2)})
    Path("solution.py").write_text(RIGHT + HALF)
    Path("double.yaml").write_text(BONUS)
    with served(file) as course:
        assert "at most 23/20" in words(course.visit("ana").get("/assignments/double"))


def test_a_members_own_row_replaces_only_the_same_mark_of_the_team():
    rows = "team:Red,style,4,,\nben,style,4,,\nteam:Red,names,-2,,3\nben,names,-1,,9"
    Path("marks.csv").write_text(f"student,item,points,comment,line\n{rows}")
    scale, students = Scale("", 20, {"style": 5}), [Student(key="ben")]
    read = read_marks(Path("marks.csv"), students, scale, lambda who: ("ben",) if who == "team:Red" else ())
    assert [mark.points for mark in read] == [4, -2, -1]


def test_renaming_the_item_of_a_groups_row_keeps_its_exceptions():
    with open_term(write_course()) as term, term.store.writing() as db:
        sheets.take(db, "maze", "marks.csv", [Mark("cause:timeout", "speed", -5, "Slow")], by="kim")
        marks.set_excepted(db, marks.all_marks(db)[0], "ben", True, by="kim")
        sheets.take(db, "maze", "marks.csv", [Mark("cause:timeout", "time", -5, "Slow")], by="kim")
        assert [(stored.mark.item, stored.excepted) for stored in marks.all_marks(db)] == [("time", {"ben"})]


def test_a_levels_new_words_in_a_sheet_undo_no_later_mark_from_the_site():
    def reword(db, text):
        scales.save(db, "maze", Scale("", 20, {"style": 5}, levels={"style": {"Clear": 5, text: 2}}))
        return sheets.take(db, "maze", "marks.csv", [Mark("ana", "style", 2, level=text)], by="kim", reserved=["style"])

    with open_term(write_course()) as term, term.store.writing() as db:
        reword(db, "Hard to follow")
        marks.change(db, 1, 1, Mark("ana", "style", 5, level="Clear"), by="lee")
        assert reword(db, "Muddled") == [] and [stored.mark.points for stored in marks.all_marks(db)] == [5]
