"""The store, on both databases."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from courses import JOB, result, scored, work, write_course
from msgspec.structs import replace
from sqlalchemy import select

from grader.course import regrading
from grader.course.course import Course
from grader.course.term import open_term
from grader.errors import UsageError
from grader.intake.people import FAULT, Problem
from grader.model.sums import StaffMark
from grader.records import attempts, grants, history, marks, results, sheets, tables
from grader.records.database import Store
from grader.records.facts import WAITING, Extension, StoredAttempt
from grader.records.opening import MIGRATIONS, VERSION, migrate

BROKE = Problem(FAULT, "The worker died.")


@pytest.fixture
def term(database):
    with open_term(write_course({"attempts": 2}, database=database)) as term:
        yield term


def hand_in(term, key, student="ana"):
    with term.store.writing() as db:
        return attempts.hand_in(db, student, "maze", work(), key=key, limit=2)


def regrade(term, job):
    return regrading.start(term, "maze", None, job, by="kim", retry=True, upgrade=True)


def at_once(function, count=8):
    """Each call's result, or the UsageError that it raised."""

    def guarded(number):
        try:
            return function(number)
        except UsageError as error:
            return error

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(guarded, range(count)))


def test_the_migrations_make_the_tables_that_the_code_uses(database):
    with closing(Store(Course(write_course(database=database)).store_url)) as store, store.writing() as db:
        migrate(db, "heads")
        assert db.scalar(select(VERSION)) == tables.REVISION
        assert all(f'\nrevision = "{file.stem}"' in file.read_text() for file in MIGRATIONS.glob("versions/*.py"))
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_a_repeated_request_makes_one_attempt_and_others_cannot_pass_the_limit(term):
    assert len({attempt.id for attempt in at_once(lambda number: hand_in(term, "same"))}) == 1
    outcomes = at_once(lambda number: hand_in(term, f"key {number}"))
    assert sum(isinstance(each, attempts.NoAttemptsLeft) for each in outcomes) == 7
    assert hand_in(term, "same").id == 1 and hand_in(term, "same", "ben").student == "ben"
    with term.store.reading() as db:
        assert [each.student for each in attempts.all_attempts(db) if each.state == WAITING] == ["ana", "ana", "ben"]
        assert attempts.submission_of(db, 1).name == "maze.py"


def test_a_fault_uses_no_attempt_even_once_it_is_graded(term):
    broken = hand_in(term, "1")
    with term.store.writing() as db:
        results.finish(db, JOB, {broken.id: BROKE})
    standing = term.transcript("ana").standings["maze"]
    assert (standing.attempts_left, standing.score, standing.status) == (2, None, "unfinished")
    later = [hand_in(term, key) for key in "23"]
    assert regrade(term, JOB) == 1
    with term.store.writing() as db:
        for attempt, score in zip([broken, *later], (10, 20, 30), strict=True):
            results.finish(db, JOB, {attempt.id: result(score)})
    standing = term.transcript("ana").standings["maze"]
    assert [each.excluded for each in standing.attempts] == ["", "", ""] and standing.sum.automatic == 30


def test_a_regrade_keeps_the_old_score_until_there_is_a_new_one(term):
    attempt, newer = (
        scored(term, "ana", "2027-03-01 10:00", 40, public=70),
        replace(JOB, fingerprint={"assignment": "2"}),
    )
    assert [regrade(term, job) for job in (JOB, newer)] == [0, 1]
    with term.store.writing() as db:
        results.finish(db, newer, {attempt: BROKE})
        assert [results.feedback(db, attempt)(each).title for each in ("page", "public_page")] == [
            "page 40",
            "page 70",
        ]
    standing = term.transcript("ana").standings["maze"]
    assert (standing.score, standing.attempts_left) == (40, 1) and "before the regrade" in standing.flags[0]
    regrade(term, newer)
    with term.store.writing() as db:
        results.finish(db, newer, {attempt: result(90)})
        last = history.changes(db, student="ana")[-1]
        assert (last.before, last.after) == ("40 / 100", "90 / 100")
        assert len(db.execute(tables.results.select()).all()) == 1
    assert term.transcript("ana").total == 90


def test_a_download_adds_only_what_is_new(term):
    undated, files = StoredAttempt(student="ana", assignment="maze", download="a.zip", file="a\0.py"), work()
    first, second = (replace(undated, time=datetime(2027, 3, day, 9)) for day in (1, 2))
    with term.store.writing() as db:
        added = [attempts.file_download(db, each, files, by="kim") for each in (undated, first, first, second, undated)]
        assert added == [1, None, None, 2, None]
        assert [each.time for each in attempts.all_attempts(db)] == [first.time, second.time]
        # The instructor repaired a file in the download. It is still one attempt.
        assert [attempts.file_download(db, second, each, by="kim") for each in (work(), files)] == [3, None]
        assert [each.void for each in attempts.all_attempts(db)] == [False, True, False]


def test_two_editors_cannot_overwrite_each_other(term):
    def add(number):
        with term.store.writing() as db:
            return marks.add(db, "maze", StaffMark("ana", "Style", -number), by=f"ta{number}")

    def change(number):
        with term.store.writing() as db:
            return marks.change(db, mark.id, mark.version, StaffMark("ana", "Style", number, "다시"), by=f"ta{number}")

    (mark,) = [each for each in at_once(add) if not isinstance(each, marks.Conflict)]
    outcomes = at_once(change)
    (winner,) = [each for each in outcomes if not isinstance(each, marks.Conflict)]
    assert all(each.current == winner for each in outcomes if each is not winner)
    with term.store.writing() as db:
        with pytest.raises(marks.Conflict, match=winner.by):
            marks.remove(db, mark.id, mark.version, by="kim")
        marks.remove(db, winner.id, winner.version, by="kim")
        log = history.changes(db, "maze", "ana")
    assert [each.by for each in log] == [mark.by, winner.by, "kim"]
    assert [each.before for each in log] == ["", log[0].after, log[1].after] and log[2].after == ""


def test_a_sheet_changes_only_what_was_edited_in_it(term):
    style, note = StaffMark("ana", "style", -2), StaffMark("ben", comment="Good")
    with term.store.writing() as db:

        def take(*rows):
            replaced = sheets.take(db, "maze", "marks.csv", list(rows), by="kim")
            return [each.by for each in replaced], [each.mark for each in marks.all_marks(db)]

        assert take(style, note) == ([], [style, note])
        mine = marks.all_marks(db)[0]
        theirs = marks.change(db, mine.id, mine.version, replace(style, points=-5), by="ta").mark
        assert take(style) == ([], [theirs])
        assert take(replace(style, points=-1)) == (["ta"], [replace(style, points=-1)])
        sheets.forget(db, "marks.csv")
        assert take() == ([], [replace(style, points=-1)])


def test_extensions_and_releases_in_the_store_take_effect_and_are_recorded(term):
    scored(term, "cho", "2027-03-03 10:00", 100)
    extension = Extension(assignment="maze", section="B", due=datetime.fromisoformat("2027-03-03 00:00+00:00"))
    with term.store.writing() as db:
        grants.extend(db, extension, by="kim")
        grants.release(db, "maze", by="lee")
    assert term.transcript("cho").total == 90
    with term.store.writing() as db:
        grants.revoke(db, extension, by="park")
        assert [each.by for each in history.changes(db)] == ["cho", "kim", "lee", "park"]
        assert grants.released(db) == {"maze"}
    assert term.transcript("cho").total == 80


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_keeps_what_was_committed_and_nothing_half_done(term):
    if not (child := os.fork()):
        try:
            with open_term(Path("course.yaml")) as own:
                hand_in(own, "kept")
                with own.store.writing() as db:
                    attempts.hand_in(db, "ben", "maze", work(), key="lost", limit=None)
                    os.kill(os.getpid(), signal.SIGKILL)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    hand_in(term, "after", "cho")
    with term.store.reading() as db:
        assert [each.student for each in attempts.all_attempts(db)] == ["ana", "cho"]


def test_a_store_from_a_newer_version_is_refused(term):
    with term.store.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(UsageError, match="newer version"), open_term(Path("course.yaml")):
        pass


def test_a_damaged_store_is_named_and_left_as_it_is():
    Path("course.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(UsageError, match="course.sqlite is damaged.*restore"), open_term(write_course()):
        pass
    assert Path("course.sqlite").read_bytes() == b"not a database" * 100


def test_a_failure_to_connect_does_not_show_the_password(postgresql):
    course = write_course(database=postgresql.replace("grade@", "grade:hunter2@") + "/absent")
    with pytest.raises(UsageError, match="absent.* does not exist") as raised, open_term(course):
        pass
    assert "hunter2" not in str(raised.value)
