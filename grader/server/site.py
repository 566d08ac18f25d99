"""What the pages and the background work of one running course share."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flask import current_app

from grader.course.term import Term
from grader.errors import GraderError
from grader.i18n import current_language, speaking

log = logging.getLogger("grade.serve")
STOP_SECONDS = 5


class Site:
    def __init__(self, term: Term, url: str) -> None:
        self.term = term
        """Replaced when the course's files change, so do not keep it."""
        self.store, self.language = term.store, current_language()
        self.url = url.rstrip("/")
        """As a browser reaches it."""
        self.on_scores_changed: list[Callable[[str, str | None], None]] = []
        self.staff_links: list[tuple[str, str]] = []
        """More pages for the staff's menu: the endpoint, and a label to translate."""
        self._chores: list[tuple[Callable[[], object], float, threading.Event]] = []
        self._stopping = threading.Event()

    def scores_changed(self, assignment: str, student: str | None = None) -> None:
        """Call it after the commit. Without a student, anyone's score may have changed."""
        for listener in self.on_scores_changed:
            listener(assignment, student)

    def in_background(self, work: Callable[[], object], seconds: float) -> Callable[[], None]:
        """`work` gets a thread, and runs at the start and then this often. The result makes it run sooner."""
        wake = threading.Event()
        self._chores.append((work, seconds, wake))
        return wake.set

    @contextmanager
    def running(self) -> Iterator[None]:
        threads = [threading.Thread(target=self._repeat, args=chore, daemon=True) for chore in self._chores]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for _work, _seconds, wake in self._chores:
                wake.set()
            for thread in threads:
                thread.join(STOP_SECONDS)

    def _repeat(self, work: Callable[[], object], seconds: float, wake: threading.Event) -> None:
        with speaking(self.language):
            while not self._stopping.is_set():
                try:
                    work()
                except GraderError as error:
                    log.error("%s", error)
                except Exception:
                    log.exception("Background work failed. It will be tried again.")
                wake.wait(seconds)
                wake.clear()


def site() -> Site:
    """The one that is serving this request."""
    found: Site = current_app.extensions["site"]
    return found
