"""Reads the table of extensions that a course file names."""

from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from grader.course.course import Course
from grader.course.directory import Directory, student_or_section
from grader.errors import UsageError
from grader.intake.sheets import heading_row
from grader.intake.tables import letters, read_table, tidy
from grader.intake.times import read_time
from grader.records.facts import Extension

HEADINGS = ("student", "assignment", "due")
EXCUSED = "excused"


def rows_of(file: Path, headings: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields the rows below these headings, each with its line. Title rows may come first."""
    rows = [(line, [tidy(cell) for cell in cells]) for line, cells in read_table(file)]
    found = [[letters(cell) for cell in cells] for _line, cells in rows]
    if not rows:
        return
    start = heading_row(file, rows, headings)
    for (line, cells), plain in zip(rows[start + 1 :], found[start + 1 :], strict=True):
        if plain != found[start]:
            # A date typed with a comma and no quotes spills into the cells after it.
            row, heading = dict.fromkeys(found[start], ""), ""
            for above, cell in zip(found[start], cells, strict=True):
                heading = above or heading
                row[heading] = f"{row[heading]} {cell}".strip()
            yield line, row


def read_extensions(
    course: Course, directory: Directory, team: Callable[[str, str], tuple[str, ...]]
) -> list[Extension]:
    """`team` gives the members of a team that a row names for an assignment."""
    found = []
    for line, row in rows_of(course.extensions_file, HEADINGS) if course.extensions_file else ():
        try:
            assignment = course.homework(row["assignment"]).id
            whose = [(member, "") for member in team(row["student"], assignment)]
            whose = whose or [student_or_section(row["student"], row.get("section", ""), directory)]
            due = read_due(row["due"], course)
        except UsageError as error:
            raise UsageError(f"{course.extensions_file}:{line}: {error}") from None
        found += [Extension(assignment=assignment, student=who, section=section, due=due) for who, section in whose]
    return found


def read_due(text: str, course: Course) -> datetime | None:
    try:
        return None if text.casefold() == EXCUSED else read_time(text, course.zone)
    except ValueError as error:
        raise UsageError(str(error)) from None
