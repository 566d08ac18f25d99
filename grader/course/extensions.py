"""Reads the table of extensions that a course file names."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from grader.course.course import Course
from grader.course.directory import Directory, student_or_section
from grader.course.teams import Teams, members_named
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.people import Person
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


def read_extensions(course: Course, directory: Directory, teams: dict[str, Teams]) -> list[Extension]:
    found = []
    for line, row in rows_of(course.extensions_file, HEADINGS) if course.extensions_file else ():
        try:
            assignment = course.homework(row["assignment"]).id
            whose = whom(row["student"], row.get("section", ""), directory, teams.get(assignment, {}))
            due = read_due(row["due"], course)
        except UsageError as error:
            raise UsageError(f"{course.extensions_file}:{line}: {error}") from None
        found += [Extension(assignment=assignment, student=who, section=section, due=due) for who, section in whose]
    return found


def whom(who: str, section: str, directory: Directory, teams: Teams) -> list[tuple[str, str]]:
    """Returns the student and the section of each extension that is meant. A team's is one for each member."""
    members = [(member, "") for member in members_named(who, teams)]
    return members or [student_or_section(who, section, directory)]


def refuse_if_excused(extension: Extension, others: list[Extension], people: dict[str, Person]) -> None:
    """A due time would either replace an excuse or do nothing, and staff who forgot the excuse would not notice."""
    student = extension.student
    holders = [(student, ""), ("", people[student].section)] if student else [("", extension.section)]
    for other in others if extension.due else ():
        if other.assignment == extension.assignment and not other.due and (other.student, other.section) in holders:
            message = _("{who} is excused from this assignment. To give a due time instead, remove the excuse first.")
            raise UsageError(message.format(who=(people[student].name or student) if other.student else other.section))


def without_longer(new: list[Extension], stored: list[Extension]) -> list[Extension]:
    """A team's extension leaves a member's own longer one alone. One that they all share is the team's to change."""
    dues = {(other.assignment, other.student, other.section): other.due for other in stored}
    had = [dues.get((one.assignment, one.student, one.section)) for one in new]
    shortest = min(filter(None, had)) if all(had) else None
    return [one for one, due in zip(new, had, strict=True) if not (due and one.due and one.due < due != shortest)]


def read_due(text: str, course: Course) -> datetime | None:
    try:
        return None if text.casefold() == EXCUSED else read_time(text, course.zone)
    except ValueError as error:
        raise UsageError(str(error)) from None
