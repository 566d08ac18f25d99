"""Brings the edits of a marks.csv or an overrides.csv into the store."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from itertools import zip_longest

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from grader.model.sums import StaffMark
from grader.records import marks
from grader.records.facts import StoredMark
from grader.records.tables import sheets


def take(
    db: Connection,
    assignment: str,
    path: str,
    rows: list[StaffMark],
    *,
    by: str,
    out_of: float | None = None,
    reserved: Collection[str] = (),
    work: Mapping[str, str] = {},
) -> list[StoredMark]:
    """Applies what was edited since the sheet was last read, and nothing else. With `out_of`, rows are overrides.

    So another section's sheet, or a mark given elsewhere, is left alone. Returns such marks that an edit replaced.
    A student's rows for a `reserved` item are all of its points, so they replace those given elsewhere on any line.
    `work` has the digest of the files that the sheet's folder shows for each student.
    """
    old_rows, old_out_of = last_read(db, assignment, path) or ([], out_of)
    before, after, replaced = _by_place(old_rows), _by_place(rows), []
    outgoing: dict[tuple[str, str], list[StoredMark]] = defaultdict(list)
    incoming: dict[tuple[str, str], list[StaffMark]] = defaultdict(list)
    for place in [
        place for place in after | before if _as_typed(before[place]) != _as_typed(after[place]) or old_out_of != out_of
    ]:
        was, wanted = set(map(_content, before[place])), set(map(_content, after[place]))
        stored = marks.at_place(db, assignment, place, bool(out_of))
        # A row replaces another editor's item or override, but not a comment by itself. A deleted row replaces nothing.
        theirs = [other for other in stored if _content(other.mark) not in was | wanted]
        if wanted and (out_of or after[place][0].item):
            replaced += theirs
        else:
            stored = [other for other in stored if other not in theirs]
        current = [other for other in stored if _content(other.mark) in wanted and other.out_of == out_of]
        fresh = [mark for mark in after[place] if _content(mark) not in {_content(other.mark) for other in current}]
        # A row that moved to another line is still the same mark.
        outgoing[place[:2]] += [other for other in stored if other not in current]
        incoming[place[:2]] += fresh
    for target, name in [item for item, fresh in incoming.items() if any(mark.points is not None for mark in fresh)]:
        for other in marks.all_marks(db, assignment=assignment, target=target) if name in reserved else ():
            place = marks.place_of(other.mark)
            if place[1] == name and other.mark.points is not None and not (before[place] or after[place]):
                replaced.append(other)
                outgoing[target, name].append(other)
    for old, new in _paired(outgoing, incoming):
        if old and new and old.mark.item.casefold() != new.item.casefold():
            marks.follow_rubric(db, old, new, by)
        elif new:
            marks.write(db, assignment, old, new, out_of, by, work.get(new.target, ""))
        elif old:
            marks.remove(db, old.id, old.version, by=by)
    remember(db, assignment, path, rows, out_of)
    return replaced


def last_read(db: Connection, assignment: str, path: str) -> tuple[list[StaffMark], float | None] | None:
    """Returns the sheet's rows, and for overrides the maximum."""
    read = db.scalar(select(sheets.c.marks).filter_by(assignment=assignment, path=path))
    return msgspec.json.decode(read, type=tuple[list[StaffMark], float | None]) if read else None


def restate(db: Connection, change: Callable[[StaffMark], StaffMark], **wanted: str) -> None:
    """Changes the rows that sheets had when they were last read, so that the same change in a file is no edit."""
    for assignment, path in db.execute(select(sheets.c.assignment, sheets.c.path).filter_by(**wanted)).all():
        rows, out_of = last_read(db, assignment, path) or ([], None)
        remember(db, assignment, path, list(map(change, rows)), out_of)


def remember(db: Connection, assignment: str, path: str, rows: list[StaffMark], out_of: float | None) -> None:
    forget(db, path)
    db.execute(sheets.insert(), {"assignment": assignment, "path": path, "marks": msgspec.json.encode((rows, out_of))})


def assignment_of(db: Connection, path: str) -> str | None:
    """Returns the assignment for which this sheet was last read."""
    return db.scalars(select(sheets.c.assignment).filter_by(path=path)).first()


def forget(db: Connection, path: str) -> None:
    """Forgets what a sheet held. Its marks stay."""
    db.execute(sheets.delete().filter_by(path=path))


def _paired(
    outgoing: dict[tuple[str, str], list[StoredMark]], incoming: dict[tuple[str, str], list[StaffMark]]
) -> list[tuple[StoredMark | None, StaffMark | None]]:
    """Pairs each mark with the row that takes its place: one for its item, or else the same under another item."""

    def without_item(mark: StaffMark) -> tuple[object, ...]:
        return mark.target, mark.file, mark.line, *_content(mark)[1:]

    pairs = [pair for item in incoming for pair in zip_longest(outgoing[item], incoming[item])]
    gone = defaultdict(list)
    for old in (old for old, new in pairs if not new):
        gone[without_item(old.mark)].append(old)
    kept = [(old or (gone[without_item(new)] or [None]).pop(), new) for old, new in pairs if new]
    return [*kept, *((old, None) for alike in gone.values() for old in alike)]


def _by_place(rows: list[StaffMark]) -> defaultdict[marks.Place, list[StaffMark]]:
    found = defaultdict(list)
    for mark in rows:
        found[marks.place_of(mark)].append(mark)
    return found


def _as_typed(rows: list[StaffMark]) -> list[StaffMark]:
    """The rows less the points of their levels.

    A level's points come from the assignment, so a change of them is no edit of the row.
    """
    return [replace(row, points=None) if row.level else row for row in rows]


def _content(mark: StaffMark) -> tuple[str, str | float | None, str]:
    """Returns the parts of a mark that survive being saved by a spreadsheet."""
    return mark.item, mark.level or mark.points, " ".join(mark.comment.split())
