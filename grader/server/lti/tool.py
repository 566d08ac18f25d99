"""This site as an LTI tool: its addresses, its key, and what its pages and its threads share."""

import json
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Final

from flask import current_app
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration

from grader.records import tokens
from grader.server.lti.client import Client, Connector, answering
from grader.server.lti.platforms import Platform
from grader.server.site import Site

SCORE_SCOPE: Final = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
LOGIN_SECONDS = 300
MAX_LOGINS = 50_000


class Nonces:
    """The nonces of logins, each of which works once.

    Anyone can start a login, so they stay in memory, where they cannot fill the store.
    """

    def __init__(self) -> None:
        self._issued: OrderedDict[str, float] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, nonce: str) -> None:
        with self._lock:
            self._issued[nonce] = time.monotonic()
            if len(self._issued) > MAX_LOGINS:
                self._issued.popitem(last=False)

    def use(self, nonce: str) -> bool:
        with self._lock:
            issued = self._issued.pop(nonce, None)
        return issued is not None and time.monotonic() - issued < LOGIN_SECONDS


class Tool:
    def __init__(self, site: Site) -> None:
        self.site, self.nonces = site, Nonces()
        self._unchecked: set[str | None] = set()
        self._lock = threading.Lock()

    def recheck(self, student: str | None = None) -> None:
        """Asks for this student's scores, or everyone's, to be compared with what the platforms were sent."""
        with self._lock:
            self._unchecked.add(student)

    def take_unchecked(self) -> set[str | None]:
        with self._lock:
            taken, self._unchecked = self._unchecked, set()
        return taken

    def url(self, name: str) -> str:
        """Returns the address of `login`, `launch`, `keys` or `register`."""
        return f"{self.site.url}/lti/{name}"

    @cached_property
    def key_pair(self) -> list[str]:
        """Returns the private key and the public key.

        They are made on first use: do not ask while writing to the store.
        """
        with self.site.store.writing() as db:
            return list(json.loads(tokens.secret(db, "lti", lambda: json.dumps(generate_key_pair(2048)))))

    def registration(self, platform: Platform) -> Registration:
        private, public = self.key_pair
        return (
            Registration()
            .set_issuer(platform.issuer)
            .set_client_id(platform.client_id)
            .set_auth_login_url(platform.login_url)
            .set_auth_token_url(platform.token_url)
            .set_auth_audience(platform.audience)
            .set_key_set_url(platform.keys_url)
            .set_tool_private_key(private)
            .set_tool_public_key(public)
        )

    @contextmanager
    def connector(self, platform: Platform) -> Iterator[Connector]:
        """Opens a connection to a platform. Whatever goes wrong inside is a Failure."""
        registration = self.registration(platform)
        with Client(platform.origins) as client, answering():
            yield Connector(registration, client)


def tool() -> Tool:
    found: Tool = current_app.extensions["lti"]
    return found
