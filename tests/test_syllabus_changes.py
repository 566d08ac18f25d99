"""What staff change during a term: tables of teams, a group's attempts, rubrics and the rows of marks.csv."""

from pathlib import Path

import pytest
from classes import table
from courses import (
    ANSWERS,
    JOB,
    blackboard,
    course_command,
    file_into_course,
    result,
    scored,
    write_course,
    write_double,
)
from linked import PROF, double, linked, words
from msgspec.structs import replace
from serving import RIGHT, hours_from_now, served, write_served_course
from test_marking_team import ANA, BEN, CHO, HOME, RUBRIC, course, give, points, send, set_scale, standing
from test_syllabus import BONUS, HALF, seoul, write_teams

from grader.course.course import Course
from grader.course.directory import Directory
from grader.course.marks import read_marks
from grader.course.other_scores import read_scores
from grader.course.rows import left_to_mark, student_row
from grader.course.term import open_term
from grader.errors import AssignmentError
from grader.intake.people import Student
from grader.model.project import Submission
from grader.model.sums import StaffMark
from grader.records import attempts, mark_schemes, marks, results, roster, sheets
from grader.records.facts import MarkScheme, StoredAttempt

__all__ = ["course"]  # a fixture
pytestmark = pytest.mark.usefixtures("workers_in_threads")


def file_for(term, *students, download="groups.zip", **keys):
    with term.store.writing() as db:
        for student in students:
            attempt = StoredAttempt(student=student, assignment="double", download=download, **keys)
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
        assert (
            not ana and "#1 of Ana Example no longer counts" in ben and "#1 was handed in without this student" in cho
        )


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
    mark_scheme, students = MarkScheme("", 20, {"style": 5}), [Student(key="ben")]
    read = read_marks(Path("marks.csv"), students, mark_scheme, lambda who: ("ben",) if who == "team:Red" else ())
    assert [mark.points for mark in read] == [4, -2, -1]


def test_renaming_the_item_of_a_groups_row_keeps_its_exceptions():
    with open_term(write_course()) as term, term.store.writing() as db:
        sheets.take(db, "maze", "marks.csv", [StaffMark("cause:timeout", "speed", -5, "Slow")], by="kim")
        marks.set_excepted(db, marks.all_marks(db)[0], "ben", True, by="kim")
        sheets.take(db, "maze", "marks.csv", [StaffMark("cause:timeout", "time", -5, "Slow")], by="kim")
        assert [(stored.mark.item, stored.excepted) for stored in marks.all_marks(db)] == [("time", {"ben"})]


def test_a_levels_new_words_in_a_sheet_undo_no_later_mark_from_the_site():
    def reword(db, text):
        mark_schemes.save(db, "maze", MarkScheme("", 20, {"style": 5}, levels={"style": {"Clear": 5, text: 2}}))
        return sheets.take(
            db, "maze", "marks.csv", [StaffMark("ana", "style", 2, level=text)], by="kim", reserved=["style"]
        )

    with open_term(write_course()) as term, term.store.writing() as db:
        reword(db, "Hard to follow")
        marks.change(db, 1, 1, StaffMark("ana", "style", 5, level="Clear"), by="lee")
        assert reword(db, "Muddled") == [] and [stored.mark.points for stored in marks.all_marks(db)] == [5]


@pytest.mark.parametrize("cause", ["extension", "cancelled attempt"])
def test_marks_are_flagged_when_other_work_comes_to_count(course, cause):
    prof, day = course.visit("prof"), 11 if cause == "extension" else 1
    newer = scored(course.site.term, "ana", f"2020-03-{day:02} 11:00", 60, "double")
    set_scale(course, RUBRIC)
    give(prof, ANA, level="Clear"), give(prof, ANA, "tests", points="8")
    assert not left_to_mark(standing(course, "ana"))
    if cause == "extension":
        prof.post(f"{HOME}/extensions", who="ana", due="2020-03-12")
    else:
        course_command("amend", str(newer), "--void")
    assert "does not count: style, tests" in standing(course, "ana").flags[0] and left_to_mark(standing(course, "ana"))
    give(prof, ANA, level="Clear"), give(prof, ANA, "tests", points="8")
    assert not standing(course, "ana").flags


def test_rows_are_for_the_work_that_their_folder_showed():
    write_course(write_double(extra="by_hand: {style: 5}"), extended="")
    file_into_course(blackboard(("ana", "03-01-09-00", 25), ("ana", "03-11-09-00", 100)))
    Path("out/marks.csv").write_text("student,item,points,comment\nana,style,1,\n")
    Path("extensions.csv").write_text("student,assignment,due\nana,double,2027-03-12\n")
    assert course_command("regrade", "-a", "double", "--out", "out") == 0
    assert "does not count: style" in " ".join(table("out/grades.csv")[1])


def test_the_marks_of_a_renamed_item_move_in_one_step(course):
    prof = course.visit("prof")
    give(prof, ANA, level="Clear"), give(prof, BEN, points="3"), give(prof, CHO, points="1")
    set_scale(course, RUBRIC.replace("style", "clarity").replace("5, text", "4, text"))
    give(prof, CHO, "clarity", points="2")
    assert [(mark.item, mark.points) for mark in standing(course, "cho").sum.marks] == [("clarity", 2)]
    assert "Move all marks for style (3)" in prof.get(f"{HOME}/settings").text
    assert [prof.post(f"{HOME}/items", old="style", new=new).status_code for new in ("x", "clarity")] == [400, 303]
    assert [points(course, who) for who in ("ana", "ben", "cho")] == [[("clarity", value)] for value in (4, 3, 2)]
    assert "Move all" not in prof.get(f"{HOME}/settings").text and not standing(course, "ana").flags


@pytest.mark.parametrize("course", [{"teams": "teams.csv"}], indirect=True)
def test_teammates_with_other_points_are_flagged_and_messages_have_names(course):
    prof, lee = course.visit("prof"), course.visit("lee")
    give(prof, ANA, points="4")
    assert not standing(course, "ana").flags
    give(lee, BEN, points="2")
    flagged = ["other points for: style" in " ".join(standing(course, who).flags) for who in ("ana", "ben", "cho")]
    assert flagged == [True, True, False]
    assert "Prof. Kim changed this mark first" in give(lee, ANA, points="1", versions="").text
    assert "Ana Example has 9 points" in give(lee, ANA, points="9").text
    assert "Cho Example handed this in" in student_row(course.site.term.transcript("ana"), "double").teamwork
    prof.post(f"{HOME}/extensions", who="ana", due="excused")
    assert "Ana Example is excused" in prof.post(f"{HOME}/extensions", who="ana", due="2020-04-01").text


@pytest.mark.parametrize("course", [{"teams": "teams.csv"}], indirect=True)
def test_a_teams_extension_keeps_a_members_longer_one_and_can_be_corrected(course):
    prof = course.visit("prof")
    for who, day in ("ana", 20), ("team:Red", 15), ("team:Red", 5):
        prof.post(f"{HOME}/extensions", who=who, due=f"2020-03-{day:02} 12:00")
    assert [standing(course, who).rules.due.day for who in ("ana", "ben", "cho")] == [20, 5, 5]


def test_a_groups_mark_that_becomes_one_students_leaves_the_others_pages(course):
    prof = course.visit("prof")
    send(prof, ANA, target="cause:wrong-answer", item="speed", points="-5")
    prof.post(BEN, mark=1, version=1, action="except")
    send(prof, ANA, mark=1, version=1, target="ana", item="speed", points="-5")
    assert points(course, "ana") == [("speed", -5)] and 'data-item="speed" data-points="-5"\n' not in prof.get(BEN).text


def test_whoever_gets_a_teammates_id_is_flagged_with_the_teams_work(database):
    with served(write_served_course(write_teams(), database=database)) as course:
        course.visit("ana").api("attempts", RIGHT)
        course.grade()
        with course.store.writing() as db:
            roster.retire(db, "ben", by="kim")
        assert "without this student" in standing(course, "ben").flags[0]


def test_the_lms_loses_its_zero_once_the_work_is_there():
    with linked() as both:
        both.register(), both.lands_on(PROF)
        both.edit(double(due="2020-03-01 23:59"))
        assert both.later()["2"] == 0
        both.score("ana", 80, "2020-03-02 12:00", by_hand={"style": 5})
        assert both.later() == {"2": None, "3": 0}


def test_percent_signs_in_the_course_file():
    def settings(exams, *entries):
        categories = {"labs": {"weight": "25%"}, "exams": {"weight": exams}}
        keys = {"letters": {"A": "89.5%", "F": 0}, "late": {"percent_per_day": "10%"}, "categories": categories}
        return Course(write_course({"category": "labs", "weight": "5%"}, *entries, **keys)).settings

    read = settings("75 %")
    assert [category.weight for category in read.categories.values()] == [25, 75] and read.assignments[0].weight == 5
    assert (read.letters["A"], read.late.percent_per_day) == (89.5, 10)
    for mixed in [0.75], ["75%", {"assignment": "gcd", "category": "labs"}]:
        with pytest.raises(AssignmentError, match=r"course.yaml:\d+: .*all in one way"):
            settings(*mixed)


@pytest.mark.slow
def test_the_site_notices_a_new_file_beside_the_assignment():
    file = write_served_course()
    Path("test_double.py").write_text("from answer import double\n\ndef test_it():\n    assert double(2) == 4\n")
    Path("double.yaml").write_text(
        "format: 1\ntitle: Twice\nkind: tests\nreference: answer.py\ntests: [test_double.py]\n"
    )
    with served(file) as course:
        course_command("book")
        assert not course.site.assignments["double"].files.changed()
        Path("conftest.py").write_text("import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n")
        course.site.reload()
        assert "conftest.py" in [file.name for file in course.site.assignments["double"].exercise.named_files.values()]


@pytest.mark.parametrize("course", [{"teams": "teams.csv"}], indirect=True)
def test_a_teams_mark_is_confirmed_once_for_each_work_that_counts(course):
    prof = course.visit("prof")
    prof.post(f"{HOME}/extensions", who="ana", due="2020-03-12")
    scored(course.site.term, "ana", "2020-03-11 12:00", 90, "double", {"style": 5})
    for page, stale in (ANA, [False, True, True]), (BEN, [False, False, False]):
        give(prof, page, points="4", team=1)
        assert [standing(course, who).sum.marks[0].stale for who in ("ana", "ben", "cho")] == stale


def test_a_score_in_a_spreadsheets_scientific_format():
    Path("exam.csv").write_text("student,score\nben,1.85E+01\n")
    assert read_scores(Path("exam.csv"), {"score": 20}, Directory([Student(key="ben")])) == {"ben": {"score": 18.5}}


def test_a_row_whose_item_is_renamed_is_still_for_its_old_work():
    with open_term(write_course()) as term:
        for day, item in (1, "style"), (2, "clarity"):
            scored(term, "ana", f"2027-02-0{day} 09:00", 50)
            with term.store.writing() as db:
                sheets.take(db, "maze", "marks.csv", [StaffMark("ana", item, 2)], by="kim")
        assert [(mark.item, mark.stale) for mark in term.transcript("ana").standings["maze"].sum.marks] == [
            ("clarity", True)
        ]


def test_a_move_to_someone_who_worked_alone_is_flagged():
    with served(write_served_course(write_teams())) as course:
        for student in "ana", "cho":
            course.visit(student).api("attempts", RIGHT)
        course.grade()
        write_teams("ben,Blue\ncho,Blue")
        course.site.reload()
        assert "#1 of Ana Example no longer counts" in " ".join(
            course.site.term.enrolled()[1].standings["double"].flags
        )


def test_a_groups_points_for_a_new_item_of_the_rubric_are_flagged(course):
    prof = course.visit("prof")
    send(prof, ANA, target="cause:wrong-answer", item="speed", points="+2")
    set_scale(course, RUBRIC + "  speed: 5\n")
    assert "Give that mark another item" in standing(course, "ana").flags[0]
    assert give(prof, ANA, "speed", points="4").status_code == 400 and points(course, "ana") == [("speed", 2)]


def test_marks_are_flagged_when_the_same_code_comes_to_count_with_a_report(course):
    with course.store.writing() as db:
        work = replace(attempts.submission_of(db, 1), documents={"report.md": b"Why"})
        late = attempts.hand_in(db, "ana", "double", work, key="k", limit=None, time=seoul("2020-03-11 09:00"))
        results.finish(db, JOB, {late.id: result(50)})
    prof = course.visit("prof")
    give(prof, ANA, points="1")
    prof.post(f"{HOME}/extensions", who="ana", due="2020-03-12")
    assert "does not count: style" in standing(course, "ana").flags[0]
