"""Runs cases again with the recursive calls skipped, which shows what those calls contribute."""

from collections.abc import Sequence

from grader.model.calls import StandIn
from grader.model.runs import Run
from grader.model.verdicts import CaseResult
from grader.plugins.attempts import Attempt


def without_recursion(attempt: Attempt, results: Sequence[CaseResult], stand_in: StandIn) -> list[Run | None]:
    """Runs the cases again in a new sandbox. No hidden case has run there, so a public result may be shown."""
    with attempt.language.session(attempt.submission, attempt.assignment) as session:
        return [session.run_skipping(result, stand_in) for result in results]
