"""Runs candidates for a fix on test cases, and charges the search for it."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.explain import effort as limits
from grader.explain.effort import Effort
from grader.explain.patches import OriginalFile
from grader.explain.variants import Variants
from grader.model.calls import Budget
from grader.model.project import Submission
from grader.model.runs import Run, Stop
from grader.model.schema import Assignment
from grader.model.values import size_of
from grader.model.verdicts import Case, CaseResult
from grader.plugins.parts import Kind

FIRST_RUN = 4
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
    killed: Run | None = None
    """The student's own run, if its process had to be ended. That is too slow to repeat."""


class TestRun(Struct, frozen=True):
    passed: bool
    run: Run


class CandidateRunner:
    def __init__(
        self, kind: Kind[Any], assignment: Assignment, variants: Variants, effort: Effort, results: Sequence[CaseResult]
    ) -> None:
        """`results` are the student's own."""
        self._kind, self._assignment, self._variants, self.effort = kind, assignment, variants, effort
        self._seconds = variants.language.search_seconds / 3
        self.candidates = variants.language.candidates
        self._loaded, self._variant = ("", ""), variants.original
        self._prepared: set[tuple[str, str]] = set()
        self._runs = limits.runs_allowed(variants.original, assignment)
        numbers = {result.run.value for result in results if type(result.run.value) is int and not result.passed}
        self._answers_with_digits = bool(numbers) and numbers <= {0, 1}
        self._answers_with_truths = any(type(result.run.value) is bool for result in results)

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
        order = expected.steps, size_of([call.args, size], numbers_count=True)
        return Test(case, expected, budget, order, whole.steps, student if student and _was_killed(student) else None)

    def with_more_steps(self, test: Test) -> Test:
        """The test with a larger budget, for a promising candidate whose method may be slower than the reference's."""
        whole = self._kind.budget(self._assignment, test.case, test.expected)
        return replace(test, budget=Budget(min(whole.steps, max(test.budget.steps, GENEROUS_STEPS)), whole.depth))

    def prepare(self, file: OriginalFile, source: str, coming: Iterable[tuple[OriginalFile, str]], test: Test) -> None:
        """Has a candidate compiled with some of those that are `coming`, if the language gains by that."""
        variants = self._variants
        if variants.language.group > 1 and (file.path, source) not in self._prepared:
            new = (candidate for candidate in coming if (candidate[0].path, candidate[1]) not in self._prepared)
            group = [(file, source), *islice(new, variants.language.group - 1)]
            self._prepared.update((other.path, text) for other, text in group)
            variants.prepare([_variant(variants.original, *candidate) for candidate in group], test.case.call)

    def run(self, file: OriginalFile, source: str, test: Test, *, coverage: bool = False) -> TestRun:
        if self.effort.is_overdrawn:
            return TestRun(False, Run(Stop("skipped")))
        variants, starts, seconds = self._variants, self._variants.starts, self._seconds
        left, is_first = self.effort.left, not self._loaded[0]
        if is_first:
            # The first run may have to import something. By its coverage, a test runner knows that a search begins.
            coverage, seconds = True, seconds * (1 if test.killed else FIRST_RUN)
        if self._loaded != (file.path, source):
            self._loaded, self._variant = (file.path, source), _variant(variants.original, file, source)
            self.effort.charge_compiling(file.size)
        call = replace(test.case.call, coverage=True) if coverage else test.case.call
        run = variants.run(self._variant, call, test.budget, seconds=seconds)
        self.effort.charge_starts(variants.starts - starts)
        self.effort.charge(1, self._runs)
        self.effort.charge(max(run.steps, 0) * (3 if coverage else 1), limits.STEPS)
        self.effort.charge(_was_killed(run), limits.KILLED_RUNS)
        if not is_first:
            self.effort.check_time(variants.cpu_seconds, left - self.effort.left)
        # A recursion that runs out of steps may only be slow. It passes here, and the final grading decides.
        branches = run.stop and run.stop.reason == "steps" and not run.stop.line
        if branches and test.allowed_steps > STEP_FACTOR * test.budget.steps:
            return TestRun(True, run)
        is_a_count = type(test.expected.value) is bool and type(run.value) is int and not self._answers_with_digits
        is_a_truth = type(test.expected.value) is int and type(run.value) is bool and not self._answers_with_truths
        is_misfit = is_a_count or is_a_truth
        return TestRun(not is_misfit and not self._kind.judge(self._assignment, test.case, run, test.expected), run)

    def passes(self, file: OriginalFile, source: str, tests: Sequence[Test]) -> bool:
        return all(self.run(file, source, test).passed for test in tests)


def _was_killed(run: Run) -> bool:
    return bool(run.stop and run.stop.reason in ("time", "memory", "crash"))


def _variant(work: Submission, file: OriginalFile, source: str) -> Submission:
    for text in file.unused:
        source = source.replace(text, "\n" * text.count("\n"), 1)
    return work.with_file(file.path, encoded(source))
