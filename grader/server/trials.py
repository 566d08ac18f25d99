"""An edited assignment is tried in another process first, since a plugin that hangs in a thread cannot be stopped."""

import multiprocessing
import signal
import time
from collections.abc import Iterable
from multiprocessing.connection import Connection
from pathlib import Path

from grader.assignment.exercise import Exercise
from grader.errors import GraderError, UsageError
from grader.i18n import _, current_language, speaking
from grader.records.mark_schemes import mark_scheme_of
from grader.server.watching import WatchedFiles

WAIT_SECONDS = 20
"""After this time, other edits are loaded while the trial goes on."""
RETRY_SECONDS = 15
"""The mistake may be in a file that the assignment has only just named, and that nothing watches yet."""


class LoadingTrial:
    def __init__(self, file: Path, watched: Iterable[Path]) -> None:
        self._file, self._files, self._started = file, WatchedFiles([file, *watched]), time.monotonic()
        self._problem: str | None = None
        context = multiprocessing.get_context("spawn")
        self._answer, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_try, args=(file, current_language(), sender), daemon=True)
        with sender:
            self._process.start()

    def outdated(self) -> bool:
        return self._files.changed() or (bool(self._problem) and time.monotonic() - self._started > RETRY_SECONDS)

    def require_passed(self) -> None:
        if self._problem is None:
            if not self._answer.poll(max(self._started + WAIT_SECONDS - time.monotonic(), 0)):
                message = _("{file} is still grading its reference. A plugin may be stuck.")
                raise UsageError(message.format(file=self._file))
            try:
                self._problem = self._answer.recv()
            except EOFError:
                self._problem = _("The grader crashed on the reference of {file}.").format(file=self._file)
        if self._problem:
            raise UsageError(self._problem)

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._answer.close()


def _try(file: Path, language: str, answer: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops this
    with speaking(language):
        try:
            mark_scheme_of(Exercise(file), require_sandbox=True)
            answer.send("")
        except GraderError as error:
            answer.send(str(error))
