"""The checksums of the gradebooks that we wrote, which show whether someone has edited one since."""

from sqlalchemy import Connection, select

from grader.records import tables


def get(db: Connection, path: str) -> str | None:
    return db.scalars(select(tables.written.c.checksum).filter_by(path=path)).first()


def save(db: Connection, path: str, checksum: str) -> None:
    db.execute(tables.written.delete().filter_by(path=path))
    db.execute(tables.written.insert(), {"path": path, "checksum": checksum})
