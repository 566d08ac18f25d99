"""A file for the Import button of Canvas's gradebook."""

import re

from msgspec import structs

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.groups import overridden_people
from grader.intake.matching import NUMBERED
from grader.intake.people import Person, Student
from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.model.sums import number
from grader.publish.gradebook import Gradebook

FILE = "canvas.csv"
HEADINGS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
IGNORED_BY_CANVAS = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")


def ignored(column: str) -> bool:
    """Tells whether Canvas drops a column of this title without a word, or takes it for one of its own."""
    return bool(IGNORED_BY_CANVAS.search(column)) or column.strip() in ("", *HEADINGS)


def check_column(column: str) -> None:
    if ignored(column):
        raise UsageError(_ignored_message(column))


def _ignored_message(column: str) -> str:
    return _("Canvas would silently ignore a column called `{column}`. Give --canvas another name.").format(
        column=column
    )


def gradebook(book: Gradebook, column: str, points: float) -> tuple[bytes, list[str]]:
    """Returns the file and warnings. A student with no score has no row, since a blank could erase a grade."""
    rows = [[*HEADINGS, spreadsheet_safe(column)], ["Points Possible", "", "", "", "", number(points)]]
    anonymous, apart = 0, overridden_people(book.students)
    for student in book.students:
        if student.platform == "canvas" and not student.platform_id:
            anonymous += 1
        elif student.score is not None:
            score = number(book.scaled(student.score, points))
            people = (
                [member for member in student.members if member not in apart] if student.members else [_person(student)]
            )
            rows += [[*identity(person), score] for person in people]
    warnings = [_ignored_message(column)] if ignored(column) else []
    if anonymous:
        message = _("{file} leaves out anonymous submissions, whose names carry no user id: {count}.")
        warnings.append(message.format(file=FILE, count=anonymous))
    return csv_bytes(rows), warnings


def identity(person: Person) -> list[str]:
    """Returns the cells under HEADINGS. Canvas tries its own id, then the two SIS ids, then the name."""
    # An id of unknown sort may be either SIS id. Canvas's own number may be someone else's.
    known_as = "" if person.canvas_id else "".join(person.ids[:1])
    cells = [person.name or known_as, person.canvas_id, person.sis_id or known_as, person.login or known_as, ""]
    return [spreadsheet_safe(cell) for cell in cells]


def _person(student: Student) -> Person:
    name = student.name or student.key
    if student.platform == "canvas":
        return Person((), name, canvas_id=student.platform_id)
    if student.person and student.person.ids:
        return structs.replace(student.person, name=name)
    if student.platform in NUMBERED or not student.handed_in:  # another platform's number is no SIS id
        return Person((), name)
    return Person((student.id or student.key,), name)
