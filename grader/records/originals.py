"""Notebooks as they were handed in. An attempt's submission has only their code."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from grader.records.tables import originals


class OriginalUpload(NamedTuple):
    """A notebook, or a zip that holds one."""

    name: str
    data: bytes


def save(db: Connection, attempt: int, original: OriginalUpload) -> None:
    db.execute(originals.insert(), {"attempt": attempt, **original._asdict()})


def of(db: Connection, attempt: int) -> OriginalUpload | None:
    row = db.execute(select(originals).filter_by(attempt=attempt)).first()
    return OriginalUpload(row.name, row.data) if row else None
