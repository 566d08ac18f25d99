"""What the test runners of all languages share: one run of the suite, test by test, and the silence of hidden tests.

Each request names a test and its budget, and is answered when the runner has reported that test. A request with a
`plan` starts a run of those tests. The requests after it have none, for as long as they follow that plan.
"""

from collections import deque
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from grader.model.calls import Budget, Call
from grader.model.runs import Run, Stop
from grader.model.suites import Suite
from grader.sandbox.policy import Program
from grader.sandbox.session import Session

LET_OUT = ("loop", "steps", "time", "output", "tampering")
"""The throttle must know of overruns, to give a slow test its whole budget and to stop waiting for a hanging file."""


class SuiteSession(Session):
    """A Session that runs tests, and lets only the points of a hidden one out. Subclass it with `def describe`.

    A process gets its suite with its first call. Another suite gets another process.
    """

    leaves_runs = True
    """Whether the harness can start a new plan in the middle of a run. If not, that takes a new process."""
    _suite: Suite | None = None
    _to_come: deque[str] | None = None
    _hangs = False

    def describe(self, suite: Suite) -> dict[str, Any] | Stop:
        """The suite as the harness takes it, or why the student's file cannot be tested."""
        raise NotImplementedError

    def program_for(self, suite: Suite) -> Program | None:
        """The program, if it depends on the suite."""
        return None

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        return self._with_retries(lambda: self._run_after_lead_ins(call, budget, traced))

    def _run_after_lead_ins(self, call: Call, budget: Budget, traced: bool) -> Run:
        suite = call.suite
        if suite and suite.lead_ins and call.test in suite.plan and not self._hangs:
            earlier = reversed(suite.plan[: suite.plan.index(call.test)])
            for test in reversed(list(takewhile(suite.lead_ins.__contains__, earlier))):
                run = self._run_test(replace(call, test=test), Budget.for_reference(), False)
                if run.stop and run.stop.reason == "tampering":
                    return run
                if run.stop:
                    self._hangs = True  # the plain tool would never get further, and waiting again is costly
                    break
        return self._run_test(call, budget, traced)

    def _run_test(self, call: Call, budget: Budget, traced: bool) -> Run:
        suite = call.suite
        assert suite
        is_next = bool(self._to_come and self._to_come[0] == call.test and self._suite == suite)
        is_loaded = self._suite and replace(self._suite, plan=suite.plan, lead_ins=suite.lead_ins) == suite
        described = None
        if not is_loaded or (self._to_come and not is_next and not self.leaves_runs):
            described = self.describe(suite)
            if isinstance(described, Stop):
                is_own = described.is_load_failure  # of the student's file alone, so it tells of no test
                return _points_only(Run(described)) if suite.hidden and not is_own else Run(described)
            program = self.program_for(suite) or self._program
            if self._suite or program != self._program:
                self.close()
            self._program = program
        self.start()
        if self._unloadable:  # found out before the process saw any test
            return self._unloadable
        request = {
            "suite": described,
            "test": call.test,
            "plan": self._advance(suite, call.test, is_next),
            "budget": budget,
            "traced": traced and not suite.hidden,
            "stand_in": call.stand_in,
            "coverage": call.coverage and not suite.hidden,
            "snapshots": () if suite.hidden else call.snapshots,
        }
        self._suite = suite
        run = self.ask(request)
        return _points_only(run) if suite.hidden else run

    def _advance(self, suite: Suite, test: str, is_next: bool) -> tuple[str, ...] | None:
        """Notes that a test is under way. Returns the plan of a new run, if the test needs one."""
        if is_next and self._to_come:
            self._to_come.popleft()
            return None
        plan = suite.plan[suite.plan.index(test) :] if test in suite.plan else (test,)
        self._to_come = deque(plan[1:])
        return plan if test else None

    def amend(self, changes: dict[str, Any]) -> None:
        if not self._suite:  # the process still waits for its suite
            self.close()
        self._to_come = None
        super().amend(changes)

    def _end(self) -> int:
        self._suite = self._to_come = None
        return super()._end()


def _points_only(run: Run) -> Run:
    stop = Stop(run.stop.reason) if run.stop and run.stop.reason in LET_OUT else None
    match run.value:
        case ["passed", *_] if not run.stop:
            return Run(value=["passed"])
        case [_, _, _, _, float(share)] if 0 < share < 1:
            return Run(stop, ["failed", "", "", "", share])
    return Run(stop, ["failed"])
