"""Runs changed copies of a submission, called variants, in one sandbox process that stays alive between them."""

from collections.abc import Sequence
from contextlib import nullcontext

from grader.model.calls import Budget, Call
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.schema import Assignment
from grader.plugins.language import Language


class Variants:
    """Serves one submission. Use it as a context manager.

    Variants share a process, so one can leave things behind for the next. Once a hidden case, or text of the
    reference or of a classmate, has been in it, nothing that it returns may be shown to a student.
    """

    def __init__(self, language: Language, submission: Submission, assignment: Assignment) -> None:
        self.language, self._assignment = language, assignment
        self.original = self._loaded = submission
        self._session = language.session(submission, assignment)
        self.starts = 0
        """How many runs needed a new process, as each does if the code imports a module that may keep state."""
        self.cpu_seconds = 0.0
        """Of the last run, with its loading."""

    def __enter__(self) -> "Variants":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the process. A later run starts a new one."""
        self._session.close()

    def prepare(self, variants: Sequence[Submission], call: Call) -> None:
        self.language.prepare(self._session, variants, call, self._assignment)

    def run(
        self, variant: Submission, call: Call, budget: Budget, *, traced: bool = False, seconds: float | None = None
    ) -> Run:
        """Runs a call on a variant. One that does not compile gives a stop. `seconds` shortens the time limit."""
        session, before = self._session, self._session.cpu_seconds
        if variant != self._loaded:
            self._loaded = variant
            self._session = self.language.reload(self._session, variant, self._assignment)
        self.starts += not self._session.has_process
        with self._session.hurried(seconds) if seconds else nullcontext():
            run = self._session.run(call, budget, traced=traced)
        self.cpu_seconds = self._session.cpu_seconds - before * (session is self._session)
        return run
