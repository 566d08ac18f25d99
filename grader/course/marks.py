"""Points and comments that staff give by hand: reading them, and finding the groups that they reach."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.course.directory import Directory
from grader.errors import UsageError
from grader.explain.changes import in_every_language
from grader.i18n import _
from grader.intake.people import Student
from grader.intake.sheets import DECIMAL, Row, decimal, read_sheet
from grader.model.results import Mistake, Verdict
from grader.model.sums import BY_CAUSE, BY_FIX, Mark, number

FILE = "marks.csv"
HEADINGS = ("student", "item", "points", "comment", "line")
TEXT_LENGTH = 2000


def read_marks(
    file: Path, students: Sequence[Student], automatic_max: float, by_hand: Mapping[str, float]
) -> list[Mark]:
    directory, max_score = Directory(students), automatic_max + sum(by_hand.values())
    rows: dict[Mark, Row] = {}
    given: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for row in read_sheet(file, HEADINGS[:-1], number="points", text="comment"):
        with row.blamed():
            target = _group(row.cells["student"]) or directory.student(row.cells["student"])
            mark = typed_mark(target, row.cells, max_score)
        if mark.points is None and not mark.comment:  # the row has not been filled in yet
            continue
        if mark in rows:
            raise row.error(_("This row repeats line {line}. Remove one of the two.").format(line=rows[mark].line))
        rows[mark] = row
        if mark.points is not None:
            given[target, mark.item.casefold()].append(mark)
    for marks in given.values():
        with rows[marks[-1]].blamed():
            check_reserved(marks, by_hand)
    return list(rows)


def typed_mark(target: str, cells: Mapping[str, str], max_score: float) -> Mark:
    """Makes a mark from the text under each heading of a sheet or a form."""
    points, line = _points(cells["points"], max_score), _line(cells.get("line", ""))
    file = cells.get("file", "").replace("\\", "/") if line else ""
    if max(len(cells["item"]), len(cells["comment"]), len(file)) > TEXT_LENGTH:
        raise UsageError(_("The text is longer than the limit of {limit} characters.").format(limit=TEXT_LENGTH))
    return Mark(target, cells["item"], points, cells["comment"], line, file=file)


def check_reserved(marks: Sequence[Mark], by_hand: Mapping[str, float]) -> None:
    """Checks `marks`, which are all the points for one target and one item, against the points reserved for it."""
    target, item = marks[0].target, marks[0].item.casefold()
    most = next((points for name, points in by_hand.items() if name.casefold() == item), None)
    if most is None:
        return
    if _group(target):
        problem = _("Points for `{item}` go to one student at a time. Name a student, or another item.")
        raise UsageError(problem.format(item=marks[0].item))
    if not 0 <= (total := round(sum(mark.points or 0 for mark in marks), 2)) <= most:
        problem = _("{who} has {total} points for `{item}`. They must add up to between 0 and {most}.")
        raise UsageError(problem.format(who=target, total=number(total), item=item, most=number(most)))


def _group(who: str) -> str:
    """Returns the standard spelling of a group's name, or an empty string if `who` is not a group."""
    prefix, colon, name = who.partition(":")
    prefix = prefix.strip().lower() + colon
    if prefix not in (BY_CAUSE, BY_FIX):
        return ""
    return prefix + " ".join((name.lower() if prefix == BY_CAUSE else name.replace("`", "")).split())


def _points(text: str, max_score: float) -> float | None:
    text = re.sub(r"^[\u2212\u2013]", "-", text)  # editors put in a longer minus sign
    if text and not (re.fullmatch(rf"[+-]?{DECIMAL}", text) and abs(decimal(text)) <= max_score):
        problem = _("The points `{points}` must be blank, or from -{most} to {most} with at most two decimals.")
        raise UsageError(problem.format(points=text, most=number(max_score)))
    return decimal(text) if text else None


def _line(text: str) -> int | None:
    text = text.removesuffix(".0")
    if text and not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        problem = _("`{text}` is not a line number. If it is part of the comment, put the comment in quotes.")
        raise UsageError(problem.format(text=text))
    return int(text) if text else None


def groups_of(verdict: Verdict | None, cause: str = "") -> dict[str, Mistake | None]:
    """Returns the cause and fix groups that a result is in, each with the mistake, if the student may see where it is.

    `cause` says why there is no verdict.
    """
    groups: dict[str, Mistake | None] = {_group(BY_CAUSE + cause): None} if cause else {}
    for mistake in verdict.root_causes if verdict and not verdict.hints_due else ():
        shown = None if mistake.hidden else mistake
        groups.setdefault(_group(BY_CAUSE + mistake.code), shown)
        for summary in in_every_language(mistake.fix.summary) if mistake.fix and mistake.fix.summary else ():
            groups.setdefault(_group(BY_FIX + summary), shown)
    return groups


def shared_marks(groups: Mapping[str, Mistake | None], marks: Iterable[Mark]) -> list[Mark]:
    """Returns the marks for these groups. Each stands beside the line of the student's own mistake."""
    placed = []
    for mark in marks:
        if mark.target in groups:
            mistake = None if mark.line else groups[mark.target]
            placed.append(replace(mark, line=mistake.line, file=mistake.file) if mistake else mark)
    return placed
