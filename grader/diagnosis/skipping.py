"""Runs cases again with the recursive calls skipped, which shows what those calls contribute."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.diagnosis.variants import Variants
from grader.model.calls import recurses, reentries
from grader.model.runs import Budget, Run, StandIn
from grader.model.verdicts import Attempt, CaseResult

SPARE = 1_000


def without_recursion(attempt: Attempt, results: Sequence[CaseResult], stand_in: StandIn) -> list[Run | None]:
    """The cases run again in a new sandbox, so that what a public one gives may be shown."""
    with Variants(attempt.language, attempt.submission, attempt.assignment) as variants:
        return [skipping(variants, attempt, result, stand_in) for result in results]


def skipping(variants: Variants, attempt: Attempt, result: CaseResult, stand_in: StandIn) -> Run | None:
    """A case run again with recursive calls skipped. None if that fails, or the language cannot do it."""
    call = replace(result.case.call, stand_in=stand_in)
    budget = Budget(result.run.steps + SPARE, result.run.depth + SPARE)
    run = variants.run(attempt.submission.source, call, budget, traced=True)
    if stand_in.spared:
        return None if run.stop or any(each.function not in stand_in.spared for each in reentries(run)) else run
    return None if run.stop or recurses(run) else run
