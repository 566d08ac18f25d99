"""Who changed what, and when. Rows are only ever added."""

from datetime import datetime, tzinfo

from msgspec.structs import replace
from sqlalchemy import Connection, select

from grader.intake import times
from grader.records.facts import HistoryEntry
from grader.records.tables import history


def record(
    db: Connection, by: str, action: str, assignment: str, student: str = "", before: str = "", after: str = ""
) -> None:
    row = {"author": by, "action": action, "assignment": assignment, "student": student}
    db.execute(history.insert(), row | {"at": times.now().isoformat(), "before": before, "after": after})


def changes(db: Connection, assignment: str | None = None, student: str | None = None) -> list[HistoryEntry]:
    """Returns the changes, the oldest first."""
    wanted = {name: value for name, value in (("assignment", assignment), ("student", student)) if value}
    return [
        HistoryEntry(
            datetime.fromisoformat(row.at), row.author, row.action, row.assignment, row.student, row.before, row.after
        )
        for row in db.execute(select(history).filter_by(**wanted).order_by(history.c.id))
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
