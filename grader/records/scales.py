"""What each assignment was worth when it was last opened."""

import msgspec
from sqlalchemy import Connection, select

from grader.records import tables
from grader.records.facts import Scale


def all_scales(db: Connection) -> dict[str, Scale]:
    return {row.assignment: msgspec.json.decode(row.scale, type=Scale) for row in db.execute(select(tables.scales))}


def save(db: Connection, assignment: str, scale: Scale) -> None:
    db.execute(tables.scales.delete().filter_by(assignment=assignment))
    db.execute(tables.scales.insert(), {"assignment": assignment, "scale": msgspec.json.encode(scale)})
