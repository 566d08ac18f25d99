"""Decides how much of each run is kept once it is judged, so that the grader's memory stays bounded."""

from typing import Any

from msgspec.structs import replace

from grader.model.calls import Budget, Call
from grader.model.objects import Opaque
from grader.model.runs import Run
from grader.model.values import nested_values
from grader.sandbox.session import Session

# Rough sizes in bytes: how much of all runs is kept in full, and how much of each run is kept after that.
SHORT_TRACE = 500
KEPT_IN_ALL = 40 << 20
KEPT_LATER = 100 << 10
ITEM_BYTES = 80


class RunTrimmer:
    """Cuts down the runs of one submission, the more so as more has been kept."""

    def __init__(self) -> None:
        self._kept = 0

    def trim(self, run: Run) -> Run:
        """The part of a judged run that is kept."""
        # The start of an endless run shows all that there is to see.
        if overran(run):
            run = _shortened(run)
        held = [run.value, run.args, run.globals, run.output, run.prompts, run.written, run.args_before]
        held += [[mark.points for mark in run.drawing.marks] if run.drawing else ()]
        held += [(series.x, series.y) for plot in run.plots for series in plot.series]
        values = _size(held + [[outcome.value, outcome.output] for outcome in run.outcomes])
        self._kept += values + len(run.trace) * 3 * ITEM_BYTES
        if self._kept <= KEPT_IN_ALL:
            return run
        if values > KEPT_LATER:
            lost = Opaque("too large to show")
            run = replace(run, value=lost, args=(), args_before=(), globals={}, written={}, outcomes=(), prompts=())
            run = replace(run, output=run.output[:2000], reads=None, drawing=None, plots=())
        return _shortened(run)


def overran(run: Run) -> bool:
    return _reason(run) in ("loop", "steps")


def with_short_trace(budget: Budget) -> Budget:
    """A budget that records no more than is kept of a run that overruns."""
    return replace(budget, events=min(budget.events, SHORT_TRACE + 1))


def with_trace(session: Session, call: Call, budget: Budget, run: Run) -> Run:
    """Runs a call again to record the trace that its first run lacked. The first run's outcome still counts."""
    if _reason(run) in ("time", "skipped"):
        return run
    events = SHORT_TRACE if overran(run) else budget.events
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
