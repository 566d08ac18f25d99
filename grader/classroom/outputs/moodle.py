"""Moodle's offline grading worksheet, filled in, and its zip of feedback files."""

import html
import re
import zipfile
from pathlib import Path
from typing import IO

from grader.classroom.disk import safe_name, to_disk
from grader.classroom.matching import Matcher, Person, names_agree
from grader.classroom.outputs.gradebook import Gradebook
from grader.classroom.records import Student
from grader.classroom.tables import as_text, csv_bytes, letters, read_table, tidy
from grader.errors import UsageError

WORKSHEET, FEEDBACK_ZIP = "moodle.csv", "moodle-feedback.zip"
IDENTIFIER = re.compile(r"\D+?([0-9]+)")
MAXIMUM = re.compile(r"[0-9]{1,6}([.,][0-9]+)?")
OUR_MARK = "[grade]"


class Worksheet:
    """Moodle finds columns by their headings in the teacher's language, so every other cell stays as it is."""

    def __init__(self, file: Path, points: float | None) -> None:
        rows = read_table(file)
        start = next((at for at, (_line, cells) in enumerate(rows) if at and _participant(cells)), None)
        if start is None:
            problem = "No row starts with an identifier such as `Participant 7315`"
            raise UsageError(f"{file}:1: {problem}. Use the file from Moodle's `Download grading worksheet`.")
        line, self._headings = max(rows[:start], key=lambda row: sum(map(bool, row[1])))
        self._rows = [cells for _line, cells in rows[start:] if _participant(cells)]
        self._by_number = {_participant(cells): cells for cells in self._rows}
        headings = [letters(cell) for cell in self._headings]
        self._comment = headings.index("feedbackcomments") if "feedbackcomments" in headings else None
        maximum = headings.index("maximumgrade") if "maximumgrade" in headings else self._constant_column()
        if not maximum or not MAXIMUM.fullmatch(text := self._rows[0][maximum].strip()):
            raise UsageError(f"{file}:{line}: There is no maximum grade. Set the grade type to Point, not Scale.")
        self._grade = headings.index("grade") if "grade" in headings else maximum - 1
        self._decimal_mark = "," if "," in text else "."
        most = float(text.replace(",", "."))
        self._points = points or most
        if self._points > most:
            raise UsageError(f"{file}:{rows[start][0]}: Moodle ignores grades above {text}. Lower --points.")

    def _constant_column(self) -> int | None:
        """In any language, the maximum is the last column with the same number in every row."""
        columns = [set(column) for column in zip(*self._rows, strict=True)]
        constant = [at for at, cells in enumerate(columns) if len(cells) == 1 and MAXIMUM.fullmatch(min(cells))]
        return max(constant, default=None)

    def filled(self, book: Gradebook) -> tuple[bytes, list[str]]:
        """The file, and warnings."""
        scored = [student for student in book.students if student.score is not None]
        rows, placed = [self._headings], set()
        for cells, student in zip(self._rows, self._owners(book.students, book.exercise.id), strict=True):
            row = [cell if at == self._comment else as_text(cell) for at, cell in enumerate(cells)]
            if student and student.score is not None:
                placed.add(student.key)
                row[self._grade] = f"{book.scaled(student.score, self._points):.2f}".replace(".", self._decimal_mark)
                if self._comment is not None:
                    row[self._comment] = _comment(row[self._comment], student)
            rows.append(row)
        left = [student.key for student in scored if student.key not in placed]
        warnings = [f"The Moodle worksheet has no row for {len(left)} with a score: {', '.join(left[:10])}."]
        return csv_bytes(rows), warnings if left else []

    def strays(self, book: Gradebook) -> set[str]:
        """Whose feedback Moodle would hand to someone else."""
        placed = {student.key for student in self._owners(book.students, book.exercise.id) if student}
        return {student.key for student in book.students if self._gives_number_to_another(student)} - placed

    def _gives_number_to_another(self, student: Student) -> bool:
        """A group's number, or one from another assignment's download, may equal some participant's."""
        cells, name = self._by_number.get(student.platform_id), student.key.partition("_")[0]
        if not cells or letters(name + student.platform_id) == letters(cells[0]):  # anonymous marking
            return False
        return not any(names_agree(name, tidy(cell)) for cell in cells[1 : self._grade])

    def _owners(self, students: list[Student], assignment: str) -> list[Student | None]:
        """For each row. Groups are found by name."""
        rows = [[tidy(cell) for cell in cells] for cells in self._rows]
        group_names = {letters(cell) for cells in rows for cell in cells[2 : self._grade]}
        group_names -= {"", *(letters(cells[1]) for cells in rows)}
        groups, numbered, others = {}, {}, []
        for student in students:
            if student.platform != "moodle":
                others.append(student)
            elif letters(student.key.partition("_")[0]) in group_names:
                groups[letters(student.key.partition("_")[0])] = student
            elif not self._gives_number_to_another(student):
                numbered[student.platform_id] = student
        people = [Person(tuple(filter(None, cells[2 : self._grade])), cells[1]) for cells in rows]
        matches = Matcher(others, people, assignment).matches()
        by_name = {match.person: others[index] for index, match in matches.items() if match.sure}
        return [
            numbered.get(_participant(cells))
            or next(filter(None, (groups.get(letters(cell)) for cell in cells[2 : self._grade])), None)
            or by_name.get(index)
            for index, cells in enumerate(rows)
        ]


def _participant(cells: list[str]) -> str:
    found = IDENTIFIER.fullmatch(tidy(cells[0]))
    return found[1] if found and sum(map(bool, cells)) > 2 else ""


def _comment(existing: str, student: Student) -> str:
    """The teacher's own words stay; a line from an earlier upload of ours is replaced."""
    theirs = re.sub(rf"{re.escape(OUR_MARK)}[^<\n]*", "", existing).rstrip()
    findings = student.verdict.findings if student.verdict and not student.override else ()
    ours = f"{OUR_MARK} {html.escape(findings[0].title or findings[0].code)}" if findings else ""
    return f"{theirs} {ours}".strip() if ours or OUR_MARK in existing else existing


def write_feedback_zip(book: Gradebook, worksheet: Worksheet | None, folder: Path, stream: IO[bytes]) -> None:
    strays = worksheet.strays(book) if worksheet else set()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for student in book.students:
            if student.platform == "moodle" and student.platform_id and student.key not in strays:
                name = safe_name(student.key.partition("_")[0]).replace("_", " ").lstrip("~ ")
                entry = f"{name}_{student.platform_id}_assignsubmission_file/feedback.html"
                archive.write(folder / to_disk(book.page(student)), entry)
