"""Guides the search for a fix: which lines to suspect, and whether an edit brought a failing run closer to passing."""

from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from math import sqrt

from grader.explain.candidates import TestRun
from grader.explain.patches import Original
from grader.model.runs import Run
from grader.model.values import show_value

FILE_HANDICAP = 1


def suspicion(runs: Sequence[TestRun]) -> dict[int, float]:
    """The Ochiai score of each line that a failing case ran, scaled so that the most suspect line has 1."""
    failing = Counter(line for each in runs if not each.passed for line in each.run.lines)
    every = Counter(line for each in runs for line in each.run.lines)
    scores = {line: failing[line] / sqrt(every[line]) for line in failing}
    return {line: score / max(scores.values()) for line, score in scores.items()}


def file_handicaps(
    files: Sequence[Original], runs: Sequence[TestRun], blamed: Collection[int]
) -> list[tuple[Original, float]]:
    """The files that are worth editing, each with a handicap that is 0 for the likeliest.

    A file that no failing case ran is left out. Where the runs do not say which lines ran, their frames stand in.
    """
    suspect = suspicion(runs)
    failed = [tried.run for tried in runs if not tried.passed]
    named = {*blamed, *(frame.line for run in failed if run.stop for frame in run.stop.frames)}
    handicaps = {}
    for file in files:
        scores = [suspect[file.offset + line] for line in file.own(suspect)]
        if scores or not suspect or file.own(named):
            handicaps[file] = 0 if file.own(named) else FILE_HANDICAP * (1 - max(scores, default=0))
    lowest = min(handicaps.values(), default=0)
    return [(file, handicap - lowest) for file, handicap in handicaps.items()]


def before_unused_blocks(source: str, ran: set[int]) -> set[int]:
    """The lines that ran although the block under them never did, such as an `if` that is never true."""
    rows = [(number, len(row) - len(row.lstrip())) for number, row in enumerate(source.split("\n"), 1) if row.strip()]
    return {one for (one, outer), (other, inner) in pairwise(rows) if inner > outer and one in ran and other not in ran}


def raised(run: Run) -> bool:
    return run.stop is not None and run.stop.reason == "exception"


def outcome(run: Run) -> str:
    """A run's result as text, so that two runs can be compared."""
    if run.stop:
        return f"{run.stop.reason} {run.stop.error} {run.stop.message}"
    return run.cached("outcome", lambda: show_value([run.value, run.outcomes, run.output[:200], run.args, run.globals]))


def progress(before: Run, after: Run, expected: Run) -> float | None:
    """A penalty for an edit after which the case still fails: the further the run got, the lower it is.

    None means that the edit gained nothing.
    """
    if outcome(before) == outcome(after) and (before.stop and before.stop.line) == (after.stop and after.stop.line):
        return None
    if after.stop:
        if not before.stop or not raised(after):
            return None
        return 1 if (after.steps, after.stop.line or 0) > (before.steps, before.stop.line or 0) else 2.5
    if before.stop:
        return 1
    old, new = (_similarity(outcome(run), outcome(expected)) for run in (before, after))
    return 1.5 if new > old else 3.5


@lru_cache(maxsize=256)
def _similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
