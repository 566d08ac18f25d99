"""Guides the search for a fix: which lines to suspect, and whether an edit brought a failing run closer to passing."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from math import sqrt

from msgspec import Struct

from grader.explain.alignment import OutlinedFunction
from grader.explain.candidates import Test, TestRun
from grader.explain.changes import added_tokens, changed_lines
from grader.explain.patches import OriginalFile, Patch
from grader.model.edits import Edit, Repair
from grader.model.runs import Run
from grader.model.values import show_value

FILE_HANDICAP = 1
CONTROL_FLOW_EDITS = ("return", "guard", "insert", "move", "indent")
"""These kinds of edit can change a run even if the run never reached their line."""
NOT_RUN = 2.5
"""The penalty of a function that no failing case ran."""


class Evaluation(Struct, frozen=True):
    """Which of the quick tests a patch passes and fails, and which of its lines that makes suspect."""

    patch: Patch
    handicap: float
    failing: list[Test]
    passing: list[Test]
    first: Run
    """The patch's run of the first failing test."""
    first_lines: set[int]
    suspect: dict[int, float]
    never_true: set[int]
    blamed: Collection[int]

    @classmethod
    def of(cls, patch: Patch, handicap: float, runs: Mapping[Test, TestRun], blamed: Collection[int]) -> "Evaluation":
        # An exception says more about where to look than a wrong answer does.
        failing = sorted((test for test in runs if not runs[test].passed), key=lambda test: not raised(runs[test].run))
        passing, first = [test for test in runs if runs[test].passed], runs[failing[0]].run
        ran = patch.file.own(line for tried in runs.values() for line in tried.run.lines)
        suspect, never_true = suspicion(list(runs.values())), before_unused_blocks(patch.source, ran)
        return cls(patch, handicap, failing, passing, first, set(first.lines), suspect, never_true, blamed)

    def penalty(self, edit: Edit) -> float:
        """A slip that can be named is suspect wherever it is."""
        penalty, number, stop = 0.0, self.patch.file.offset + edit.line, self.first.stop
        if edit.why:
            return 0
        if number in self.first_lines:
            penalty = 3 * (1 - self.suspect[number])
        elif self.first_lines:
            penalty = 1 if edit.kind in CONTROL_FLOW_EDITS else 8
        if stop and raised(self.first) and stop.line != number:
            penalty += 0.5 if edit.kind in CONTROL_FLOW_EDITS else 1
        return penalty - 0.7 * (edit.line in self.never_true) - 0.5 * (number in self.blamed)

    def function_penalty(self, function: OutlinedFunction) -> float:
        scores = [self.suspect.get(self.patch.file.offset + row.line, 0) for row in function.rows]
        return NOT_RUN * (1 - max(scores, default=0)) if self.suspect else 0

    def has_run(self, function: OutlinedFunction) -> bool:
        return bool(function.rows) and self.function_penalty(function) < NOT_RUN


class RankedRepair(Struct, frozen=True):
    repair: Repair
    rank: float
    """The lower, the likelier it is to be the right advice."""
    lines: int

    @property
    def is_borrowed(self) -> bool:
        return any(edit.borrowed for edit in self.repair.edits)


def best_first(found: Sequence[RankedRepair]) -> list[RankedRepair]:
    """A repair with a classmate's text comes after any other that changes no more lines."""

    def key(one: RankedRepair) -> tuple[float, bool]:
        rivals = [other.rank for other in found if one.is_borrowed > other.is_borrowed and other.lines <= one.lines]
        return max(one.rank, min(rivals, default=one.rank)), one.is_borrowed

    return sorted(found, key=key)


def size_penalty(file: OriginalFile, repair: Repair) -> float:
    """A penalty for a large repair, which makes the search look further for a smaller one."""
    if all(edit.why for edit in repair.edits):
        return len(repair.edits) - 1
    added = added_tokens(file.source, repair.source)
    calls_more = any(f"{name}(" not in file.source for name, after in pairwise(added) if after == "(")
    # An answer that the code gives elsewhere already is more likely under a wrong test than missing.
    answers = (edit.text.strip().rpartition("\n")[2].strip() for edit in repair.edits if edit.start == edit.end)
    repeats = any(answer.startswith("return ") and f" {answer}\n" in file.source for answer in answers)
    moves = any(edit.kind in ("move", "indent") for edit in repair.edits) and len(repair.edits) == 1
    further_lines = 0 if moves else max(changed_lines(file.source, repair.source) - len(repair.edits) - 1, 0)
    is_test = any(edit.kind == "condition" for edit in repair.edits)
    drops_a_test = is_test and len(added_tokens(repair.source, file.source)) > 2
    size = len(added) - any(edit.kind == "bound" and len(added) > 1 for edit in repair.edits)  # `+ 1` is one slip
    return len(repair.edits) - 1 + min(3, size / 3) + calls_more / 2 + repeats + further_lines + drops_a_test


def suspicion(runs: Sequence[TestRun]) -> dict[int, float]:
    """The Ochiai score of each line that a failing case ran, scaled so that the most suspect line has 1."""
    failing = Counter(line for tried in runs if not tried.passed for line in tried.run.lines)
    every = Counter(line for tried in runs for line in tried.run.lines)
    scores = {line: failing[line] / sqrt(every[line]) for line in failing}
    return {line: score / max(scores.values()) for line, score in scores.items()}


def file_handicaps(
    files: Sequence[OriginalFile], runs: Sequence[TestRun], blamed: Collection[int]
) -> list[tuple[OriginalFile, float]]:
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
    pictures = [mark.points[-1] for mark in run.drawing.marks[:20]] if run.drawing else list(run.plots)
    parts = [run.value, run.outcomes, run.output[:200], run.args, run.globals]
    return run.cached("outcome", lambda: show_value(parts) + (repr(pictures)[:400] if pictures else ""))


def progress(before: Run, after: Run, expected: Run) -> float | None:
    """A penalty for an edit after which the case still fails: the further the run got, the lower it is.

    None means that the edit gained nothing.
    """
    if outcome(before) == outcome(after) and (before.stop and before.stop.line) == (after.stop and after.stop.line):
        return None
    if after.stop and before.stop and before.stop.reason == "syntax":
        return 1 if after.stop.reason != "syntax" or (after.stop.line or 0) > (before.stop.line or 0) else None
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
