"""What runs tell the search for a fix: which lines to suspect, and whether a change brought it closer."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from math import sqrt

from grader.diagnosis.candidates import TestRun
from grader.model.runs import Run
from grader.model.values import show_value


def suspicion(trials: Sequence[TestRun]) -> dict[int, float]:
    """Ochiai's measure for each line that a failing case ran, with 1 for the most suspect."""
    failing = Counter(line for trial in trials if not trial.passed for line in trial.run.lines)
    every = Counter(line for trial in trials for line in trial.run.lines)
    scores = {line: failing[line] / sqrt(every[line]) for line in failing}
    return {line: score / max(scores.values()) for line, score in scores.items()}


def before_unused_blocks(source: str, ran: set[int]) -> set[int]:
    """The lines that ran, though the indented line under them never did."""
    rows = [(number, len(row) - len(row.lstrip())) for number, row in enumerate(source.split("\n"), 1) if row.strip()]
    return {one for (one, outer), (other, inner) in pairwise(rows) if inner > outer and one in ran and other not in ran}


def raised(run: Run) -> bool:
    return run.stop is not None and run.stop.reason == "exception"


def outcome(run: Run) -> str:
    if run.stop:
        return f"{run.stop.reason} {run.stop.error} {run.stop.message}"
    return run.cached("outcome", lambda: show_value([run.value, run.outcomes, run.output[:200], run.args, run.globals]))


def progress(before: Run, after: Run, expected: Run) -> float | None:
    """For a case that still fails, a penalty that is lower if it got further. None if nothing was gained."""
    if outcome(before) == outcome(after) and (before.stop and before.stop.line) == (after.stop and after.stop.line):
        return None
    if after.stop:
        if not before.stop or not raised(after):
            return None
        return 1 if (after.steps, after.stop.line or 0) > (before.steps, before.stop.line or 0) else 2.5
    if before.stop:
        return 1
    old, new = (_likeness(outcome(run), outcome(expected)) for run in (before, after))
    return 1.5 if new > old else 3.5


@lru_cache(maxsize=256)
def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
