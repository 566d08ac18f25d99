"""Final scores that the instructor sets by hand."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from grader.course.directory import Directory
from grader.i18n import _
from grader.intake.people import Student
from grader.intake.sheets import DECIMAL, SheetRow, decimal, read_sheet
from grader.model.sums import number, scaled

FILE = "overrides.csv"
HEADINGS = ("student", "score", "note")
SCORE = re.compile(rf"({DECIMAL})(?: ?(?:/|of|out of) ?({DECIMAL}))?", re.IGNORECASE)


class Override(Struct, frozen=True):
    score: float
    note: str
    out_of: float = 0
    """This was the maximum when the override was read."""


def read_overrides(
    file: Path,
    students: Sequence[Student],
    max_score: float,
    earlier: Mapping[str, Override] | None = None,
    bonus: float = 0,
) -> dict[str, Override]:
    """Returns the overrides by student.

    `earlier` is what the last run read, which shows a score that was meant for another maximum.
    """
    directory, overrides = Directory(students), {}
    for row in read_sheet(file, HEADINGS, number="score", text="note"):
        with row.blamed():
            key = directory.student(row.cells["student"])
        if key in overrides:
            raise row.error(_("{who} has an override on an earlier line. Keep one of the two.").format(who=key))
        score = _score(row, max_score, (earlier or {}).get(key), bonus)
        overrides[key] = Override(score, " ".join(row.cells["note"].split()), max_score)
    return overrides


def _score(row: SheetRow, max_score: float, earlier: Override | None, bonus: float) -> float:
    written = SCORE.fullmatch(row.cells["score"])
    out_of = decimal(written[2]) if written and written[2] else max_score
    if written and not written[2] and earlier and earlier.score == decimal(written[1]) and earlier.out_of != max_score:
        problem = _(
            "The score {score} was out of {old}, but the maximum is now {new}. "
            "Write `{score} of {old}` to keep the same share, or another score such as `{kept} of {new}`."
        )
        old, new, kept = number(earlier.out_of), number(max_score), number(min(earlier.score, max_score))
        raise row.error(problem.format(score=number(earlier.score), old=old, new=new, kept=kept))
    most = scaled(max_score + bonus, max_score, out_of or max_score)
    if not written or not out_of or decimal(written[1]) > most:
        problem = _("The score `{score}` must be from 0 to {max_score}, with at most two decimals.")
        raise row.error(problem.format(score=row.cells["score"], max_score=number(most)))
    return scaled(decimal(written[1]), out_of, max_score)
