"""Runs candidates for a fix on test cases.

The budget counts steps, never seconds, so every machine finds the same fix.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.explain.patches import Original
from grader.explain.variants import Variants
from grader.model.runs import Budget, Run
from grader.model.schema import Assignment
from grader.model.values import size_of
from grader.model.verdicts import Case
from grader.plugins.parts import Kind

STEPS = 3_000_000
"""The most steps for one whole search."""
RUN_STEPS = 200
"""Starting a run is charged as this many steps."""
KILLED_STEPS = 1_000_000
"""A run whose process had to be ended is charged as this many steps."""
GENEROUS_STEPS = 50_000
STEP_FACTOR, STEP_FLOOR = 10, 300
DEPTH_FACTOR, DEPTH_FLOOR = 3, 30


def encoded(source: str) -> bytes:
    """The source as UTF-8 with a byte order mark, which overrides any line in it that names another encoding."""
    return source.encode("utf-8-sig")


class Test(Struct, frozen=True, eq=False):
    """A case with its expected run, and the small budget that a candidate gets for it."""

    case: Case
    expected: Run
    budget: Budget
    size: tuple[int, int]
    allowed_steps: int
    """The steps that a real grading allows for the case."""


class TestRun(Struct, frozen=True):
    passed: bool
    run: Run


class CandidateRunner:
    def __init__(self, kind: Kind[Any], assignment: Assignment, variants: Variants, candidates: int) -> None:
        self._kind, self._assignment, self._variants = kind, assignment, variants
        self.candidates, self.steps = candidates, STEPS
        """`candidates` and `steps` are what is left of the search's budget."""

    def test(self, case: Case, expected: Run, student: Run | None = None) -> Test:
        """Makes a Test.

        Many candidates never end, so each gets only a few times what the reference or the student needed.
        """
        whole, call = self._kind.budget(self._assignment, case, expected), case.call
        size = size_of([call.args, call.kwargs, call.globals, call.stdin, call.script])
        needed = [expected, student] if student and not student.stop else [expected]
        steps = STEP_FLOOR + STEP_FACTOR * max(run.steps for run in needed) + size**2
        depth = DEPTH_FLOOR + DEPTH_FACTOR * max(run.depth for run in needed) + size
        budget = Budget(min(steps, whole.steps), min(depth, whole.depth))
        return Test(
            case, expected, budget, (expected.steps, size_of([call.args, size], numbers_count=True)), whole.steps
        )

    def with_more_steps(self, test: Test) -> Test:
        """The test with a larger budget, for a promising candidate whose method may be slower than the reference's."""
        whole = self._kind.budget(self._assignment, test.case, test.expected)
        return replace(test, budget=Budget(min(whole.steps, max(test.budget.steps, GENEROUS_STEPS)), whole.depth))

    def run(self, file: Original, source: str, test: Test, *, coverage: bool = False) -> TestRun:
        call = replace(test.case.call, coverage=True) if coverage else test.case.call
        run = self._variants.run(self._variants.original.with_file(file.path, encoded(source)), call, test.budget)
        killed = run.stop and run.stop.reason in ("time", "memory", "crash")
        self.steps -= KILLED_STEPS if killed else RUN_STEPS + max(run.steps, 0)
        # A recursion that runs out of steps may only be slow. It passes here, and the final grading decides.
        branches = run.stop and run.stop.reason == "steps" and not run.stop.line
        if branches and test.allowed_steps > STEP_FACTOR * test.budget.steps:
            return TestRun(True, run)
        return TestRun(not self._kind.judge(self._assignment, test.case, run, test.expected), run)

    def passes(self, file: Original, source: str, tests: Sequence[Test]) -> bool:
        self.candidates -= 1
        return all(self.run(file, source, test).passed for test in tests)
