"""Runs one submission's calls, without letting a file that misbehaves on each cost the full price on each."""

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
CUT_FACTOR = 40
CUT_FLOOR = 2_000
SHORT_TRACE = 500

# Roughly, in bytes: what all of a submission's runs may hold on to, and what one may hold after that.
KEPT_IN_ALL = 40 << 20
KEPT_LATER = 100 << 10
ITEM_BYTES = 80


class Pacer:
    def __init__(self) -> None:
        self._paces: dict[object, _Pace] = defaultdict(_Pace)
        self._kept = 0

    def run(self, session: Session, call: Call, budget: Budget, *, traced: bool = True, question: str = "") -> Run:
        """A function that hangs slows the pace of its own cases only."""
        methods = frozenset(re.findall(r"\.(\w+)\(", " ".join(call.script)))
        return self._paces[question, call.function, call.needs, methods].run(session, call, budget, traced=traced)

    def keep(self, run: Run) -> Run:
        """What to hold on to of a run that has been judged, so that the grader's memory stays bounded."""
        if _reason(run) in ("loop", "steps"):  # its beginning shows all there is to see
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


class _Pace:
    def __init__(self) -> None:
        self._overruns: list[int | None] = []
        """The line of each loop that used up a whole budget; None where calls did."""
        self._timeouts = self._timeouts_in_a_row = 0

    def run(self, session: Session, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        if self._timeouts_in_a_row >= TIMEOUTS_IN_A_ROW or self._timeouts >= TIMEOUTS_IN_ALL:
            return Run(Stop("skipped"))
        run = None
        if self._overruns:
            steps = min(budget.steps, max(budget.steps // CUT_FACTOR, CUT_FLOOR))
            run = session.run(call, Budget(steps, budget.depth, SHORT_TRACE))
        if not run or self._deserves_its_whole_budget(run):
            run = session.run(call, budget, traced=traced)
            if run.stop and run.stop.reason in ("loop", "steps", "output"):
                self._overruns.append(run.stop.line)
        timed_out = _reason(run) == "time" and not (run.stop and run.stop.line)  # with a line, it cost no waiting
        self._timeouts += timed_out
        self._timeouts_in_a_row = self._timeouts_in_a_row + 1 if timed_out else 0
        return run

    def _deserves_its_whole_budget(self, short: Run) -> bool:
        """Not if a loop is stuck, or is the very one that overran before."""
        if not short.stop or short.stop.reason != "steps" or len(self._overruns) >= FULL_OVERRUNS:
            return False
        return not short.stop.line or short.stop.line not in self._overruns


def with_trace(session: Session, call: Call, budget: Budget, run: Run) -> Run:
    """Adds the trace of a second run to one that was made without. The first run's outcome stands."""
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
    size = 0
    for value in nested_values(values):
        size += ITEM_BYTES
        if isinstance(value, int):
            size += value.bit_length() >> 3
        elif isinstance(value, str | bytes):
            size += len(value)
    return size
