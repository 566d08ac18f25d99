"""A plain batch, as a course of one assignment with no deadline. Its students and their work are the download's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from grader.course.course import NEVER, Course, CourseAssignment
from grader.course.filing import Filing
from grader.course.rows import student_row
from grader.course.schema import AssignmentEntry, Late, Settings
from grader.course.term import Term, Transcript
from grader.i18n import N_
from grader.intake.choosing import Chooser
from grader.intake.groups import members_of
from grader.intake.people import Person, Student
from grader.intake.students import Intake
from grader.model.project import Submission
from grader.records import attempts, earlier, results
from grader.records.database import Damaged, Store, sqlite_url
from grader.records.facts import StoredAttempt
from grader.records.opening import open_store

ASSIGNMENT = "batch"
"""The records do not go by the assignment's own ID, so they outlast a change of its name."""


class PlainCourse(Course):
    def __init__(self, out: Path, assignment: Path) -> None:
        entry = AssignmentEntry(assignment=ASSIGNMENT, due="")
        self.file, self.zone = out / earlier.STORE, ZoneInfo("UTC")
        self.settings = Settings(format=1, title="", timezone="UTC", roster="", assignments=(entry,))
        self.assignments = {ASSIGNMENT: CourseAssignment(ASSIGNMENT, assignment, NEVER, Late(), entry)}
        self.staff = {}


class PlainTerm(Term):
    """The term of a plain batch. Nobody is remembered from an earlier download."""

    def __init__(self, course: PlainCourse, store: Store) -> None:
        self.course, self.store = course, store
        self.people, self.former, self.disputed, self.extensions = {}, {}, {}, []
        self.teams, self.other_scores = {}, {}


class PlainFiling(Filing):
    """Each student has one attempt: what the download holds now, whenever it came and whoever they are."""

    GONE = N_("no longer in the download")

    def nameable(self, *, for_overrides: bool) -> list[Student]:
        return [*self.intake.students, *(member.stand_in for member in self._members if for_overrides)]

    def file(self, db: Connection, chooser: Chooser, download: str, by: str) -> list[int]:
        def latest(student: Student) -> tuple[StoredAttempt, Submission | None]:
            recorded = replace(self.intake.attempts[student.key][-1], time=None, late=None, draft=False)
            attempt, submission = self._attempt(db, recorded, chooser, download)
            return replace(attempt, student=student.key, upload=0), submission

        results.forget_damaged(db)
        attempts.keep_only(db, ASSIGNMENT, (latest(student) for student in self.intake.students if student.handed_in))
        return []

    def rows(self, transcripts: list[Transcript]) -> list[Student]:
        by_key = {transcript.student: transcript for transcript in transcripts}
        rows = {key: student_row(by_key[key], ASSIGNMENT, student) for key, student in self.in_download.items()}
        for member in self._members:
            own = by_key[member.key].standings[ASSIGNMENT]
            if own.sum.override is not None:
                rows[member.key] = member.row(rows[member.group.key], own.sum.override, own.override_note)
        return list(rows.values())

    def on_platform(self, row: Student) -> Student:
        return row

    def warnings(self) -> list[str]:
        return []

    def _identify(self) -> None:
        self._members = members_of(self.intake.students)
        self.term.people = {student.key: Person((), student.name) for student in self.nameable(for_overrides=True)}

    def _owners(self, student: Student) -> list[str]:
        return [student.key]


@contextmanager
def open_plain(out: Path, assignment: Path, intake: Intake) -> Iterator[PlainFiling]:
    """Opens a plain batch.

    The store is in the output folder. It holds nothing that the download and the two sheets cannot bring back.
    """
    course = PlainCourse(out, assignment)
    try:
        with open_store(sqlite_url(course.file), course.file) as store:
            yield PlainFiling(PlainTerm(course, store), ASSIGNMENT, intake)
    except Damaged as error:
        raise earlier.damaged(course.file, error.reason) from None
    except msgspec.DecodeError as error:
        raise earlier.damaged(course.file, error) from None
