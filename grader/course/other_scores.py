"""Reads the scores of a category that is graded elsewhere, such as an exam."""

import re
from pathlib import Path

from grader.course.directory import Directory
from grader.i18n import _
from grader.intake.sheets import DECIMAL, decimal, plain_rows
from grader.model.sums import number

HEADINGS = ("student", "score")


def read_shares(file: Path, out_of: float, directory: Directory) -> dict[str, float | None]:
    """Returns each student's score as a fraction, or None for one who is excused. A blank is no score yet."""
    shares: dict[str, float | None] = {}
    for row in plain_rows(file, HEADINGS):
        with row.blamed():
            student, text = directory.student(row.cells["student"]), row.cells["score"]
        if student in shares:
            raise row.error(_("{who} has a score on an earlier line. Keep one of the two.").format(who=student))
        if text.casefold() == "excused":
            shares[student] = None
        elif re.fullmatch(DECIMAL, text) and decimal(text) <= out_of:
            shares[student] = decimal(text) / out_of
        elif text:
            problem = _("The score `{score}` must be from 0 to {max_score}, with at most two decimals.")
            raise row.error(problem.format(score=text, max_score=number(out_of)))
    return shares
