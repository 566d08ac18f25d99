"""What people are typing. A draft is personal, and is no hand-in."""

from collections.abc import Collection, Mapping
from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, select

from grader.intake import times
from grader.records.tables import attachments, drafts

Texts = dict[str, str]
"""Files by path, or the fields of a form by name."""

# These run for every save, and building a statement takes longer than running it.
OWN = (drafts.c.person == bindparam("who"), drafts.c.topic == bindparam("what"))
SELECT = select(drafts).where(*OWN)
UPDATE = drafts.update().where(*OWN, drafts.c.version == bindparam("base"))


class Draft(Struct, frozen=True):
    version: str
    """The browser that saved it chose this name."""
    saved: datetime
    texts: Texts


def get(db: Connection, person: str, topic: str) -> Draft | None:
    row = db.execute(SELECT, {"who": person, "what": topic}).first()
    if not row:
        return None
    return Draft(row.version, datetime.fromisoformat(row.saved), msgspec.json.decode(row.texts, type=Texts))


def save(db: Connection, person: str, topic: str, texts: Texts, *, version: str, base: str) -> Draft | None:
    """Replaces the version `base`. If another with other texts is there, nothing changes, and that one is returned."""
    row = {"version": version, "saved": times.now().isoformat(), "texts": msgspec.json.encode(texts)}
    if not db.execute(UPDATE, row | {"who": person, "what": topic, "base": base}).rowcount:
        if (stored := get(db, person, topic)) and stored.texts != texts:
            return stored
        remove(db, person, topic)
        db.execute(drafts.insert(), row | {"person": person, "topic": topic})
    if not texts:
        remove(db, person, topic)
    return None


def remove(db: Connection, person: str, topic: str) -> None:
    db.execute(drafts.delete().filter_by(person=person, topic=topic))


def count(db: Connection, person: str) -> int:
    return db.scalar(select(func.count()).select_from(drafts).filter_by(person=person)) or 0


def attach(db: Connection, person: str, topic: str, files: Mapping[str, bytes], *, keep: Collection[str]) -> None:
    """Stores files by digest, and removes the earlier ones but those to `keep`."""
    own = {"person": person, "topic": topic}
    stored = set(db.scalars(select(attachments.c.digest).filter_by(**own)))
    db.execute(attachments.delete().filter_by(**own).where(attachments.c.digest.in_(stored - {*files, *keep})))
    for digest in files.keys() - stored:
        db.execute(attachments.insert(), own | {"digest": digest, "data": files[digest]})


def attached(db: Connection, person: str, topic: str, digests: Collection[str]) -> dict[str, bytes]:
    query = select(attachments).filter_by(person=person, topic=topic).where(attachments.c.digest.in_(digests))
    return {row.digest: row.data for row in db.execute(query)}
