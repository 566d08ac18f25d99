"""From failed cases to findings, for any exercise."""

from grader.checks.lessons import LESSONS, finding
from grader.checks.stops import explain_stop
from grader.model import Attempt, Diagnosis, Example


def diagnose(attempt: Attempt) -> Diagnosis:
    failed = [result for result in attempt.results if not result.passed]
    if not failed:
        return Diagnosis()
    result = min(failed, key=lambda each: (each.case.hidden, each.expected.steps))
    message = next(iter(result.faults.values()))
    found = (
        explain_stop(attempt, result)
        if result.run.stop
        else finding(LESSONS, "wrong-answer", message, case=result.case.name)
    )
    return Diagnosis((found,), Example(result, rerun=("--case", result.case.name)))
