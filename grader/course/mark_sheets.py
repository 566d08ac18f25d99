"""Reads the marks.csv and overrides.csv of an output folder into the store."""

from collections.abc import Mapping
from pathlib import Path

from sqlalchemy import Connection

from grader.course import marks as marks_sheet
from grader.course import overrides
from grader.course.filing import Filing
from grader.course.overrides import Override
from grader.errors import UsageError
from grader.files import write_atomically
from grader.i18n import _
from grader.intake.tables import csv_bytes, read_table, spreadsheet_safe
from grader.model.sums import StaffMark, number
from grader.records import mark_schemes, marks, roster, sheets
from grader.records.facts import MarkScheme, SavedScore, StoredMark


class MarkSheets:
    """The marks.csv and overrides.csv of one output folder. Making this reads and checks them."""

    def __init__(self, filing: Filing, mark_scheme: MarkScheme, out: Path) -> None:
        self._term, self._assignment, self._mark_scheme, self._out = filing.term, filing.assignment, mark_scheme, out
        self.warnings: list[str] = []
        with self._term.store.reading() as db:
            stored = marks.all_marks(db, assignment=self._assignment)
            old_scheme = mark_schemes.by_assignment(db).get(self._assignment)
        self.last_id = max((mark.id for mark in stored), default=0)
        given, set_by_hand = [one.mark for one in stored if not one.out_of], [one for one in stored if one.out_of]
        headings: tuple[str, ...] = marks_sheet.HEADINGS
        if mark_scheme.levels or any(mark.level for mark in given):
            headings += ("file", "level")
        elif any(mark.file for mark in given):
            headings += ("file",)
        self._start(marks_sheet.FILE, [headings, *(_mark_row(mark, mark_scheme)[: len(headings)] for mark in given)])
        self._start(overrides.FILE, [overrides.HEADINGS, *map(_override_row, set_by_hand)])

        earlier = {one.mark.target: Override(one.mark.points or 0, "", one.out_of or 0) for one in set_by_hand}
        students, everyone = filing.nameable(for_overrides=False), filing.nameable(for_overrides=True)
        self._overrides = overrides.read_overrides(
            out / overrides.FILE, everyone, mark_scheme.max_score, earlier, mark_scheme.bonus
        )
        self._marks = marks_sheet.read_marks(out / marks_sheet.FILE, students, mark_scheme, self._team)
        if self._marks or self._overrides:
            self._check_fit(old_scheme)

    def apply(self, db: Connection, by: str, shown: Mapping[str, SavedScore]) -> None:
        """Brings the sheets' edits into the store. `shown` is what the folder held while the sheets were filled in."""
        work = {student: saved.inputs.get("submission", "") for student, saved in shown.items()}
        scores = [
            StaffMark(student, "", override.score, override.note) for student, override in self._overrides.items()
        ]
        for name, rows, out_of in (
            (overrides.FILE, scores, self._mark_scheme.max_score),
            (marks_sheet.FILE, self._marks, None),
        ):
            self._refuse_inherited(db, name, rows)
            key, reserved = self._key(name), [item.casefold() for item in self._mark_scheme.by_hand]
            taken = sheets.take(db, self._assignment, key, rows, by=by, out_of=out_of, reserved=reserved, work=work)
            for replaced in taken:
                warning = _("{file} replaced what {who} had given {student}. `grade course history` shows both.")
                who, student = self._term.name_of(replaced.by), self._term.name_of(replaced.mark.target)
                self.warnings.append(warning.format(file=name, who=who, student=student))

    def _refuse_inherited(self, db: Connection, name: str, rows: list[StaffMark]) -> None:
        """An id may have gone to another person since the sheet was read, while its rows stayed as they were."""
        before, _out_of = sheets.last_read(db, self._assignment, self._key(name)) or ([], None)
        now = {(row.target, row.item.casefold()) for row in rows}
        for row in before:
            student, item = row.target.rpartition(roster.FORMER)[0], row.item.casefold()
            if (student, item) in now and (row.target, item) not in now:
                message = _(
                    "{file} has rows for {id} from when that was {name}. Change their id to {former}, "
                    "and run this again before you add rows for the new student."
                )
                who = self._term.people[row.target].name
                raise UsageError(message.format(file=self._out / name, id=student, name=who, former=row.target))

    def _check_fit(self, old_scheme: MarkScheme | None) -> None:
        with self._term.store.reading() as db:
            other = sheets.assignment_of(db, self._key(marks_sheet.FILE)) or self._assignment
        if other != self._assignment:
            message = _("{out} holds the marks of {other}. Give {id} a folder of its own with --out.")
            raise UsageError(message.format(out=self._out, other=other, id=self._assignment))
        if old_scheme and old_scheme.max_score not in (0, self._mark_scheme.max_score):
            warning = _("The maximum went from {old} to {new}. Check that your overrides and marks still fit.")
            self.warnings.append(
                warning.format(old=number(old_scheme.max_score), new=number(self._mark_scheme.max_score))
            )

    def _start(self, name: str, rows: list[tuple[str, ...]]) -> None:
        """A sheet that is missing, or that a failed save has emptied, begins with what the store has."""
        file = self._out / name
        if file.exists() and read_table(file):
            return
        if rows[1:] and file.exists():
            warning = _("{file} was empty, so it was written again. To remove every row, keep the headings.")
            self.warnings.append(warning.format(file=name))
        with self._term.store.writing() as db:
            sheets.forget(db, self._key(name))
        write_atomically(file, csv_bytes(rows))

    def _team(self, who: str) -> tuple[str, ...]:
        return self._term.named(who, self._assignment)

    def _key(self, name: str) -> str:
        return self._term.course.relative(self._out / name)


def _mark_row(mark: StaffMark, mark_scheme: MarkScheme) -> tuple[str, ...]:
    target, item, comment, file = map(spreadsheet_safe, (mark.target, mark.item, mark.comment, mark.file))
    level = (
        spreadsheet_safe(mark.level) if mark.level in mark_scheme.levels.get(mark_scheme.item(mark.item), ()) else ""
    )
    return target, item, "" if level else number(mark.points), comment, str(mark.line or ""), file, level


def _override_row(stored: StoredMark) -> tuple[str, ...]:
    mark = stored.mark
    score = f"{number(mark.points)} of {number(stored.out_of)}"
    return spreadsheet_safe(mark.target), score, spreadsheet_safe(mark.comment)
