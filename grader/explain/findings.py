"""Turns failed cases into findings, for any kind of exercise."""

from collections.abc import Sequence
from itertools import product

from msgspec.structs import replace

from grader.explain.endless import endless_recursion, failed_at_the_bottom, repeated_subproblem
from grader.explain.faults import passed_over
from grader.explain.lessons import Detection, make_finding
from grader.explain.precedence import ranked
from grader.explain.returns import lost_answer
from grader.explain.stops import explain_stop
from grader.explain.wrong_values import overflow, shared_rows
from grader.i18n import _
from grader.model.values import size_of
from grader.model.verdicts import CaseResult, Diagnosis, Example, Finding
from grader.plugins.attempts import Attempt

DETECTORS = (endless_recursion, repeated_subproblem, overflow, lost_answer, shared_rows, failed_at_the_bottom)
CASES_EXAMINED = 3
"""Of the cases that stop for the same reason, the detectors look at this many, the smallest first."""


def diagnose(attempt: Attempt) -> Diagnosis:
    """The causes of failed cases that any exercise can have. A kind's own `diagnose` may `return diagnose(attempt)`.

    Each finding comes from the smallest case that shows it.
    """
    failed = sorted((result for result in attempt.results if not result.passed), key=_size)
    failed = [result for result in failed if not result.run.stop or result.run.stop.reason != "skipped"] or failed
    by_reason: dict[str | None, list[CaseResult]] = {}
    for result in failed:
        by_reason.setdefault(result.run.stop.reason if result.run.stop else None, []).append(result)
    found: dict[str, tuple[Finding, Example]] = {}
    for results in by_reason.values():
        result, (cause, wrong_step) = _detected(attempt, results) or (results[0], _plain_finding(attempt, results[0]))
        example = Example(result, wrong_step, ("--case", result.case.name))
        found.setdefault(cause.code, (replace(cause, case=result.case.name), example))
    causes = ranked([cause for cause, _example in found.values()])
    return Diagnosis(tuple(causes), found[causes[0].code][1] if causes else None)


def _detected(attempt: Attempt, results: Sequence[CaseResult]) -> tuple[CaseResult, Detection] | None:
    for result, detector in product(results[:CASES_EXAMINED], DETECTORS):
        with passed_over():
            if detection := detector(attempt, result):
                return result, detection
    return None


def _size(result: CaseResult) -> tuple[int, int, int]:
    call = result.case.call
    given = [call.args, call.kwargs, call.globals, call.stdin, call.script]
    return size_of(given), result.expected.steps, size_of(given, numbers_count=True)


def _plain_finding(attempt: Attempt, result: CaseResult) -> Detection:
    """Says only what happened, for a failure that no detector explains."""
    stop = result.run.stop
    if stop:
        plain = explain_stop(attempt, result)
        if stop.reason == "steps":
            message = _("The reference solution takes {steps} steps.").format(steps=f"{result.expected.steps:,}")
            plain = replace(plain, message=f"{plain.message} {message}")
        return plain, None
    advice = "" if result.run.calls > 1 else _("Solve this input on paper, then follow your code line by line.")
    return make_finding("wrong-answer", next(iter(result.faults.values())), next_step=advice), None
