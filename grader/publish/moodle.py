"""Moodle's offline grading worksheet, filled in, and its zip of feedback files."""

import html
import re
import zipfile
from pathlib import Path
from typing import IO

from grader.disk import safe_name, to_disk
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.people import Student
from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.intake.worksheet import GradingWorksheet, downloaded_name
from grader.publish.gradebook import Gradebook

WORKSHEET, FEEDBACK_ZIP = "moodle.csv", "moodle-feedback.zip"
OUR_MARK = "[grade]"
NAMED = 10


class FilledWorksheet(GradingWorksheet):
    """Moodle finds columns by their headings in the teacher's language, so every other cell stays as it is."""

    def __init__(self, file: Path, points: float | None) -> None:
        super().__init__(file)
        self._most = float(self.maximum.replace(",", "."))
        self._points = points or self._most
        if self._points > self._most:
            message = _("Moodle ignores grades above {maximum}. Lower --points.")
            raise UsageError(f"{file}:{self.first_line}: " + message.format(maximum=self.maximum))

    def filled(self, book: Gradebook) -> tuple[bytes, list[str]]:
        """Returns the file and warnings."""
        comment, decimal_mark = self.column("feedback comments"), "," if "," in self.maximum else "."
        table, placed, absent, regraded = [self.headings], set(), [], bool(book.changes)
        cut = []
        for row, student in zip(self.rows, self.owners(book.students, book.exercise.id), strict=True):
            cells = [cell if at == comment else spreadsheet_safe(cell) for at, cell in enumerate(row.cells)]
            if student and student.score is not None:
                placed.add(student.key)
                regraded = regraded or row.graded
                if (grade := book.scaled(student.score, self._points)) > self._most:
                    cut.append(student.key)
                cells[self.grade] = f"{min(grade, self._most):.2f}".replace(".", decimal_mark)
                if comment is not None:
                    cells[comment] = _comment(cells[comment], student)
            elif row.submitted and not (student and student.handed_in):
                absent.append(row.person.name)
            table.append(cells)
        left = [student.key for student in book.students if student.score is not None and student.key not in placed]
        warnings = _naming(_("The Moodle worksheet has no row for {count} with a score: {names}."), left)
        warnings += _naming(_("Moodle has work from {count} that was not found in this download: {names}."), absent)
        warnings += _naming(_("Moodle takes no grade above its maximum, so a bonus is cut for {count}: {names}."), cut)
        if regraded:
            warnings.append(
                _(
                    'Moodle may skip grades that it already has. When you upload {file}, tick "Allow updating records'
                    ' that have been modified more recently". This also replaces grades changed by hand in Moodle.'
                ).format(file=WORKSHEET)
            )
        return csv_bytes(table), warnings

    def misaddressed(self, book: Gradebook) -> set[str]:
        """Returns the students whose feedback Moodle would give to someone else."""
        placed = {student.key for student in self.owners(book.students, book.exercise.id) if student}
        return {student.key for student in book.students if self.gives_number_to_another(student)} - placed


def _naming(message: str, names: list[str]) -> list[str]:
    return [message.format(count=len(names), names=", ".join(names[:NAMED]))] if names else []


def _comment(existing: str, student: Student) -> str:
    """Returns the worksheet's comment with our line in it.

    The teacher's own words stay; a line from an earlier upload of ours is replaced.
    """
    theirs = re.sub(rf"{re.escape(OUR_MARK)}[^<\n]*", "", existing).rstrip()
    findings = (
        student.verdict.shown if student.verdict and not (student.overridden or student.verdict.hints_due) else ()
    )
    ours = f"{OUR_MARK} {html.escape(findings[0].title or findings[0].code)}" if findings else ""
    return f"{theirs} {ours}".strip() if ours or OUR_MARK in existing else existing


def write_feedback_zip(
    book: Gradebook, worksheet: FilledWorksheet | None, folder: Path, stream: IO[bytes]
) -> list[str]:
    """Returns warnings. Moodle finds a file's owner by the number in its name, and the default group has none."""
    misaddressed = worksheet.misaddressed(book) if worksheet else set()
    students = [student for student in book.students if student.platform == "moodle" and student.handed_in]
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for student in students:
            if student.platform_id and student.key not in misaddressed:
                name = safe_name(downloaded_name(student)).replace("_", " ").lstrip("~ ")
                # Moodle 4.0 and older ignore a folder without the last `_`.
                entry = f"{name}_{student.platform_id}_assignsubmission_file_/feedback.html"
                archive.write(folder / to_disk(book.page(student)), entry)
    message = _("Moodle cannot take a feedback file for {group} from the zip. Attach {page} to it by hand.")
    return [
        message.format(group=student.key, page=book.page(student)) for student in students if not student.platform_id
    ]
