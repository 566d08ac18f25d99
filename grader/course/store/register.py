"""What the store remembers of files: the roster, the assignments and the gradebooks."""

import msgspec
from sqlalchemy import Connection, select

from grader.classroom.records import Person
from grader.course.records import Scale
from grader.course.store import tables


def people(db: Connection) -> dict[str, Person]:
    """Returns everyone who has ever been in the roster."""
    rows = db.execute(select(tables.students).order_by(tables.students.c.id))
    return {row.id: msgspec.json.decode(row.person, type=Person) for row in rows}


def remember(db: Connection, roster: dict[str, Person]) -> None:
    rows = [{"id": id_, "person": msgspec.json.encode(person)} for id_, person in (people(db) | roster).items()]
    db.execute(tables.students.delete())
    db.execute(tables.students.insert(), rows)


def checksum(db: Connection, path: str) -> str | None:
    return db.scalars(select(tables.written.c.checksum).filter_by(path=path)).first()


def set_checksum(db: Connection, path: str, checksum: str) -> None:
    db.execute(tables.written.delete().filter_by(path=path))
    db.execute(tables.written.insert(), {"path": path, "checksum": checksum})


def scales(db: Connection) -> dict[str, Scale]:
    return {row.assignment: msgspec.json.decode(row.scale, type=Scale) for row in db.execute(select(tables.scales))}


def set_scale(db: Connection, assignment: str, scale: Scale) -> None:
    db.execute(tables.scales.delete().filter_by(assignment=assignment))
    db.execute(tables.scales.insert(), {"assignment": assignment, "scale": msgspec.json.encode(scale)})
