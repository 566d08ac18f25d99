"""The one budget of the search for a fix. It counts work, not seconds, so every machine finds the same fix.

Each constant says how many of a thing would use up the whole budget, which takes about `Language.search_seconds`.
"""

import math
import sys
from collections.abc import Sequence

from grader.model.project import Submission
from grader.model.schema import Assignment
from grader.model.verdicts import CaseResult
from grader.plugins.language import Language

RUNS = 5_000
LIBRARY_RUNS = 300
"""Of work that imports an installed package, whose steps are not counted."""
TEST_RUNS = 1_000
STEPS = 1_200_000
KILLED_RUNS = 2
LISTED_EDITS = 35_000
HELD_OUT = 10
"""Sets of further inputs, each made and answered for one question."""
READ_BYTES = 150_000
"""Of source that is parsed."""
ALIGNED_PAIRS = 100_000
"""Of statements, one from each of two functions."""
OVERDRAFT = 0.2
"""How far past its budget a search may go, to finish checking a candidate."""
SLOW, JITTER = 3, 0.004
"""A run is slow if it takes this many times what it was charged, and this share of the budget's time besides."""


def runs_allowed(submission: Submission, assignment: Assignment) -> int:
    code = b"".join(submission.project.values())
    installed = (name for name in assignment.imports if name not in sys.stdlib_module_names)
    if any(name.encode() in code for name in installed):
        return LIBRARY_RUNS
    return TEST_RUNS if assignment.suite() else RUNS


class Effort:
    """What is left for one submission, from 1 down to 0."""

    def __init__(self, language: Language, share: float = 1) -> None:
        self._language, self.share, self.left = language, share, share
        self._uncounted = 0.0

    @property
    def spent(self) -> float:
        return self.share - self.left

    @property
    def is_overdrawn(self) -> bool:
        return self.left < -OVERDRAFT

    def check_time(self, seconds: float, charged: float) -> None:
        """Ends the search once slow runs have taken a whole budget's time. No steps are counted inside a built-in."""
        self._uncounted += max(0, seconds / self._language.search_seconds - SLOW * charged - JITTER)
        if self._uncounted > 1:
            self.left = -math.inf

    def charge(self, count: float, of: float) -> None:
        self.left -= count / of

    def charge_compiling(self, size: int, count: float = 1) -> None:
        language = self._language
        self.charge(count * max(1, size / (language.cheap_bytes or math.inf)), language.candidates)

    def charge_starts(self, count: int) -> None:
        self.charge(count, self._language.starts)

    def charge_grading(self, results: Sequence[CaseResult]) -> None:
        """Charges for grading these cases in a new sandbox, where they are traced."""
        self.charge_starts(1)
        self.charge(len(results), TEST_RUNS)
        self.charge(sum(result.expected.steps for result in results), STEPS)
