"""Reads the marks.csv and overrides.csv of an output folder into the store."""

from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection

from grader.course import marks as marks_sheet
from grader.course import overrides
from grader.course.rows import row_for
from grader.course.term import Term
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.people import Override
from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.model.sums import Mark, number
from grader.records import marks, sheets
from grader.records.atomic import write_atomically
from grader.records.facts import Scale, StoredMark


class MarkSheets:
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
            write_atomically(self._out / name, csv_bytes(rows))

    def _key(self, name: str) -> str:
        return self._term.course.relative(self._out / name)


def _mark_row(stored: StoredMark) -> tuple[str, ...]:
    mark = stored.mark
    return (
        spreadsheet_safe(mark.target),
        spreadsheet_safe(mark.item),
        number(mark.points),
        spreadsheet_safe(mark.comment),
        str(mark.line or ""),
    )


def _override_row(stored: StoredMark) -> tuple[str, ...]:
    mark = stored.mark
    return (
        spreadsheet_safe(mark.target),
        f"{number(mark.points)} of {number(stored.out_of)}",
        spreadsheet_safe(mark.comment),
    )
