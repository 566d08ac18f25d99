"""Runs a course's site on a port, with its background work."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from waitress.server import create_server

from grader.course.term import Term
from grader.errors import UsageError
from grader.i18n import _
from grader.server.app import create_app
from grader.server.checks import WAITERS
from grader.server.limits import UPLOAD_BYTES
from grader.server.site import Site

THREADS = WAITERS + 8
CONNECTIONS = 900
OTHER_FILES = 124
"""This many file descriptors are kept for the store and the workers."""
BUFFERED_BYTES = 2 * UPLOAD_BYTES
"""A body that is too large is still read up to this size, so that the browser waits to hear why it is refused."""


@contextmanager
def serving(
    term: Term, host: str, port: int, workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Site, Any]]:
    """Gives the site and the web server, which answers once its `run` is called. Port 0 takes any free one."""
    with _listening(host, port) as listener:
        site = Site(term, term.course.settings.url or f"http://{_in_url(host)}:{listener.getsockname()[1]}")
        address = urlsplit(site.url)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request waits for a thread
        server = create_server(
            create_app(site, workers, scheduler),
            sockets=[listener],
            threads=THREADS,
            connection_limit=max(THREADS, min(CONNECTIONS, os.sysconf("SC_OPEN_MAX") - OTHER_FILES)),
            channel_timeout=30,
            asyncore_use_poll=True,
            max_request_body_size=BUFFERED_BYTES,
            url_scheme=address.scheme,
            url_prefix=address.path,
            ident="grade",
        )
        with site.background.running():
            yield site, server


def _in_url(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return "127.0.0.1"
    return f"[{host}]" if ":" in host else host


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        message = _("Cannot listen on {host}, port {port}: {reason}. Choose another with --port.")
        raise UsageError(message.format(host=host, port=port, reason=getattr(error, "strerror", error))) from None
