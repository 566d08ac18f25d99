"""Limits the time and memory that one submission can cost.

Code that hangs on every case would otherwise use its full budget on each. So after a few overruns the later cases get a
smaller budget, and after a few timeouts they are skipped.
"""

import re
from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from grader.model.objects import Opaque
from grader.model.runs import Budget, Call, Run, Stop
from grader.model.values import nested_values
from grader.sandbox.session import Session

TIMEOUTS_IN_A_ROW = 3
TIMEOUTS_IN_ALL = 6
FULL_OVERRUNS = 2
REDUCED_FACTOR = 40
REDUCED_FLOOR = 2_000
SHORT_TRACE = 500

# Rough sizes in bytes: how much of all runs is kept in full, and how much of each run is kept after that.
KEPT_IN_ALL = 40 << 20
KEPT_LATER = 100 << 10
ITEM_BYTES = 80


class Throttle:
    def __init__(self) -> None:
        self._by_function: dict[object, _FunctionThrottle] = defaultdict(_FunctionThrottle)
        self._kept = 0

    def run(self, session: Session, call: Call, budget: Budget, *, traced: bool = True, question: str = "") -> Run:
        """Runs one call.

        Each function is throttled on its own, so one that hangs does not affect the cases of another.
        """
        methods = frozenset(re.findall(r"\.(\w+)\(", " ".join(call.script)))
        return self._by_function[question, call.function, call.needs, methods].run(session, call, budget, traced=traced)

    def keep(self, run: Run) -> Run:
        """The part of a judged run that is kept, so that the grader's memory stays bounded."""
        # The start of an endless run shows all that there is to see.
        if _reason(run) in ("loop", "steps"):
            run = _shortened(run)
        held = [run.value, run.args, run.globals, run.output, run.prompts, run.written, run.args_before]
        values = _size(held + [[each.value, each.output] for each in run.outcomes])
        self._kept += values + len(run.trace) * 3 * ITEM_BYTES
        if self._kept <= KEPT_IN_ALL:
            return run
        if values > KEPT_LATER:
            lost = Opaque("too large to show")
            run = replace(run, value=lost, args=(), args_before=(), globals={}, written={}, outcomes=(), prompts=())
            run = replace(run, output=run.output[:2000])
        return _shortened(run)


class _FunctionThrottle:
    def __init__(self) -> None:
        self._overruns: list[int | None] = []
        """For each run that used its full budget, the line of the loop, or None if recursion used it."""
        self._timeouts = self._timeouts_in_a_row = 0

    def run(self, session: Session, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        if self._timeouts_in_a_row >= TIMEOUTS_IN_A_ROW or self._timeouts >= TIMEOUTS_IN_ALL:
            return Run(Stop("skipped"))
        run = None
        if self._overruns:
            steps = min(budget.steps, max(budget.steps // REDUCED_FACTOR, REDUCED_FLOOR))
            run = session.run(call, Budget(steps, budget.depth, SHORT_TRACE))
        if not run or self._needs_full_budget(run):
            run = session.run(call, budget, traced=traced)
            if run.stop and run.stop.reason in ("loop", "steps", "output"):
                self._overruns.append(run.stop.line)
        # A timeout that has a line was detected at once, without waiting for the time limit.
        timed_out = _reason(run) == "time" and not (run.stop and run.stop.line)
        self._timeouts += timed_out
        self._timeouts_in_a_row = self._timeouts_in_a_row + 1 if timed_out else 0
        return run

    def _needs_full_budget(self, short: Run) -> bool:
        """Whether a run that failed on the reduced budget is repeated. A loop that overran before is not."""
        if not short.stop or short.stop.reason != "steps" or len(self._overruns) >= FULL_OVERRUNS:
            return False
        return not short.stop.line or short.stop.line not in self._overruns


def with_trace(session: Session, call: Call, budget: Budget, run: Run) -> Run:
    """Runs a call again to record the trace that its first run lacked. The first run's outcome still counts."""
    if _reason(run) in ("time", "skipped"):
        return run
    events = SHORT_TRACE if _reason(run) in ("loop", "steps") else budget.events
    again = session.run(call, Budget(min(budget.steps, events), budget.depth, events))
    return replace(run, trace=again.trace, prints=again.prints, trace_cut=again.trace_cut or again.steps != run.steps)


def _shortened(run: Run) -> Run:
    cut = run.trace_cut or len(run.trace) > SHORT_TRACE
    return replace(run, trace=run.trace[:SHORT_TRACE], prints=run.prints[:SHORT_TRACE], trace_cut=cut)


def _reason(run: Run) -> str | None:
    return run.stop.reason if run.stop else None


def _size(values: list[Any]) -> int:
    """Roughly how many bytes the values take."""
    size = 0
    for value in nested_values(values):
        size += ITEM_BYTES
        if isinstance(value, int):
            size += value.bit_length() >> 3
        elif isinstance(value, str | bytes):
            size += len(value)
    return size
