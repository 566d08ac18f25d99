"""How much one person may ask for. The counts are by person, since a whole campus may share one address."""

import threading
import time
from collections import defaultdict, deque

from flask import current_app, request
from werkzeug.exceptions import TooManyRequests

from grader.i18n import _
from grader.server.access import STUDENT, Visitor, visitor

UPLOAD_BYTES = 44 << 20
"""A notebook or a zip of the greatest size fits, also in base64."""
WINDOW_SECONDS = 60
REQUESTS, UPLOADS, SAVES = 1200, 60, 120
"""These limits hold in each window. Uploads are all that a student posts but drafts, such as checks and hand-ins."""


class RateLimiter:
    def __init__(self) -> None:
        self._times: dict[tuple[str, str], deque[float]] = defaultdict(deque)
        self._lock = threading.Lock()

    def count(self, person: str, kind: str, most: int) -> None:
        now = time.monotonic()
        with self._lock:
            recent = self._times[person, kind]
            while recent and recent[0] <= now - WINDOW_SECONDS:
                recent.popleft()
            if len(recent) < most:
                recent.append(now)
                return
            seconds = int(recent[0] + WINDOW_SECONDS - now) + 1
        message = _("That is too many requests in one minute. Nothing was saved. Try again in {seconds} seconds.")
        raise TooManyRequests(message.format(seconds=seconds), retry_after=seconds)


def check_rate() -> None:
    if visitor().id:
        count_request(visitor())


def count_request(who: Visitor) -> None:
    rates: RateLimiter = current_app.extensions["rates"]
    if request.endpoint == "drafts.save":
        rates.count(who.id, "saves", SAVES)
    elif request.method == "POST" and who.role == STUDENT and request.endpoint != "api.files":
        rates.count(who.id, "uploads", UPLOADS)
    else:
        rates.count(who.id, "requests", REQUESTS)
