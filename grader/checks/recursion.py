"""The `recursion` check: some function is called again while it is still running."""

from collections.abc import Iterator

from grader.checks.lessons import LESSONS, finding
from grader.i18n import _
from grader.model import Attempt, Finding
from grader.parts import NoOptions
from grader.runs import Run, activations


def recurses(run: Run) -> bool:
    return bool(run.stop and run.stop.reason == "depth") or any(call.recursion for call in activations(run))


def check_recursion(attempt: Attempt, options: NoOptions) -> Iterator[Finding]:
    if not any(recurses(result.run) for result in attempt.results):
        yield finding(LESSONS, "not-recursive", _("No function called itself, directly or through another."))
