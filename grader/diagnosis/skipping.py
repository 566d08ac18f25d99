"""Runs cases again with the recursive calls skipped, which shows what those calls contribute."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.calls import recurses
from grader.model.runs import Budget, Run, StandIn
from grader.model.verdicts import Attempt, CaseResult

SPARE = 1_000


def without_recursion(attempt: Attempt, results: Sequence[CaseResult], stand_in: StandIn) -> list[Run | None]:
    """The cases run again with recursive calls skipped. None if that fails, or the language cannot do it."""
    calls = [
        (replace(each.case.call, stand_in=stand_in), Budget(each.run.steps + SPARE, each.run.depth + SPARE))
        for each in results
    ]
    return [None if run.stop or recurses(run) else run for run in attempt.probe(calls)]
