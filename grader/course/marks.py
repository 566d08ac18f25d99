"""Points and comments that staff give by hand: reading them, following their changes, and handing them out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.people import Problem, Student, Verdict
from grader.intake.sheets import DECIMAL, Directory, Row, decimal, read_sheet
from grader.model.sums import BY_CAUSE, BY_FIX, Mark, number

FILE = "marks.csv"
HEADINGS = ("student", "item", "points", "comment", "line")
TEXT_LENGTH = 2000


class Revision(Struct, frozen=True):
    """A mark that was added (no `before`), changed, or removed (no `after`)."""

    before: Mark | None
    after: Mark | None


def read_marks(
    file: Path, students: Sequence[Student], automatic_max: float, by_hand: Mapping[str, float]
) -> list[Mark]:
    directory, max_score = Directory(students), automatic_max + sum(by_hand.values())
    rows: dict[Mark, Row] = {}
    given: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for row in read_sheet(file, HEADINGS[:-1], number="points", text="comment"):
        target = _group(row.cells["student"]) or directory.key_in(row)
        with _blamed_on(row):
            mark = typed_mark(target, row.cells, max_score)
        if mark.points is None and not mark.comment:  # the row has not been filled in yet
            continue
        if mark in rows:
            raise row.error(_("This row repeats line {line}. Remove one of the two.").format(line=rows[mark].line))
        rows[mark] = row
        if mark.points is not None:
            given[target, mark.item.casefold()].append(mark)
    for marks in given.values():
        with _blamed_on(rows[marks[-1]]):
            check_reserved(marks, by_hand)
    return list(rows)


def typed_mark(target: str, cells: Mapping[str, str], max_score: float) -> Mark:
    """Makes a mark from the text under each heading of a sheet or a form."""
    points, line = _points(cells["points"], max_score), _line(cells.get("line", ""))
    if max(len(cells["item"]), len(cells["comment"])) > TEXT_LENGTH:
        raise UsageError(_("The text is longer than the limit of {limit} characters.").format(limit=TEXT_LENGTH))
    return Mark(target, cells["item"], points, cells["comment"], line, file=cells.get("file", "") if line else "")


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


@contextmanager
def _blamed_on(row: Row) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise row.error(str(error)) from None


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


def revise(old: Sequence[Mark], new: Sequence[Mark], work: Mapping[str, str]) -> tuple[list[Mark], list[Revision]]:
    """Returns the marks to keep, and what changed.

    `work` has, by student, the digest of what staff have been looking at. A new or changed mark belongs to that work,
    and an unchanged one stays with the work that it was given for.
    """
    known = {replace(mark, work=""): mark for mark in old}
    written, gone = set(new), defaultdict(list)
    for plain, mark in known.items():
        if plain not in written:
            gone[mark.target, mark.item].append(mark)
    kept, revisions = [], []
    for mark in new:
        kept.append(known.get(mark) or replace(mark, work=work.get(mark.target, "")))
        if mark not in known:
            alike = gone[mark.target, mark.item]
            revisions.append(Revision(alike.pop(0) if alike else None, kept[-1]))
    return kept, revisions + [Revision(mark, None) for marks in gone.values() for mark in marks]


def give_marks(students: Iterable[Student], marks: Sequence[Mark]) -> list[str]:
    """Gives each graded or ungraded student their marks, with notes for staff. Returns the groups that nobody is in."""
    by_target = defaultdict(list)
    for mark in marks:
        by_target[mark.target].append(mark)
    reached: set[str] = set()
    for student in students:
        groups = groups_of(student.verdict, student.problem)
        reached.update(groups, [student.key])
        own = [replace(mark, stale=mark.work != student.source_digest) for mark in by_target.get(student.key, ())]
        student.marks = (*own, *shared_marks(groups, [mark for name in groups for mark in by_target.get(name, ())]))
        student.notes += _notes(student)
    return [target for target in by_target if _group(target) and target not in reached]


def shared_marks(groups: Mapping[str, int | None], marks: Iterable[Mark]) -> list[Mark]:
    """A comment for a group stands beside the line of each student's own mistake."""
    return [replace(mark, line=mark.line or groups[mark.target]) for mark in marks if mark.target in groups]


def groups_of(verdict: Verdict | None, problem: Problem | None = None) -> dict[str, int | None]:
    """Returns the cause and fix groups that a result is in, each with the line of the mistake."""
    groups: dict[str, int | None] = {}
    for cause in verdict.root_causes if verdict else ():
        groups.setdefault(_group(BY_CAUSE + cause.code), cause.line)
        if cause.fix and cause.fix.summary:
            groups.setdefault(_group(BY_FIX + cause.fix.summary), cause.line)
    if problem:
        groups[_group(BY_CAUSE + problem.cause)] = None
    return groups


def _notes(student: Student) -> list[str]:
    total, notes = student.sum, []
    if stale := dict.fromkeys(mark.item or "-" for mark in student.marks if mark.stale):
        notes.append(_("New work came in after these marks: {items}. Check them.").format(items=", ".join(stale)))
    if total.unfinished:
        note = _("The automatic score is {score}. Still to mark: {items}.")
        notes.append(note.format(score=number(total.automatic), items=", ".join(total.unmarked)))
    if any(mark.points for mark in student.marks) and (student.override or not student.verdict):
        notes.append(_("The marks add no points, since they need an automatic score and no override."))
    elif total.earned > total.max_score:
        notes.append(_("The sum, {sum}, is cut to the maximum.").format(sum=number(total.earned)))
    return notes
