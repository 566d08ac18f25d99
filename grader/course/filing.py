"""Files a download and the staff's sheets into the store, in one transaction."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection

from grader.classroom import marks as marks_sheet
from grader.classroom import overrides
from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.students import Intake, RecordedAttempt
from grader.classroom.intake.tree import Unusable
from grader.classroom.records import Override, Problem, Student, number
from grader.classroom.roster import enrol
from grader.classroom.sums import Mark
from grader.classroom.tables import as_text, csv_bytes
from grader.course.records import UNUSABLE, Attempt, Scale, StoredMark
from grader.course.rows import row_for
from grader.course.store import attempts, marks, register, sheets
from grader.course.term import Term
from grader.course.writing import write_whole
from grader.errors import UsageError
from grader.i18n import _
from grader.model.verdicts import Submission

NOT_ENROLLED = "not-in-roster"


def identify(term: Term, intake: Intake, assignment: str) -> None:
    """Finds the download's students in the roster, or else among those who have left it."""
    everyone = list(intake.students)  # `enrol` adds the absent to the list that it is given
    enrol(everyone, [term.people[student] for student in term.course.students], assignment)
    if strays := [each for each in intake.students if not owners(term, each) and not each.members]:
        enrol(strays, list(term.former.values()), assignment)
    for student in intake.students:
        student.notes = list(dict.fromkeys(student.notes))
        if not owners(term, student):
            reason = _("This work was not filed. Put the student's name or id in the roster, then run this again.")
            student.problem = Problem(NOT_ENROLLED, reason)


def owners(term: Term, student: Student) -> list[str]:
    """Whose work it is: one student, the members of a group, or nobody in the course."""
    ids = [member.ids[0] for member in student.members if member.ids] or [student.roster_id]
    return [each for each in ids if each in term.people]


def file_attempts(
    db: Connection, term: Term, assignment: str, intake: Intake, chooser: Chooser, download: str, by: str
) -> list[int]:
    """Returns the ids of those that were new."""
    added, learnt = [], {}
    for student in intake.students:
        whose = owners(term, student)
        for recorded in intake.attempts[student.key] if whose else ():
            attempt, submission = _attempt(recorded, chooser, assignment, download)
            for owner in whose:
                added.append(attempts.file_download(db, replace(attempt, student=owner), submission, by=by))
        if whose and student.platform == "canvas" and not student.members and not term.people[whose[0]].canvas_id:
            learnt[whose[0]] = replace(term.people[whose[0]], canvas_id=student.platform_id)
    if learnt:
        register.remember(db, learnt)
        term.people |= learnt
    return [id_ for id_ in added if id_]


def _attempt(
    recorded: RecordedAttempt, chooser: Chooser, assignment: str, download: str
) -> tuple[Attempt, Submission | None]:
    upload = max((origin.upload for origin, _node in recorded.entries), default=0) % (1 << 63)
    attempt = Attempt(
        student="", assignment=assignment, time=recorded.time, late=recorded.late, upload=upload, download=download
    )
    try:
        submission, file, notes = chooser.choose(recorded.entries)
    except Unusable as error:
        return replace(attempt, state=UNUSABLE, cause=error.cause, reason=str(error)), None
    if recorded.draft:
        notes.append(_("Moodle has this as a draft, which was never submitted."))
    return replace(attempt, file=file, note=" ".join(notes)), submission


class Sheets:
    """The marks.csv and overrides.csv of one output folder. Making this reads and checks them."""

    def __init__(self, term: Term, assignment: str, scale: Scale, out: Path) -> None:
        self._term, self._assignment, self._scale, self._out = term, assignment, scale, out
        with term.store.reading() as db:
            stored = marks.all_marks(db, assignment=assignment)
        self.last_id = max((each.id for each in stored), default=0)
        set_by_hand = [each for each in stored if each.out_of]
        self._start(marks_sheet.FILE, [marks_sheet.HEADINGS, *(_mark_row(each) for each in stored if not each.out_of)])
        self._start(overrides.FILE, [overrides.HEADINGS, *map(_override_row, set_by_hand)])
        students = [row_for(student, person) for student, person in term.people.items()]
        earlier = {each.mark.target: Override(each.mark.points or 0, "", each.out_of or 0) for each in set_by_hand}
        self._overrides = overrides.read_overrides(out / overrides.FILE, students, scale.max_score, earlier)
        self._marks = marks_sheet.read_marks(out / marks_sheet.FILE, students, scale.automatic_max, scale.by_hand)
        with term.store.reading() as db:
            other = sheets.assignment_of(db, self._key(marks_sheet.FILE)) or assignment
        if other != assignment and (self._marks or self._overrides):
            message = _("{out} holds the marks of {other}. Give {id} a folder of its own with --out.")
            raise UsageError(message.format(out=out, other=other, id=assignment))

    def apply(self, db: Connection, by: str) -> Iterator[str]:
        """Yields warnings."""
        scores = [Mark(student, "", each.score, each.note) for student, each in self._overrides.items()]
        for name, rows, out_of in (
            (marks_sheet.FILE, self._marks, None),
            (overrides.FILE, scores, self._scale.max_score),
        ):
            for each in sheets.take(db, self._assignment, self._key(name), rows, by=by, out_of=out_of):
                warning = _("{file} replaced what {who} had given {student}. `grade course history` shows both.")
                yield warning.format(file=name, who=each.by, student=each.mark.target)

    def _start(self, name: str, rows: list[tuple[str, ...]]) -> None:
        """A new folder's sheet begins with what the store has, so that losing a folder loses no mark."""
        if not (self._out / name).exists():
            with self._term.store.writing() as db:
                sheets.forget(db, self._key(name))
            write_whole(self._out / name, csv_bytes(rows))

    def _key(self, name: str) -> str:
        return self._term.course.relative(self._out / name)


def _mark_row(stored: StoredMark) -> tuple[str, ...]:
    mark = stored.mark
    return as_text(mark.target), as_text(mark.item), number(mark.points), as_text(mark.comment), str(mark.line or "")


def _override_row(stored: StoredMark) -> tuple[str, ...]:
    mark = stored.mark
    return as_text(mark.target), f"{number(mark.points)} of {number(stored.out_of)}", as_text(mark.comment)
