"""Extensions and releases that are kept in the store. They add to those in the course's files."""

from datetime import datetime

from sqlalchemy import Connection, select

from grader.records import tables
from grader.records.facts import Extension
from grader.records.history import record


def extensions(db: Connection) -> list[Extension]:
    return [
        Extension(assignment=assignment, student=student, section=section, due=due and datetime.fromisoformat(due))
        for assignment, student, section, due in db.execute(select(tables.extensions))
    ]


def extend(db: Connection, extension: Extension, *, by: str) -> None:
    """Replaces any stored extension for the same student or section."""
    before, due = _delete(db, extension), extension.due and extension.due.isoformat()
    db.execute(tables.extensions.insert(), _whose(extension) | {"due": due})
    record(db, by, "extension", extension.assignment, extension.student or extension.section, before, due or "excused")


def revoke(db: Connection, extension: Extension, *, by: str) -> None:
    if before := _delete(db, extension):
        record(db, by, "extension", extension.assignment, extension.student or extension.section, before)


def released(db: Connection) -> set[str]:
    return set(db.scalars(select(tables.releases.c.assignment)))


def release(db: Connection, assignment: str, *, by: str, shown: bool = True) -> None:
    """Releases an assignment's results. `shown=False` takes a release back."""
    if shown == (assignment in released(db)):
        return
    table = tables.releases
    db.execute(
        table.insert().values(assignment=assignment) if shown else table.delete().filter_by(assignment=assignment)
    )
    record(db, by, "release", assignment, after="released" if shown else "withheld")


def _whose(extension: Extension) -> dict[str, str | None]:
    return {"assignment": extension.assignment, "student": extension.student, "section": extension.section}


def _delete(db: Connection, extension: Extension) -> str:
    """Returns what it was, for the history."""
    row = db.execute(select(tables.extensions).filter_by(**_whose(extension))).first()
    db.execute(tables.extensions.delete().filter_by(**_whose(extension)))
    return (row.due or "excused") if row else ""
