"""Tokens that sign a person in, and the server's own keys. A token is random, so a plain hash protects it."""

import hashlib
import secrets
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import Connection, select

from grader.intake import times
from grader.records import tables
from grader.records.history import record
from grader.records.tables import tokens

LINK, BROWSER = "link", "browser"
"""A link works until it is withdrawn. Opening it gives that browser a token of its own, which expires."""
BROWSER_LIFETIME = timedelta(days=30)


def invite(db: Connection, person: str, *, by: str) -> str:
    record(db, by, "invitation", "", person, after="issued")
    return _issue(db, person, LINK)


def for_browser(db: Connection, person: str) -> str:
    db.execute(tokens.delete().filter_by(person=person, kind=BROWSER).where(tokens.c.issued < _oldest_valid()))
    return _issue(db, person, BROWSER)


def owner(db: Connection, token: str, kind: str) -> str | None:
    query = select(tokens.c.person).filter_by(digest=_hashed(token), kind=kind)
    return db.scalars(query.where(tokens.c.issued >= _oldest_valid()) if kind == BROWSER else query).first()


def forget(db: Connection, token: str) -> None:
    db.execute(tokens.delete().filter_by(digest=_hashed(token)))


def withdraw(db: Connection, person: str, *, by: str) -> int:
    """Ends all their links and signs out all their browsers. Returns how many tokens that was."""
    count = db.execute(tokens.delete().filter_by(person=person)).rowcount
    if count:
        record(db, by, "invitation", "", person, after="withdrawn")
    return count


def secret(db: Connection, name: str, make: Callable[[], str] = secrets.token_urlsafe) -> str:
    """Returns one of the server's keys. It is made on first use, so `db` must be open for writing."""
    value = db.scalars(select(tables.secrets.c.value).filter_by(name=name)).first()
    if value is None:
        value = make()
        db.execute(tables.secrets.insert(), {"name": name, "value": value})
    return str(value)


def _issue(db: Connection, person: str, kind: str) -> str:
    # The first letter keeps a spreadsheet from reading it as a number, and a command from reading it as a flag.
    token = "g" + secrets.token_hex(20)
    row = {"digest": _hashed(token), "person": person, "kind": kind, "issued": times.now().isoformat()}
    db.execute(tokens.insert(), row)
    return token


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _oldest_valid() -> str:
    return (times.now() - BROWSER_LIFETIME).isoformat()
