"""Lateness, attempts and totals, worked out from the stored facts."""

from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import pytest
from courses import JOB, ROSTER, result, scored, work, write_course

from grader.course.term import open_term
from grader.model.sums import StaffMark
from grader.records import attempts, grants, marks, results
from grader.records.facts import StoredAttempt

BEFORE, AFTER = (datetime.fromisoformat(f"2027-{month}-01 00:00+00:00") for month in ("02", "07"))
THREE = [{}, {"assignment": "hanoi", "due": "2027-03-08 23:59"}, {"assignment": "power", "due": "2027-03-15 23:59"}]


@pytest.fixture
def course():
    with ExitStack() as stack:
        yield lambda *entries, **keys: stack.enter_context(open_term(write_course(*entries, **keys)))


def maze(term, student="ana", now=AFTER, **options):
    return term.transcript(student, now=now, **options).standings["maze"]


@pytest.mark.parametrize(
    ("time", "score"),
    [("03-01 23:59", 80), ("03-01 23:59:01", 70), ("03-02 23:59", 70), ("03-03 00:00", 60), ("03-04 23:59", 50), ("03-05 00:00", 0), ("03-01 15:00+00:00", 70)],
)  # fmt: skip
def test_each_started_day_costs_a_share_of_the_maximum(course, time, score):
    term = course()
    scored(term, "ana", f"2027-{time}", 80)
    assert maze(term).score == score


@pytest.mark.parametrize(("entry", "score"), [({}, 75), ({"keep": "best"}, 90), ({"attempts": 2}, 60)])
def test_which_attempt_counts(course, entry, score):
    term = course(entry)
    for time, points in (("03-09 09:00", 100), ("03-03 09:00", 95), ("02-27 09:00", 90), ("02-28 09:00", 60)):
        scored(term, "ana", f"2027-{time}", points)
    assert maze(term).score == score and maze(term).attempts[-1].excluded == "too-late"


def test_a_moved_deadline_or_an_extension_counts_at_once(course):
    term = course()
    for student in ("ana", "ben", "cho"):
        scored(term, student, "2027-03-06 09:00", 100)
    assert [each.total for each in term.transcripts()] == [0, 0, 0]
    term = course({"due": "2027-03-04 23:59"}, extended="ana,maze,2027-03-06\n,maze,2027-03-05,B\nben,maze,2027-03-02")
    assert [each.total for each in term.transcripts()] == [100, 80, 90]


def test_grace_days_are_spent_in_the_order_of_the_due_times(course):
    term = course(*reversed(THREE), grace_days=3)
    for assignment, time in (("power", "03-16"), ("hanoi", "03-10"), ("maze", "03-03")):
        scored(term, "ana", f"2027-{time} 09:00", 100, assignment)
    transcript = term.transcript("ana")
    assert {id_: each.score for id_, each in transcript.standings.items()} == {"maze": 100, "hanoi": 90, "power": 90}
    assert transcript.grace_left == 0 and "Grace days used: 1." in transcript.standings["hanoi"].sum.why_late


def test_the_best_attempt_spends_no_grace_day_for_nothing(course):
    term = course({"keep": "best"}, grace_days=2)
    for time in ("03-01", "03-02"):
        scored(term, "ana", f"2027-{time} 09:00", 70)
    assert term.transcript("ana").grace_left == 2


def test_a_penalty_stops_at_the_whole_score(course):
    term = course(late={"percent_per_day": 30})
    scored(term, "ana", "2027-03-06 09:00", 80)
    assert (maze(term).score, maze(term).sum.penalty) == (0, 100) and "costs 100%" in maze(term).sum.why_late


def test_no_grace_day_is_spent_where_lateness_costs_nothing(course):
    term = course({"late": {"days": 3}}, THREE[1], grace_days=2)
    scored(term, "ana", "2027-03-02 09:00", 80)
    scored(term, "ben", "2027-03-09 09:00", 80, "hanoi")
    assert [term.transcript(student).grace_left for student in ("ana", "ben")] == [2, 1]
    with term.store.writing() as db:
        marks.add(db, "hanoi", StaffMark("ben", points=50), by="kim", out_of=100)
    assert term.transcript("ben").grace_left == 2


def test_a_cancelled_attempt_is_given_back(course):
    term = course({"attempts": 1})
    first = scored(term, "ana", "2027-02-27 09:00", 40)
    with term.store.writing() as db:
        attempts.set_void(db, first, True, by="kim")
    assert maze(term).attempts_left == 1
    scored(term, "ana", "2027-02-28 09:00", 90)
    assert (maze(term).score, maze(term).attempts_left) == (90, 0)


def test_an_override_keeps_its_share_of_a_new_maximum(course):
    term = course()
    scored(term, "ana", "2027-02-27 09:00", 40)
    with term.store.writing() as db:
        marks.add(db, "maze", StaffMark("ana", points=15), by="kim", out_of=20)
    assert maze(term).score == 75


def test_an_override_is_withheld_with_the_hidden_results(course):
    term = course({"show_hidden": "on-release"})
    scored(term, "ana", "2027-02-27 09:00", 40, public=100)
    with term.store.writing() as db:
        marks.add(db, "maze", StaffMark("ana", points=45), by="kim", out_of=100)
    assert (maze(term).score, maze(term, as_student=True).score) == (45, 100)


def test_hidden_results_wait_for_a_students_own_due_time(course):
    term = course({"show_hidden": "after-due"}, extended="ana,maze,2027-08-01")
    for student in ("ana", "ben"):
        scored(term, student, "2027-02-27 09:00", 40, public=100)
    assert [maze(term, student, as_student=True).score for student in ("ana", "ben")] == [100, 40]


def test_the_total_is_weighted_and_counts_missing_work_once_it_is_due(course):
    term = course(THREE[0] | {"weight": 3}, *THREE[1:], extended="ben,hanoi,Excused")
    assert term.transcript("ana", now=BEFORE).total is None
    for student in ("ana", "ben"):
        scored(term, student, "2027-01-20 09:00", 80)
    middle = datetime.fromisoformat("2027-03-10 00:00+00:00")
    assert [term.transcript("ana", now=now).total for now in (BEFORE, middle, AFTER)] == [80, 60, 48]
    assert term.transcript("ben", now=AFTER).total == 60


def test_the_lowest_is_dropped_but_never_the_only_score(course):
    term = course(THREE[0], THREE[1] | {"weight": 2}, THREE[2] | {"never_drop": True}, drop_lowest=1)
    scored(term, "ana", "2027-01-20 09:00", 50)
    assert term.transcript("ana", now=BEFORE).total == 50
    scored(term, "ana", "2027-01-20 09:00", 50, "hanoi")
    transcript = term.transcript("ana", now=AFTER)
    assert (transcript.dropped, transcript.total) == (set(), 37.5)  # only the 0 pulls it down, and that stays
    scored(term, "ana", "2027-01-20 09:00", 100, "power")
    transcript = term.transcript("ana", now=AFTER)
    assert (transcript.dropped, transcript.total) == ({"hanoi"}, 75)


def test_reserved_points_leave_the_grade_unfinished_and_new_work_flags_a_mark(course):
    term = course()
    scored(term, "ana", "2027-03-02 09:00", 80, by_hand={"style": 20}, cause="missing-return")
    assert (maze(term).status, term.transcript("ana", now=AFTER).total) == ("unfinished", None)
    with term.store.writing() as db:
        marks.add(db, "maze", StaffMark("ana", "style", 15), by="kim")
        marks.add(db, "maze", StaffMark("cause:missing-return", "", 1, "See the notes."), by="kim")
    assert (maze(term).score, maze(term).flags, maze(term, "ben").sum.marks) == (84, [], ())
    scored(term, "ana", "2027-03-02 10:00", 100, by_hand={"style": 20})
    assert maze(term).score == 103 and [mark.stale for mark in maze(term).sum.marks] == [True]
    assert maze(term).flags == ["New work came in after these marks: style. Check them."]


def test_new_work_flags_an_override_which_still_sets_the_score(course):
    term = course()
    scored(term, "ana", "2027-03-01 09:00", 10)
    with term.store.writing() as db:
        marks.add(db, "maze", StaffMark("ana", "", 60), by="kim", out_of=100)
    scored(term, "ana", "2027-03-01 10:00", 100)
    assert maze(term).score == 60
    assert maze(term).flags == ["New work came in after the override, which still sets the score. Check it."]


def test_lateness_is_not_guessed(course):
    term = course({"due": "2027-11-07 01:30-05:00"}, timezone="America/New_York")
    stated = {"ana": {"late": True}, "ben": {}, "cho": {"time": datetime(2027, 11, 7, 1, 45)}}
    with term.store.writing() as db:
        for number, (student, facts) in enumerate(stated.items(), 1):
            attempts.file_download(db, StoredAttempt(student=student, assignment="maze", **facts), work(), by="kim")
            results.finish(db, JOB, {number: result(100)})
    assert [maze(term, student).score for student in stated] == [None, 100, None]
    assert [len(maze(term, student).flags) for student in stated] == [1, 0, 1]
    assert [maze(term, student).untimed for student in stated] == [False, True, False]


@pytest.mark.parametrize("show_hidden", ["after-due", "on-release"])
def test_the_students_view_is_the_same_whatever_the_hidden_cases_say(course, show_hidden):
    term = course({"show_hidden": show_hidden, "keep": "best"})
    for student, scores in (("ana", (10, 90)), ("ben", (80, 20))):
        for day, score, public in zip((20, 21), scores, (100, 95), strict=True):
            scored(term, student, f"2027-01-{day} 09:00", score, public=public)

    def seen(student, now):
        transcript = term.transcript(student, as_student=True, now=now)
        standing = transcript.standings["maze"]
        return transcript.total, standing.counted.time.day, [each.attempt.verdict.score for each in standing.attempts]

    assert seen("ana", BEFORE) == seen("ben", BEFORE) == (100, 20, [100, 95])
    assert maze(term, now=BEFORE).score == 90
    assert seen("ana", AFTER)[0] == (90 if show_hidden == "after-due" else 100)
    with term.store.writing() as db:
        grants.release(db, "maze", by="kim")
    assert seen("ana", BEFORE) == (90, 21, [10, 90])


def test_a_student_who_leaves_the_roster_keeps_their_records(course):
    scored(course(), "cho", "2027-03-09 09:00", 70)
    term = course(roster=ROSTER.partition("cho")[0], extended="cho,maze,2027-03-09")
    assert list(term.former) == ["cho"] and term.transcript("cho").total == 70
    assert Path("course.sqlite").exists() and course().former == {}


@pytest.mark.parametrize(
    ("roster", "student", "total"),
    [("id,name\n417,Ana Example", "00417", 70), ("id,student number\n9001,00417", "00417", 70), ("id,name\n417,Ben Other", "417", 0)],
)  # fmt: skip
def test_a_roster_that_was_saved_again_loses_nobodys_records(course, roster, student, total):
    scored(course(roster="id,name\n00417,Ana Example"), "00417", "2027-03-01 09:00", 70)
    assert [(each.student, each.total) for each in course(roster=roster).enrolled(now=AFTER)] == [(student, total)]


def test_canvas_uploads_keep_their_order_when_an_extension_covers_the_late_one(course):
    term = course(extended="ana,maze,2027-03-09")
    stated = {40: {"upload": 901, "late": False}, 90: {"upload": 902, "late": True, "time": datetime(2027, 3, 2, 9)}}
    with term.store.writing() as db:
        for score, facts in stated.items():
            number = attempts.file_download(
                db, StoredAttempt(student="ana", assignment="maze", **facts), work(), by="kim"
            )
            results.finish(db, JOB, {number: result(score)})
    assert maze(term).score == 90
