"""A file for the Import button of Canvas's gradebook."""

import re

from grader.classroom.matching import NUMBERED
from grader.classroom.outputs.gradebook import Gradebook
from grader.classroom.records import Student, number
from grader.classroom.tables import as_text, csv_bytes
from grader.errors import UsageError

FILE = "canvas.csv"
IGNORED_BY_CANVAS = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")


def check_column(column: str) -> None:
    if IGNORED_BY_CANVAS.search(column) or not column.strip():
        raise UsageError(f"Canvas would silently ignore a column called `{column}`. Give --canvas another name.")


def gradebook(book: Gradebook, column: str, points: float) -> tuple[bytes, list[str]]:
    """The file, and warnings. A student with no score has no row, since a blank could erase a grade."""
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", as_text(column)],
        ["Points Possible", "", "", "", "", number(points)],
    ]
    anonymous = 0
    for student in book.students:
        if student.platform == "canvas" and not student.platform_id:
            anonymous += 1
        elif student.score is not None:
            rows.append([*map(as_text, _identity(student)), "", number(book.scaled(student.score, points))])
    warnings = [f"{FILE} leaves out {anonymous} anonymous submissions: their names carry no user id."]
    return csv_bytes(rows), warnings if anonymous else []


def _identity(student: Student) -> list[str]:
    """Canvas tries its own id, then the two SIS ids, then the name."""
    name, known_as = student.name or student.key, student.id or student.key
    if student.platform in NUMBERED:  # another platform's number may be someone else's SIS id
        known_as = student.roster_id
    return [name, student.platform_id, "", ""] if student.platform == "canvas" else [name, "", known_as, known_as]
