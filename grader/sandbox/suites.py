"""What the test runners of all languages share: a process for each suite, and the silence of hidden tests."""

from typing import Any

from grader.model.runs import Budget, Call, Run, Stop
from grader.model.suites import Suite
from grader.sandbox.session import Session

OVERRUNS = ("loop", "steps", "time", "output")
"""The throttle must know of these, to give a slow test its whole budget and to stop waiting for a hanging file."""


class SuiteSession(Session):
    """A Session that runs tests, and lets only pass or fail of a hidden one out. Subclass it with `def describe`.

    A process gets its suite with its first call. Another suite gets another process.
    """

    _suite: Suite | None = None

    def describe(self, suite: Suite) -> dict[str, Any] | Stop:
        """The suite as the harness takes it, or why the student's file cannot be tested."""
        raise NotImplementedError

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        return self._with_retries(lambda: self._run_test(call, budget, traced))

    def _run_test(self, call: Call, budget: Budget, traced: bool) -> Run:
        suite = call.suite
        assert suite
        if self._suite != suite:
            described = self.describe(suite)
            if isinstance(described, Stop):
                is_own = described.is_load_failure  # of the student's file alone, so it tells of no test
                return _pass_or_fail(Run(described)) if suite.hidden and not is_own else Run(described)
            if self._suite:
                self.close()
        self.start()
        if self._unloadable:  # found out before the process saw any test
            return self._unloadable
        request = {
            "suite": None if self._suite else described,
            "test": call.test,
            "budget": budget,
            "traced": traced and not suite.hidden,
            "stand_in": call.stand_in,
        }
        self._suite = suite
        run = self.ask(request)
        return _pass_or_fail(run) if suite.hidden else run

    def amend(self, changes: dict[str, Any]) -> None:
        if not self._suite:  # the process still waits for its suite
            self.close()
        super().amend(changes)

    def _end(self) -> int:
        self._suite = None
        return super()._end()


def _pass_or_fail(run: Run) -> Run:
    passed = not run.stop and isinstance(run.value, list) and run.value[:1] == ["passed"]
    overrun = Stop(run.stop.reason) if run.stop and run.stop.reason in OVERRUNS else None
    return Run(overrun, ["passed" if passed else "failed"])
