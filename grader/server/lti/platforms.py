"""The registered platforms, and the addresses at which each may be reached."""

import hashlib
import json
import re
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, select

from grader.records.history import record
from grader.records.tables import (
    lti_accounts,
    lti_assigned,
    lti_contexts,
    lti_learners,
    lti_links,
    lti_platforms,
    lti_scores,
    lti_teachers,
)

LOOPBACK = ("localhost", "127.0.0.1")
# The pattern is strict, so that no two parsers disagree about the host, and an origin is safe in a header.
URL = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?([/?#][^\s\\]*)?", re.IGNORECASE | re.ASCII)


class Platform(Struct, frozen=True, kw_only=True):
    issuer: str
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    audience: str = ""
    """A request for a token names this audience, if it is not `token_url`."""
    deployments: str = ""
    """The deployments have spaces between them. If there are none, any is allowed."""
    addresses: str = ""
    """These further origins have spaces between them. A hosted LMS serves each school from a domain of its own."""

    @property
    def id(self) -> str:
        return id_of(self.issuer, self.client_id)

    @property
    def origins(self) -> list[str]:
        urls = (self.login_url, self.token_url, self.keys_url, *self.addresses.split())
        return sorted(set(map(origin, urls)) - {""})


def id_of(*parts: str) -> str:
    """Returns a short id for something that a platform names with several long texts."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def origin(url: str) -> str:
    """Returns the URL's origin, or an empty string unless the URL is HTTPS, or HTTP on this machine."""
    if not URL.fullmatch(url):
        return ""
    parts = urlsplit(url.lower())
    if parts.scheme == "https":
        return f"https://{parts.netloc.removesuffix(':443')}"
    return f"http://{parts.netloc.removesuffix(':80')}" if parts.hostname in LOOPBACK else ""


def registered(db: Connection) -> dict[str, Platform]:
    rows = db.execute(select(lti_platforms).order_by(lti_platforms.c.issuer, lti_platforms.c.client_id)).mappings()
    return {row["id"]: Platform(**{name: row[name] for name in Platform.__struct_fields__}) for row in rows}


def register(db: Connection, platform: Platform, *, by: str) -> None:
    """Replaces one with the same issuer and client id, which keeps its courses and people."""
    db.execute(lti_platforms.delete().filter_by(id=platform.id))
    db.execute(lti_platforms.insert(), {"id": platform.id, **asdict(platform)})
    record(db, by, "lms", "", after=" ".join([platform.issuer, platform.client_id, *platform.origins]))


def remove(db: Connection, platform: Platform, *, by: str) -> None:
    contexts = select(lti_contexts.c.id).filter_by(platform=platform.id)
    links = select(lti_links.c.id).where(lti_links.c.context.in_(contexts))
    for table in lti_scores, lti_assigned:
        db.execute(table.delete().where(table.c.link.in_(links)))
    for table in lti_links, lti_learners, lti_teachers:
        db.execute(table.delete().where(table.c.context.in_(contexts)))
    for table in lti_contexts, lti_accounts:
        db.execute(table.delete().filter_by(platform=platform.id))
    db.execute(lti_platforms.delete().filter_by(id=platform.id))
    record(db, by, "lms", "", before=f"{platform.issuer} {platform.client_id}")
