"""What people are typing. A draft is personal, and is no hand-in."""

import threading
from collections.abc import Collection, Mapping
from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, select

from grader.intake import times
from grader.records.database import Store
from grader.records.tables import attachments, drafts

Texts = dict[str, str]
"""Files by path, or the fields of a form by name."""

# These run for every save, and building a statement takes longer than running it.
OWN = (drafts.c.person == bindparam("who"), drafts.c.topic == bindparam("what"))
SELECT = select(drafts).where(*OWN)
UPDATE = drafts.update().where(*OWN, drafts.c.version == bindparam("base"))


class SavedDraft(Struct, frozen=True):
    version: str
    """The browser that saved it chose this name."""
    saved: datetime
    texts: Texts


class Save(Struct, eq=False):
    person: str
    topic: str
    texts: Texts
    version: str
    base: str
    """The version that it replaces."""
    is_done: bool = False
    rival: SavedDraft | None = None
    """What was there instead of the base, and stays."""


class Saver:
    """Commits in one transaction all the saves that came while the last was written, so a slow disk builds no queue."""

    def __init__(self, store: Store) -> None:
        self._store, self._turn = store, threading.Lock()
        self._waiting: list[Save] = []

    def commit(self, own: Save) -> None:
        self._waiting.append(own)
        with self._turn:
            try:
                if not own.is_done:
                    saves = [save for save in self._waiting[:] if not save.is_done]
                    with self._store.writing() as db:
                        for save in saves:
                            save.rival = _write(db, save)
                    for save in saves:
                        save.is_done = True
            finally:
                self._waiting.remove(own)


def get(db: Connection, person: str, topic: str) -> SavedDraft | None:
    row = db.execute(SELECT, {"who": person, "what": topic}).first()
    if not row:
        return None
    return SavedDraft(row.version, datetime.fromisoformat(row.saved), msgspec.json.decode(row.texts, type=Texts))


def _write(db: Connection, save: Save) -> SavedDraft | None:
    """Stores a draft.

    If another version than the base is there, with other texts, nothing changes and that one is returned.
    """
    person, topic = save.person, save.topic
    row = {"version": save.version, "saved": times.now().isoformat(), "texts": msgspec.json.encode(save.texts)}
    if not db.execute(UPDATE, row | {"who": person, "what": topic, "base": save.base}).rowcount:
        if (stored := get(db, person, topic)) and stored.texts != save.texts:
            return stored
        remove(db, person, topic)
        db.execute(drafts.insert(), row | {"person": person, "topic": topic})
    if not save.texts:
        remove(db, person, topic)
    return None


def remove(db: Connection, person: str, topic: str) -> None:
    db.execute(drafts.delete().filter_by(person=person, topic=topic))


def count_others(db: Connection, person: str, topic: str) -> int:
    return db.scalar(select(func.count()).where(drafts.c.person == person, drafts.c.topic != topic)) or 0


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
