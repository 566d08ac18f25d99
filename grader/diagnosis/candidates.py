"""Tries candidates for a fix on cases, within a budget that does not depend on the clock."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.diagnosis.variants import Variants
from grader.model.runs import Budget, Run
from grader.model.schema import Assignment
from grader.model.values import size_of
from grader.model.verdicts import Case
from grader.plugins.parts import Kind

STEPS = 3_000_000
RUN_STEPS = 200
"""What starting a run counts as."""
KILLED_STEPS = 1_000_000
"""What a run that ended with its process counts as."""
PATIENT_STEPS = 50_000
STEP_FACTOR, STEP_FLOOR = 10, 300
DEPTH_FACTOR, DEPTH_FLOOR = 3, 30


def encoded(source: str) -> bytes:
    """With a mark, so that a line in it that names another encoding is not obeyed."""
    return source.encode("utf-8-sig")


class Test(Struct, frozen=True, eq=False):
    case: Case
    expected: Run
    budget: Budget
    size: tuple[int, int]
    allowed_steps: int
    """In a real grading."""


class TestRun(Struct, frozen=True):
    passed: bool
    run: Run


class CandidateRunner:
    def __init__(self, kind: Kind[Any], assignment: Assignment, variants: Variants, candidates: int) -> None:
        self._kind, self._assignment, self._variants = kind, assignment, variants
        self.candidates, self.steps = candidates, STEPS
        """What is left of the budget."""

    def test(self, case: Case, expected: Run, own: Run | None = None) -> Test:
        """Many candidates never end, so each gets only a few times what the reference or the student needed."""
        whole, call = self._kind.budget(self._assignment, case, expected), case.call
        size = size_of([call.args, call.kwargs, call.globals, call.stdin, call.script])
        needed = [expected, own] if own and not own.stop else [expected]
        steps = STEP_FLOOR + STEP_FACTOR * max(run.steps for run in needed) + size**2
        depth = DEPTH_FLOOR + DEPTH_FACTOR * max(run.depth for run in needed) + size
        budget = Budget(min(steps, whole.steps), min(depth, whole.depth))
        return Test(
            case, expected, budget, (expected.steps, size_of([call.args, size], numbers_count=True)), whole.steps
        )

    def patient(self, test: Test) -> Test:
        """For a candidate that has passed enough to deserve it: its method may be slower than the reference's."""
        whole = self._kind.budget(self._assignment, test.case, test.expected)
        return replace(test, budget=Budget(min(whole.steps, max(test.budget.steps, PATIENT_STEPS)), whole.depth))

    def run(self, source: str, test: Test, *, coverage: bool = False) -> TestRun:
        call = replace(test.case.call, coverage=True) if coverage else test.case.call
        run = self._variants.run(encoded(source), call, test.budget)
        killed = run.stop and run.stop.reason in ("time", "memory", "crash")
        self.steps -= KILLED_STEPS if killed else RUN_STEPS + max(run.steps, 0)
        # Calls that branch without going too deep may only be slow. The fresh grading has the steps to tell.
        branches = run.stop and run.stop.reason == "steps" and not run.stop.line
        if branches and test.allowed_steps > STEP_FACTOR * test.budget.steps:
            return TestRun(True, run)
        return TestRun(not self._kind.judge(self._assignment, test.case, run, test.expected), run)

    def passes(self, source: str, tests: Sequence[Test]) -> bool:
        self.candidates -= 1
        return all(self.run(source, test).passed for test in tests)
