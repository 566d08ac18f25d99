"""Bounds the waiting that work costs when it hangs, without making its score depend on the order of the cases.

Every case has its whole budget of steps. Once a function has run out of time, its other cases get a short try first.
Those that need longer then get the whole time, the smallest first, until several in a row have used it up.
"""

import re
from collections import Counter

from grader.model.runs import Budget, Call, Run, Stop
from grader.model.verdicts import Case
from grader.sandbox.session import Session

SHORT_SECONDS = 0.4
TIMEOUTS_IN_A_ROW = 2
PROBE_OVERRUNS, PROBE_TIMEOUTS = 2, 2
REDUCED_FACTOR, REDUCED_FLOOR = 40, 2_000
SHORT_TRACE = 500


class Throttle:
    """Each function is throttled on its own, so one that hangs does not affect the cases of another."""

    def __init__(self) -> None:
        self._hanging: set[object] = set()
        self._in_a_row = Counter[object]()

    def first_try(self, session: Session, case: Case, budget: Budget, *, traced: bool) -> Run | None:
        """None if the case must wait for a `second_try`."""
        if not self._hanging or _function(case) not in self._hanging:
            run = session.run(case.call, budget, traced=traced)
            if _timed_out(run):
                self._hanging.add(_function(case))
            return run
        with session.hurried(SHORT_SECONDS):
            run = session.run(case.call, budget, traced=traced)
        return None if _timed_out(run) else run

    def second_try(self, session: Session, case: Case, budget: Budget, *, traced: bool) -> Run:
        function = _function(case)
        if self._in_a_row[function] >= TIMEOUTS_IN_A_ROW:
            return Run(Stop("skipped"))
        run = session.run(case.call, budget, traced=traced)
        self._in_a_row[function] = self._in_a_row[function] + 1 if _timed_out(run) else 0
        return run


class Prober:
    """Runs the further calls that explain a result. They earn no points, so it gives up on endless ones early."""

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
        self._timeouts += _timed_out(run)
        return run

    def _needs_full_budget(self, short: Run) -> bool:
        """Whether a run that failed on the reduced budget is repeated. A loop that overran before is not."""
        if not short.stop or short.stop.reason != "steps" or len(self._overruns) >= PROBE_OVERRUNS:
            return False
        return not short.stop.line or short.stop.line not in self._overruns


def _function(case: Case) -> object:
    methods = frozenset(re.findall(r"\.(\w+)\(", " ".join(case.call.script)))
    return case.question, case.call.function, case.call.needs, methods


def _timed_out(run: Run) -> bool:
    """A timeout that has a line was detected at once, without waiting for the time limit."""
    return bool(run.stop and run.stop.reason == "time" and not run.stop.line)
