"""The students of every roster so far, so that someone who leaves keeps their name and records."""

import msgspec
from sqlalchemy import Connection, select

from grader.intake.people import Person
from grader.records import tables


def people(db: Connection) -> dict[str, Person]:
    """Returns everyone who has ever been in the roster."""
    rows = db.execute(select(tables.students).order_by(tables.students.c.id))
    return {row.id: msgspec.json.decode(row.person, type=Person) for row in rows}


def remember(db: Connection, roster: dict[str, Person]) -> None:
    rows = [{"id": id_, "person": msgspec.json.encode(person)} for id_, person in (people(db) | roster).items()]
    db.execute(tables.students.delete())
    db.execute(tables.students.insert(), rows)
