"""Runs the student's code on inputs that the grader makes, to find a small one that fails.

The budget counts runs and steps, never seconds, so every machine gives the same feedback.
"""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from msgspec.structs import replace

from grader.inputs.calls import with_input
from grader.inputs.domain import fits
from grader.inputs.shrinking import smaller_calls
from grader.model.calls import Budget, Call
from grader.model.runs import Run
from grader.model.verdicts import Case, CaseResult
from grader.plugins.parts import Kind
from grader.sandbox.session import Session

RUNS = 400
STEPS = 300_000
"""The most steps for all of the student's and the reference's runs together."""
STEPS_EACH, STEPS_FACTOR = 10_000, 20
CANDIDATES = 3_000
"""The most smaller inputs to look at. One that the task does not allow is never run, but still takes time."""
EVENTS = 2_000
RUNS_PER_START = 20
SECONDS = 0.5


class InputSearch:
    """Judges one submission on new inputs, and remembers the results.

    `session` has the student's code and must never have run a hidden case. `solve` gives the reference's run of a case,
    or None if the reference has no answer or the task does not allow the input.
    """

    def __init__(
        self, kind: Kind[Any], assignment: Any, session: Session, solve: Callable[[Case], Run | None], share: float = 1
    ) -> None:
        """`share` is how much of the budget it may use."""
        self._share, self._starts = share, 0
        self._kind, self._assignment, self._session, self._solve = kind, assignment, session, solve
        self._results: dict[str, CaseResult | None] = {}
        self._steps = 0
        self._cut_short: list[CaseResult] = []
        """The inputs that used up the search's small budget, which is no failure yet."""

    @property
    def exhausted(self) -> bool:
        return (
            len(self._results) + RUNS_PER_START * self._starts >= RUNS * self._share
            or self._steps >= STEPS * self._share
        )

    def run(self, like: Case, call: Call) -> CaseResult | None:
        """Judges an input by the rules of the case `like`. None if it could not be judged, or the budget is used up."""
        key = repr(call)
        if key not in self._results and not self.exhausted:
            self._results[key] = self._judged(like, call)
        return self._results.get(key)

    def traced(self, result: CaseResult) -> CaseResult:
        """The result run again as a case of the assignment would be, with the full budget and a trace."""
        budget = self._kind.budget(self._assignment, result.case, result.expected)
        # The loop is known to be stuck, so more steps would show nothing new.
        if result.run.stop and result.run.stop.reason == "loop":
            budget = Budget(min(budget.steps, STEPS_EACH), budget.depth, EVENTS)
        run = self._session.run(result.case.call, budget)
        return replace(result, run=run, faults=self._kind.judge(self._assignment, result.case, run, result.expected))

    def first_failure(self, like: Case, calls: Iterable[Call]) -> CaseResult | None:
        return next((result for call in calls if (result := self.run(like, call)) and not result.passed), None)

    def too_slow(self) -> CaseResult | None:
        """An input that was cut short, and that uses up a case's whole budget too.

        The first one shows a loop that never ends, and the last one a method that is too slow for large inputs.
        """
        tried = (self.traced(result) for result in (*self._cut_short[:1], *self._cut_short[1:][-1:]))
        return next((result for result in tried if result.run.stop and result.run.stop.reason == "steps"), None)

    def smallest(self, failed: CaseResult, allows: Callable[[Call], bool]) -> CaseResult:
        """Shrinks a failing input: takes the first smaller one that fails in the same way, until there is none."""
        left = CANDIDATES
        while not self.exhausted:
            for call in smaller_calls(failed.case.call):
                left -= 1 + len(repr(call)) // 500
                if left < 0:
                    return failed
                result = self.run(failed.case, call) if allows(call) else None
                if (
                    result
                    and _kind_of_failure(result) == _kind_of_failure(failed)
                    and _errors(result.expected) <= _errors(failed.expected)
                ):
                    failed = result
                    break
            else:
                break
        return failed

    def _judged(self, like: Case, call: Call) -> CaseResult | None:
        case = with_input(self._kind, like, call)
        expected = self._solve(case) if case else None
        if not case or not expected:
            self._steps += STEPS_EACH // 10
            return None
        types = [*call.signature.parameters.values(), call.signature.returns] if call.signature else []
        if not all(map(fits, [*call.args, expected.value], types)):
            return None
        whole = self._kind.budget(self._assignment, case, expected)
        steps = min(whole.steps, max(STEPS_EACH, STEPS_FACTOR * expected.steps))
        is_warm = self._session.has_process
        self._starts += bool(self._results) and not is_warm
        with self._session.hurried(SECONDS) if is_warm else nullcontext():
            run = self._session.run(call, Budget(steps, whole.depth, EVENTS))
        self._steps += run.steps + expected.steps
        reason = run.stop.reason if run.stop else None
        # Each further run like this could take seconds, so the search ends here.
        if reason in ("time", "memory", "crash"):
            self._steps = STEPS
            return None
        if reason == "steps" and steps < whole.steps:
            self._cut_short.append(CaseResult(case, run, expected))
            return None
        return CaseResult(case, run, expected, self._kind.judge(self._assignment, case, run, expected))


def _kind_of_failure(result: CaseResult) -> object:
    stop = result.run.stop
    return (stop.reason, stop.error) if stop else (frozenset(result.faults), _errors(result.run))


def _errors(run: Run) -> set[str]:
    """The exceptions that the steps of a session raised.

    A new one shows that shrinking removed a step that a later step needs.
    """
    return {outcome.stop.error for outcome in run.outcomes if outcome.stop}
