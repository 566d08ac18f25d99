"""Runs a series of calls without letting a file that never finishes cost the full price on each."""

from collections.abc import Iterable

from msgspec.structs import replace

from grader.runs import LOAD_FAILURES, Budget, Call, Run, Stop
from grader.sandbox.session import Session

TIMEOUTS_IN_A_ROW = 3
TIMEOUTS_IN_ALL = 6
FULL_OVERRUNS = 2
CUT_FACTOR = 20
CUT_FLOOR = 2_000
TRACE_EVENTS_IN_ALL = 400_000


class Pacer:
    """Remembers how one submission has behaved so far."""

    def __init__(self) -> None:
        self._overruns = self._timeouts = self._timeouts_in_a_row = self._events = 0

    def run(self, session: Session, calls: Iterable[tuple[Call, Budget]]) -> list[Run]:
        return [self._run(session, call, budget) for call, budget in calls]

    def _run(self, session: Session, call: Call, budget: Budget) -> Run:
        if self._timeouts_in_a_row >= TIMEOUTS_IN_A_ROW or self._timeouts >= TIMEOUTS_IN_ALL:
            return Run(Stop("skipped"))
        cut = min(budget.steps, max(budget.steps // CUT_FACTOR, CUT_FLOOR))
        run = session.run(call, replace(budget, steps=cut) if self._overruns >= FULL_OVERRUNS else budget)
        reason = run.stop and run.stop.reason
        self._overruns += reason in ("loop", "steps", "output")
        timed_out = reason == "time" and not (run.stop and run.stop.line)  # with a line, it was stopped at once
        self._timeouts += timed_out
        self._timeouts_in_a_row = self._timeouts_in_a_row + 1 if timed_out else 0
        self._events += len(run.trace)
        if self._events > TRACE_EVENTS_IN_ALL:
            return replace(run, trace=run.trace[:2000], trace_cut=run.trace_cut or len(run.trace) > 2000)
        return run


def never_loaded(runs: Iterable[Run]) -> bool:
    return all(run.stop and run.stop.reason in LOAD_FAILURES for run in runs)
