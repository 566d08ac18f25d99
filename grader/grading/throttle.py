"""Bounds the waiting that work costs when it hangs on every case.

Work that finishes any case of a function gets the whole time for all its cases. Until one has finished, and after a
timeout, each gets a short try first. If none finishes in that, nor in the whole time on the smallest, the largest and a
middle one, the function is taken to hang on the rest too.
"""

import re
from collections import Counter
from collections.abc import Sequence

from grader.model.calls import Budget
from grader.model.runs import Run, Stop
from grader.model.verdicts import Case
from grader.sandbox.session import Session

SHORT_SECONDS = 0.4
TIMEOUTS = 4


class Throttle:
    """Each function is throttled on its own, so one that hangs does not affect the cases of another."""

    def __init__(self) -> None:
        self._finishing: set[object] = set()
        self._timeouts = Counter[object]()

    def first_try(self, session: Session, case: Case, budget: Budget, *, traced: bool) -> Run | None:
        """Runs a case, or returns None if it must wait for a `second_try`."""
        if not self._only_timeouts(case):
            return self.second_try(session, case, budget, traced=traced)
        with session.hurried(SHORT_SECONDS):
            run = session.run(case.call, budget, traced=traced)
        if timed_out(run):
            return None
        self._finishing.add(_function(case))
        return run

    def second_try(self, session: Session, case: Case, budget: Budget, *, traced: bool) -> Run:
        if self._only_timeouts(case) >= TIMEOUTS:
            return Run(Stop("skipped"))
        run = session.run(case.call, budget, traced=traced)
        if timed_out(run):
            self._timeouts[_function(case)] += 1
        else:
            self._finishing.add(_function(case))
        return run

    def _only_timeouts(self, case: Case) -> int:
        """How often its function has used up the whole time, if it never did anything else."""
        return self._timeouts[_function(case)] if self._timeouts and _function(case) not in self._finishing else 0


def spread(cases: Sequence[tuple[Case, Run]]) -> list[tuple[Case, Run]]:
    """Orders cases for their second tries: for each function the smallest, the largest, a middle one, and the rest."""
    by_function: dict[object, list[tuple[Case, Run]]] = {}
    for case, expected in sorted(cases, key=lambda pair: (pair[1].steps, pair[0].name)):
        by_function.setdefault(_function(case), []).append((case, expected))
    return [
        own[position]
        for own in by_function.values()
        for position in dict.fromkeys([0, len(own) - 1, len(own) // 2, *range(len(own))])
    ]


def _function(case: Case) -> object:
    methods = frozenset(re.findall(r"\.(\w+)\(", " ".join(case.call.script)))
    return case.question, case.call.function, case.call.needs, methods


def timed_out(run: Run) -> bool:
    """A timeout that has a line was detected at once, without waiting for the time limit."""
    return bool(run.stop and run.stop.reason == "time" and not run.stop.line)
