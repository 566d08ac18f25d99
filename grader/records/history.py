"""Who changed what, and when. Rows are only ever added."""

from datetime import datetime, tzinfo

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from grader.intake import times
from grader.records.facts import HistoryEntry, Revision
from grader.records.tables import history


def record(
    db: Connection,
    by: str,
    action: str,
    assignment: str,
    student: str = "",
    before: str = "",
    after: str = "",
    *,
    revision: Revision | None = None,
    at: str = "",
) -> None:
    row: dict[str, object] = {"author": by, "action": action, "assignment": assignment, "student": student}
    row |= {"at": at or times.now().isoformat(), "before": before, "after": after}
    db.execute(history.insert(), row | {"revision": revision and msgspec.json.encode(revision)})


def changes(
    db: Connection, assignment: str | None = None, student: str | None = None, *, actions: tuple[str, ...] = ()
) -> list[HistoryEntry]:
    """Returns the changes, the oldest first."""
    wanted = {name: value for name, value in (("assignment", assignment), ("student", student)) if value}
    query = select(history).filter_by(**wanted).order_by(history.c.id)
    return [
        HistoryEntry(
            datetime.fromisoformat(row.at), row.author, row.action, row.assignment, row.student, row.before, row.after
        )
        for row in db.execute(query.where(history.c.action.in_(actions)) if actions else query)
    ]


def revisions(db: Connection) -> list[tuple[datetime, str, Revision]]:
    """Returns each change of a `mark` or an `override`, with its time, the oldest first."""
    rows = db.execute(select(history).where(history.c.revision.is_not(None)).order_by(history.c.id))
    return [
        (datetime.fromisoformat(row.at), row.action, msgspec.json.decode(row.revision, type=Revision)) for row in rows
    ]


def in_zone(change: HistoryEntry, zone: tzinfo) -> HistoryEntry:
    """Returns a change with its due times in the course's zone.

    An extension's due times are stored with any offset, and a page gives times in one zone.
    """
    if change.action != "extension":
        return change

    def shown(due: str) -> str:
        return due if due in ("", "excused") else times.shown(datetime.fromisoformat(due), zone)

    return replace(change, before=shown(change.before), after=shown(change.after))
