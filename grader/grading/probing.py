"""Runs the further calls that explain a result."""

from grader.grading.throttle import timed_out
from grader.grading.trimming import SHORT_TRACE
from grader.model.calls import Budget, Call
from grader.model.runs import Run, Stop
from grader.sandbox.session import Session

PROBE_OVERRUNS, PROBE_TIMEOUTS = 2, 2
REDUCED_FACTOR, REDUCED_FLOOR = 40, 2_000


class Prober:
    """Runs calls that only explain a result. They earn no points, so it gives up on endless ones early."""

    def __init__(self) -> None:
        self._overruns: list[int | None] = []
        """For each run that used its full budget, the line of the loop, or None if recursion used it."""
        self._timeouts = 0

    def run(self, session: Session, call: Call, budget: Budget) -> Run:
        if self._timeouts >= PROBE_TIMEOUTS:
            return Run(Stop("skipped"))
        run = None
        if self._overruns:
            steps = min(budget.steps, max(budget.steps // REDUCED_FACTOR, REDUCED_FLOOR))
            run = session.run(call, Budget(steps, budget.depth, SHORT_TRACE))
        if not run or self._needs_full_budget(run):
            run = session.run(call, budget)
            if run.stop and run.stop.reason in ("loop", "steps", "output"):
                self._overruns.append(run.stop.line)
        self._timeouts += timed_out(run)
        return run

    def _needs_full_budget(self, short: Run) -> bool:
        """Whether a run that failed on the reduced budget is repeated. A loop that overran before is not."""
        if not short.stop or short.stop.reason != "steps" or len(self._overruns) >= PROBE_OVERRUNS:
            return False
        return not short.stop.line or short.stop.line not in self._overruns
