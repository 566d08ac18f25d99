"""Points and comments that staff give by hand: reading them, and finding the groups that they reach."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.course.directory import Directory
from grader.errors import UsageError, suggestion
from grader.explain.changes import in_every_language
from grader.i18n import N_, _
from grader.intake.people import Student
from grader.intake.sheets import DECIMAL, SheetRow, decimal, read_sheet
from grader.model.results import StoredFinding, Verdict
from grader.model.sums import BY_CAUSE, BY_FIX, StaffMark, number
from grader.records.facts import MarkScheme, StoredMark
from grader.records.marks import place_of

FILE = "marks.csv"
HEADINGS = ("student", "item", "points", "comment", "line")
TEXT_LENGTH = 2000
FROM_GROUP = N_("`{item}` is in `by_hand`, but has points from a group's mark. Give that mark another item.")


def read_marks(
    file: Path,
    students: Sequence[Student],
    mark_scheme: MarkScheme,
    team: Callable[[str], Sequence[str]] = lambda who: (),
) -> list[StaffMark]:
    """Reads a marks.csv. `team` gives the members of a team that a row names.

    A member's own points for an item replace the team's: anywhere if it is in `by_hand`, and else on the same line.
    """
    directory = Directory(students)
    shared: set[StaffMark] = set()
    rows: dict[StaffMark, SheetRow] = {}
    given: dict[tuple[str, str], list[StaffMark]] = defaultdict(list)
    for row in read_sheet(file, HEADINGS[:-1], number="points", text="comment"):
        with row.blamed():
            who = row.cells["student"]
            members = team(who)
            typed = typed_mark("" if members else _group(who) or directory.student(who), row.cells, mark_scheme)
        if typed.points is None and not typed.comment:  # the row has not been filled in yet
            continue
        for mark in [replace(typed, target=member) for member in members] or [typed]:
            if mark in rows and (mark in shared) != bool(members):  # a member's own row says the same as the team's
                shared.discard(mark)
                continue
            if mark in rows:
                raise row.error(_("This row repeats line {line}. Remove one of the two.").format(line=rows[mark].line))
            rows[mark] = row
            shared.update([mark] if members else [])

    def place(mark: StaffMark) -> tuple[object, ...]:
        return (mark.target, mark_scheme.item(mark.item)) if mark_scheme.item(mark.item) else place_of(mark)

    own = {place(mark) for mark in rows.keys() - shared if mark.points is not None}
    for mark in [mark for mark in rows if mark.points is not None]:
        if mark in shared and mark.item and place(mark) in own:
            del rows[mark]
        else:
            given[mark.target, mark.item.casefold()].append(mark)
    for marks in given.values():
        with rows[marks[-1]].blamed():
            check_reserved(marks, mark_scheme.by_hand)
    return list(rows)


def typed_mark(target: str, cells: Mapping[str, str], mark_scheme: MarkScheme) -> StaffMark:
    """Makes a mark from the text under each heading of a sheet or a form."""
    points, line = _points(cells["points"], mark_scheme.max_score), _line(cells.get("line", ""))
    file = cells.get("file", "").replace("\\", "/") if line else ""
    if max(len(cells["item"]), len(cells["comment"]), len(file)) > TEXT_LENGTH:
        raise UsageError(_("The text is longer than the limit of {limit} characters.").format(limit=TEXT_LENGTH))
    mark = StaffMark(target, cells["item"], points, cells["comment"], line, file=file)
    return _with_level(mark, cells["level"], mark_scheme) if cells.get("level") else mark


def _with_level(mark: StaffMark, typed: str, mark_scheme: MarkScheme) -> StaffMark:
    levels = mark_scheme.levels.get(mark_scheme.item(mark.item), {})
    text = next((text for text in levels if text.casefold() == typed.casefold()), None)
    if text is None:
        problem = _("The rubric of `{item}` has no level `{level}`.").format(item=mark.item, level=typed)
        raise UsageError(f"{problem} {suggestion(typed, levels)}" if levels else problem)
    if mark.points not in (None, levels[text]):
        problem = _("The level `{level}` gives {points} points. Leave the points blank, or else the level.")
        raise UsageError(problem.format(level=text, points=number(levels[text])))
    return replace(mark, points=levels[text], level=text)


def misfits(marks: Sequence[StaffMark], mark_scheme: MarkScheme) -> list[str]:
    """Says which of a student's marks no longer fit, after an edit of `by_hand`."""
    given: dict[str, list[StaffMark]] = defaultdict(list)
    for mark in marks:
        if mark.points is not None:
            given[mark.item.casefold()].append(mark)
    found = []
    for name, alike in given.items():
        item, points = mark_scheme.item(name), round(sum(mark.points or 0 for mark in alike), 2)
        if name in map(str.casefold, mark_scheme.former):
            problem = _("`{item}` is no longer in `by_hand`, but its {points} points still count. Move or remove them.")
        elif item and any(_group(mark.target) for mark in alike):
            problem = _(FROM_GROUP)
        elif item and not 0 <= points <= mark_scheme.by_hand[item]:
            problem = _("`{item}` has {points} points, but is now worth {most}. Mark it again.")
        elif any(mark.level and mark.level not in mark_scheme.levels.get(item, ()) for mark in alike):
            problem = _("`{item}` has a level that is no longer in the rubric. Mark it again.")
        else:
            continue
        found.append(
            problem.format(item=alike[0].item, points=number(points), most=number(mark_scheme.by_hand.get(item)))
        )
    return found


def once_each(marks: Sequence[StaffMark], mark_scheme: MarkScheme) -> list[StaffMark]:
    """Takes the points from marks under an item's old name, once the student has points under its new one."""
    marked = {mark.item.casefold() for mark in marks if mark.points is not None}
    replaced = {was for was, now in mark_scheme.renamed.items() if now.casefold() in marked}
    kept = (replace(mark, points=None) if mark.item.casefold() in replaced else mark for mark in marks)
    return [mark for mark in kept if mark.points is not None or mark.comment or mark.item.casefold() not in replaced]


def check_reserved(marks: Sequence[StaffMark], by_hand: Mapping[str, float], name: str = "") -> None:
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
        raise UsageError(problem.format(who=name or target, total=number(total), item=item, most=number(most)))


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


def groups_of(verdict: Verdict | None, cause: str = "", *, translated: bool = True) -> dict[str, StoredFinding | None]:
    """Returns the cause and fix groups that a result is in, each with the mistake, if the student may see where it is.

    `cause` says why there is no verdict. With `translated`, a fix has a name in each language.
    """
    groups: dict[str, StoredFinding | None] = {_group(BY_CAUSE + cause): None} if cause else {}
    for mistake in verdict.root_causes if verdict and not verdict.hints_due else ():
        shown = None if mistake.hidden else mistake
        groups.setdefault(_group(BY_CAUSE + mistake.code), shown)
        if mistake.fix and mistake.fix.summary:
            for summary in in_every_language(mistake.fix.summary) if translated else [mistake.fix.summary]:
                groups.setdefault(_group(BY_FIX + summary), shown)
    return groups


def shared_marks(groups: Mapping[str, StoredFinding | None], marks: Iterable[StaffMark]) -> list[StaffMark]:
    """Returns the marks for these groups. Each stands beside the line of the student's own mistake."""
    placed = []
    for mark in marks:
        if mark.target in groups:
            mistake = groups[mark.target]
            placed.append(replace(mark, line=mistake.line if mistake else None, file=mistake.file if mistake else ""))
    return placed


def kept_marks(
    marks: Iterable[StoredMark], shared: Sequence[StaffMark], attempt: int, *, public_only: bool
) -> list[StaffMark]:
    """Returns the group marks that an attempt had under an earlier grader, and that are not among `shared`.

    If the attempt has since joined a group with a mark for the same item, that mark takes the old one's place.
    """
    held = [
        replace(stored.mark, line=holder.line, file=holder.file)
        for stored in marks
        for holder in stored.holders
        if holder.attempt == attempt and holder.public_only == public_only
    ]
    before, now = ({mark.target for mark in found} for found in (held, shared))
    replaced = {mark.item.casefold() for mark in shared if mark.item and mark.target not in before}
    return [mark for mark in held if mark.target not in now and mark.item.casefold() not in replaced]
