"""Repeats a site's background jobs, each in a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from grader.errors import GraderError
from grader.i18n import speaking

log = logging.getLogger("grade.serve")
STOP_SECONDS = 5


class Background:
    def __init__(self, language: str) -> None:
        self._language = language
        self._jobs: list[tuple[Callable[[], object], float, threading.Event]] = []
        self._stopping = threading.Event()
        self.at_exit = ExitStack()
        """This is closed once the jobs have stopped."""

    def add(self, work: Callable[[], object], seconds: float) -> Callable[[], None]:
        """Gives `work` a thread that runs it at the start and then this often. Calling the result runs it sooner."""
        wake = threading.Event()
        self._jobs.append((work, seconds, wake))
        return wake.set

    @contextmanager
    def running(self) -> Iterator[None]:
        threads = [threading.Thread(target=self._repeat, args=job, daemon=True) for job in self._jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for _work, _seconds, wake in self._jobs:
                wake.set()
            for thread in threads:
                thread.join(STOP_SECONDS)
            self.at_exit.close()

    def _repeat(self, work: Callable[[], object], seconds: float, wake: threading.Event) -> None:
        with speaking(self._language):
            while not self._stopping.is_set():
                try:
                    work()
                except GraderError as error:
                    log.error("%s", error)
                except Exception:
                    log.exception("Background work failed. It will be tried again.")
                wake.wait(seconds)
                wake.clear()
