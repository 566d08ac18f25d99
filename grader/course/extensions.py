"""The table of extensions, and finding the student or section that a row names."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from grader.classroom.matching import id_key
from grader.classroom.records import Person
from grader.classroom.tables import letters, read_table, tidy
from grader.course.course import Course
from grader.course.records import Extension
from grader.course.times import read_time
from grader.errors import UsageError

HEADINGS = ("student", "assignment", "due")
EXCUSED = "excused"


class Directory:
    """Finds a student by any id of the roster, or by a name that only one has."""

    def __init__(self, people: dict[str, Person]) -> None:
        self._people, self._by_alias = people, defaultdict(set)
        for student, person in people.items():
            for alias in (*person.ids, person.name):
                self._by_alias[id_key(alias)].add(student)
        self.sections = {person.section.casefold(): person.section for person in people.values() if person.section}

    def knows(self, who: str) -> bool:
        return bool(who and self._by_alias[id_key(who)])

    def student(self, who: str) -> str:
        if who in self._people:
            return who
        if not self.knows(who):
            raise UsageError(f"There is no student `{who}` in the roster. Check the id, or add the student to it.")
        found = sorted(self._by_alias[id_key(who)])
        if len(found) > 1:
            raise UsageError(f"`{who}` could be {' or '.join(found[:5])}. Write the one you mean.")
        return found[0]

    def section(self, name: str) -> str:
        """A spreadsheet may have turned the section 01 into 1."""
        found = [each for key, each in self.sections.items() if id_key(key) == id_key(name)]
        if not found:
            known = ", ".join(sorted(self.sections.values())) or "none"
            raise UsageError(f"There is no section `{name}` in the roster. Its sections: {known}.")
        return self.sections.get(name.casefold(), found[0])


def rows_of(file: Path, headings: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows below these headings, each with its line. Title rows may come first."""
    rows = [(line, [tidy(cell) for cell in cells]) for line, cells in read_table(file)]
    found = [[letters(cell) for cell in cells] for _line, cells in rows]
    start = next((at for at, cells in enumerate(found) if set(headings) <= set(cells)), None)
    if start is None:
        if rows:
            raise UsageError(f"{file}:{rows[0][0]}: The headings must be {', '.join(headings)}.")
        return
    for (line, cells), plain in zip(rows[start + 1 :], found[start + 1 :], strict=True):
        if plain != found[start]:
            # A date typed with a comma and no quotes spills into the cells after it.
            row, heading = dict.fromkeys(found[start], ""), ""
            for above, cell in zip(found[start], cells, strict=True):
                heading = above or heading
                row[heading] = f"{row[heading]} {cell}".strip()
            yield line, row


def read_extensions(course: Course, directory: Directory) -> list[Extension]:
    found = []
    for line, row in rows_of(course.extensions_file, HEADINGS) if course.extensions_file else ():
        try:
            student, section = whose(row["student"], row.get("section", ""), directory)
            assignment = course.homework(row["assignment"]).id
            due = read_due(row["due"], course)
        except UsageError as error:
            raise UsageError(f"{course.extensions_file}:{line}: {error}") from None
        found.append(Extension(assignment=assignment, student=student, section=section, due=due))
    return found


def read_due(text: str, course: Course) -> datetime | None:
    try:
        return None if text.casefold() == EXCUSED else read_time(text, course.zone)
    except ValueError as error:
        raise UsageError(str(error)) from None


def whose(who: str, section: str, directory: Directory) -> tuple[str, str]:
    if not who:
        if not section:
            raise UsageError("This row names no student and no section.")
        return "", directory.section(section)
    if who.casefold() in directory.sections and not directory.knows(who):
        return "", directory.section(who)
    return directory.student(who), ""
