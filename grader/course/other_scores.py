"""Reads the scores of a category that is graded elsewhere, such as an exam or the quizzes."""

import re
from collections.abc import Mapping
from pathlib import Path

from grader.course.directory import Directory
from grader.i18n import _
from grader.intake.sheets import DECIMAL, SheetRow, decimal, plain_rows, without_exponent
from grader.model.sums import number

Scores = dict[str, float | None]
"""A student's points by column. They are None where the student is excused, and a blank cell has no entry."""


def read_scores(file: Path, maxima: Mapping[str, float], directory: Directory) -> dict[str, Scores]:
    """Returns the scores of each student who has any."""
    found: dict[str, Scores] = {}
    for row in plain_rows(file, ("student", *maxima)):
        with row.blamed():
            student = directory.student(row.cells["student"])
        if student in found:
            raise row.error(_("{who} has a score on an earlier line. Keep one of the two.").format(who=student))
        if scores := {column: _points(row, column, most) for column, most in maxima.items() if row.cells[column]}:
            found[student] = scores
    return found


def _points(row: SheetRow, column: str, most: float) -> float | None:
    text = without_exponent(row.cells[column])
    if text.casefold() == "excused":
        return None
    if not (re.fullmatch(DECIMAL, text) and decimal(text) <= most):
        problem = _("The score `{score}` must be from 0 to {max_score}, with at most two decimals.")
        raise row.error(problem.format(score=text, max_score=number(most)))
    return decimal(text)
