"""Marks, comments and overrides. Each has a version, so that two editors cannot overwrite each other unawares."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from sqlalchemy import Connection, select

from grader.errors import UsageError
from grader.i18n import _
from grader.model.sums import BY_CAUSE, BY_FIX, StaffMark, number
from grader.records.facts import Holder, Revision, StoredMark
from grader.records.history import record
from grader.records.tables import attempts, mark_exceptions, marks

Place = tuple[str, str, str, int | None]
"""A mark's place is whom it is for, its item, its file and its line."""


class Conflict(UsageError):
    """Someone else got there first. `current` is their mark, or None if they removed it."""

    def __init__(self, current: StoredMark | None) -> None:
        self.current = current
        super().__init__(self.naming({}))

    def naming(self, staff: Mapping[str, str]) -> str:
        """Returns the message with the marker's name, if `staff` has their id."""
        if not self.current:
            return _("This mark was removed.")
        message = _("{who} changed this mark first. It is now: {mark}")
        return message.format(who=staff.get(self.current.by, self.current.by), mark=_described(self.current))


def marks_for(db: Connection, student: str | None) -> list[StoredMark]:
    """Returns a student's own marks and those for groups. Without a student, it returns all marks."""
    target = marks.c.target
    mine = (target == student) | target.startswith(BY_CAUSE) | target.startswith(BY_FIX)
    return all_marks(db, mine) if student else all_marks(db)


def all_marks(db: Connection, *conditions: Any, **wanted: Any) -> list[StoredMark]:
    """Returns the marks that match, as in `all_marks(db, assignment="maze", target="s17")`."""
    excepted = defaultdict(set)
    for id_, student in db.execute(select(mark_exceptions)):
        excepted[id_].add(student)
    return [
        StoredMark(
            row.id,
            row.version,
            row.assignment,
            StaffMark(
                row.target, row.item, row.points, row.comment, row.line, file=row.file or "", level=row.level or ""
            ),
            row.out_of,
            row.seen,
            row.author,
            frozenset(excepted.get(row.id, ())),
            row.work,
            msgspec.json.decode(row.holders, type=tuple[Holder, ...]),
        )
        for row in db.execute(select(marks).where(*conditions).filter_by(**wanted).order_by(marks.c.id))
    ]


def add(
    db: Connection, assignment: str, mark: StaffMark, *, by: str, out_of: float | None = None, work: str = ""
) -> StoredMark:
    """Stores a new mark.

    With `out_of`, it is an override. An item or an override that is already given is a Conflict.
    """
    _require_free_place(db, assignment, mark, out_of, None)
    return write(db, assignment, None, mark, out_of, by, work)


def change(
    db: Connection, id_: int, version: int, mark: StaffMark, *, by: str, out_of: float | None = None, work: str = ""
) -> StoredMark:
    """Saving a mark, even as it was, also confirms it for the student's newest work."""
    current = _current(db, id_, version)
    _require_free_place(db, current.assignment, mark, out_of, current)
    return write(db, current.assignment, current, mark, out_of, by, work)


def remove(db: Connection, id_: int, version: int, *, by: str) -> None:
    current = _current(db, id_, version)
    db.execute(marks.delete().filter_by(id=id_))
    db.execute(mark_exceptions.delete().filter_by(mark=id_))
    record(
        db,
        by,
        _kind(current),
        current.assignment,
        current.mark.target,
        _described(current),
        revision=Revision(current.mark, None),
    )


def set_excepted(db: Connection, stored: StoredMark, student: str, excepted: bool, *, by: str) -> None:
    """Leaves one student out of a group's mark, or takes them in again."""
    if excepted != (student in stored.excepted):
        row = {"mark": stored.id, "student": student}
        db.execute(mark_exceptions.insert().values(row) if excepted else mark_exceptions.delete().filter_by(**row))
        described = f"{stored.mark.target} | {_described(stored)}"
        record(db, by, "exception", stored.assignment, student, *(("", described) if excepted else (described, "")))


def add_holders(db: Connection, stored: StoredMark, holders: Iterable[Holder]) -> None:
    every = {(holder.attempt, holder.public_only): holder for holder in (*stored.holders, *holders)}
    db.execute(marks.update().filter_by(id=stored.id).values(holders=msgspec.json.encode([*every.values()]).decode()))


def follow_rubric(db: Connection, stored: StoredMark, mark: StaffMark, by: str = "grade") -> None:
    """Takes up an edit of the rubric. Nobody has read the work again, so the mark keeps its author and its age."""
    write(db, stored.assignment, stored, mark, None, by, stored.work)
    db.execute(marks.update().filter_by(id=stored.id).values(seen=stored.seen, author=stored.by))


def pin_to_first_work(db: Connection, assignment: str, after: int) -> None:
    """Marks that came with a student's first download are about that work. They are those with an id past `after`."""
    had_work = select(attempts.c.id).where(
        attempts.c.assignment == assignment, attempts.c.student == marks.c.target, attempts.c.id <= marks.c.seen
    )
    unpinned = marks.update().filter_by(assignment=assignment).where(marks.c.id > after, ~had_work.exists())
    db.execute(unpinned.values(seen=newest(db, assignment)))


def newest(db: Connection, assignment: str) -> int:
    """Returns the id of the newest attempt of anyone."""
    query = select(attempts.c.id).filter_by(assignment=assignment).order_by(attempts.c.id.desc()).limit(1)
    return db.scalar(query) or 0


def _require_free_place(
    db: Connection, assignment: str, mark: StaffMark, out_of: float | None, old: StoredMark | None
) -> None:
    """A place holds one item or one override, but any number of plain comments."""
    if mark.item or out_of:
        for other in at_place(db, assignment, place_of(mark), bool(out_of)):
            if other != old:
                raise Conflict(other)


def _current(db: Connection, id_: int, version: int) -> StoredMark:
    current = next(iter(all_marks(db, id=id_)), None)
    if not current or current.version != version:
        raise Conflict(current)
    return current


def write(
    db: Connection,
    assignment: str,
    old: StoredMark | None,
    mark: StaffMark,
    out_of: float | None,
    by: str,
    work: str = "",
) -> StoredMark:
    """Writes a mark without checking its version."""
    seen = newest(db, assignment)  # of anyone, since a teammate's attempt is the student's too
    version = old.version + 1 if old else 1
    row = {name: getattr(mark, name) for name in ("target", "item", "points", "comment", "line", "file", "level")}
    row |= {"assignment": assignment, "out_of": out_of, "seen": seen, "version": version, "author": by, "work": work}
    if old and old.mark.target != mark.target:
        row["holders"] = "[]"
    query = marks.update().filter_by(id=old.id) if old else marks.insert()
    id_ = db.execute(query.values(row).returning(marks.c.id)).scalar_one()
    new = StoredMark(id_, version, assignment, mark, out_of, seen, by, work=work)
    if old and old.excepted and not new.for_group:
        db.execute(mark_exceptions.delete().filter_by(mark=id_))
    before, revision = _described(old) if old else "", Revision(old.mark if old else None, mark)
    record(db, by, _kind(new), assignment, mark.target, before, _described(new), revision=revision)
    return new


def at_place(db: Connection, assignment: str, place: Place, override: bool) -> list[StoredMark]:
    given = all_marks(db, assignment=assignment, target=place[0])
    return [stored for stored in given if place_of(stored.mark) == place and bool(stored.out_of) == override]


def place_of(mark: StaffMark) -> Place:
    return mark.target, mark.item.casefold(), mark.file, mark.line


def _kind(stored: StoredMark) -> str:
    return "override" if stored.out_of else "mark"


def _described(stored: StoredMark) -> str:
    mark = stored.mark
    points = f"{number(mark.points)} / {number(stored.out_of)}" if stored.out_of else number(mark.points)
    line = f"line {mark.line}" if mark.line else ""
    return " | ".join(filter(None, (mark.item, mark.file, line, points, mark.level, mark.comment)))
