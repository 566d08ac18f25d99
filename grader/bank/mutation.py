"""Grades faulty copies of the reference, and looks for an input against each one that gets full marks."""

import difflib
import os
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from math import inf

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.bank.more_inputs import Inputs, cheapest_first, more_inputs
from grader.errors import GraderError
from grader.explain.variants import Variants
from grader.grading.grade import grade_submission
from grader.inputs.answers import Solved
from grader.model.calls import Budget, Call
from grader.model.edits import FunctionOutline
from grader.model.project import Submission, source_lines
from grader.model.runs import Run
from grader.model.schema import Assignment, Limits
from grader.model.verdicts import CaseResult
from grader.trusted import blamed_on

MUTANTS = 300
BY_LUCK = ("memory-error", "undefined-behaviour")
STEPS_PER_RUN, RUNS_PER_START, RUNS_PER_KILL = 500, 60, 5_000
"""Work is counted in short runs. These give the cost of steps, of a new process, and of a run that had to be ended."""


class OutOfWork(GraderError):
    """A Mutation has done all the work that it was allowed."""


class Survivor(Struct, frozen=True):
    mutant: Submission
    difference: CaseResult | None
    """An input on which it differs from the reference."""
    wrong: bool
    """Whether the exercise allows that input, which proves the mutant wrong."""


class Mutation:
    """Keeps a sandbox warm while it is used as a context manager."""

    def __init__(self, exercise: Exercise, work: float = inf) -> None:
        self._exercise = exercise
        self._language = exercise.language
        files = self._language.listing(exercise.reference).files
        self._files = files if exercise.solution.work else {exercise.reference.main: exercise.reference_text}
        """The text of each file that students write."""
        self.work_left = work
        self._variants: dict[Limits, Variants] = {}

    def __enter__(self) -> "Mutation":
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _close(self) -> None:
        for variants in self._variants.values():
            variants.close()

    @cached_property
    def _sources(self) -> list[tuple[str, str]]:
        """The path and the changed text of each mutant."""
        found = []
        with blamed_on(f"The language {self._language.name}"):
            for path, source in self._files.items():
                lines, copied = source_lines(source), self._copied_lines(source)
                for mutant in self._language.mutants(source):
                    if not copied or min(_changed_lines(lines, mutant), default=-1) not in copied:
                        found.append((path, mutant))
        return found

    def _copied_lines(self, source: str) -> set[int]:
        """Where a file repeats the given code, which students do not write."""
        given = self._exercise.assignment.given_sources(self._language.suffixes)
        own = self._language.without_copies(source, given) if given else source
        return _changed_lines(source_lines(source), own)

    @property
    def possible(self) -> int:
        return len(self._sources)

    @cached_property
    def mutants(self) -> list[Submission]:
        count = min(self.possible, MUTANTS)
        chosen = (self._sources[index * self.possible // count] for index in range(count))
        return [self._exercise.reference.with_file(path, source.encode()) for path, source in chosen]

    @cached_property
    def inputs(self) -> Inputs:
        return more_inputs(self._exercise)

    def survivor(self, mutant: Submission) -> Survivor | None:
        exercise = self._exercise
        cases = exercise.solved_cases
        if exercise.assignment.suite():  # tests may share state, so they need their order and a new process
            self._close()
        else:
            cases = cheapest_first(cases)
        # Only a full grading runs the assignment's checks. It is slow, so most mutants are caught before it.
        if self.first_failure(mutant, cases) or self.loses_marks(mutant):
            return None
        failure = self.first_failure(mutant, self.inputs.valid)
        return Survivor(mutant, failure or self.first_failure(mutant, self.inputs.doubtful), failure is not None)

    def loses_marks(self, mutant: Submission) -> bool:
        """Grades it in full. One that passes by luck is told so in a remark, and no case could be sure to catch it."""
        report = grade_submission(self._exercise, mutant)
        return bool(report.findings) or any(remark.code in BY_LUCK for remark in report.remarks)

    def near(self, mutant: Submission, cases: Sequence[Solved]) -> Sequence[Solved]:
        """The cases that call the changed function, by themselves or through others. If none is seen to, all."""
        path = self._changed_file(mutant)
        changed = _changed_lines(source_lines(self._files[path]), self._language.text(mutant.project[path]))
        line, functions = min(changed, default=0) + 1, self._functions
        names = {function.name for function in functions[path] if function.first <= line <= function.last}
        everywhere = [function for outline in functions.values() for function in outline]
        while callers := {function.name for function in everywhere if names & {*function.calls}} - names:
            names |= callers
        return [(case, run) for case, run in cases if names & {*case.call.function}] or cases

    @cached_property
    def _functions(self) -> dict[str, list[FunctionOutline]]:
        with blamed_on(f"The language {self._language.name}"):
            outlines = {path: self._language.outline(source) for path, source in self._files.items()}
        return {path: [function for function in outline if function.name] for path, outline in outlines.items()}

    def compiled_in_groups(self, mutants: Sequence[Submission]) -> Iterator[Submission]:
        """Yields the mutants, which are compiled several at a time if the language gains by that."""
        size, cases = self._language.group, self._exercise.solved_cases
        for start in range(0, len(mutants), size):
            if len(group := mutants[start : start + size]) > 1:
                case, _run = self.near(group[0], cases)[0]
                self._variants_for(self._exercise.question_of(case).assignment).prepare(group, case.call)
            yield from group

    def first_failure(self, mutant: Submission, cases: Iterable[Solved]) -> CaseResult | None:
        kind = self._exercise.kind
        with blamed_on(f"The kind {kind.name}"):
            for case, expected in cases:
                assignment = self._exercise.question_of(case).assignment
                budget = kind.budget(assignment, case, expected)
                run = self._run(assignment, mutant, case.call, budget)
                if faults := kind.judge(assignment, case, run, expected):
                    return CaseResult(case, run, expected, faults)
        return None

    def _variants_for(self, assignment: Assignment) -> Variants:
        if assignment.limits not in self._variants:
            self._variants[assignment.limits] = Variants(self._language, self._exercise.reference, assignment)
        return self._variants[assignment.limits]

    def _run(self, assignment: Assignment, mutant: Submission, call: Call, budget: Budget) -> Run:
        if self.work_left <= 0:
            raise OutOfWork
        variants = self._variants_for(assignment)
        starts = variants.starts
        run = variants.run(mutant, call, budget)
        killed = run.stop and run.stop.reason in ("time", "memory")
        self.work_left -= RUNS_PER_KILL if killed else 1 + max(run.steps, 0) // STEPS_PER_RUN
        self.work_left -= RUNS_PER_START * (variants.starts - starts)
        return run

    def explain(self, survivor: Survivor) -> str:
        diff, difference = textwrap.indent(self._diff(survivor.mutant), "  "), survivor.difference
        if not difference:
            tried = len(self.inputs.valid)
            why = f"no mistake showed on {tried} more inputs" if tried else "no more inputs could be generated"
            return f"A mutant gets full marks, and may be correct: {why}.\n{diff}"
        with blamed_on(f"The kind {self._exercise.kind.name}"):
            shown = self._exercise.kind.describe(self._exercise.question_of(difference.case).assignment, difference)
        evidence = textwrap.indent("\n".join(dict.fromkeys([shown, *difference.faults.values()])), "  ")
        if not survivor.wrong:
            advice = "If the exercise allows this input, which is unlike the cases, add it"
            return f"A mutant gets full marks, and may be correct.\n{diff}\n{advice}:\n{evidence}"
        otherwise = " (or, if it is not allowed, a `generate` case that says what is)" if self.inputs.guessed else ""
        return f"A wrong mutant gets full marks.\n{diff}\nTo catch it, add this input{otherwise}:\n{evidence}"

    def _changed_file(self, mutant: Submission) -> str:
        reference = self._exercise.reference
        return next((path for path in self._files if mutant.project[path] != reference.project[path]), reference.main)

    def _diff(self, mutant: Submission) -> str:
        reference, path = self._exercise.reference, self._changed_file(mutant)
        name = os.path.normpath(reference.name.removesuffix(os.path.normpath(reference.main)) + path)
        before, after = source_lines(self._files[path]), source_lines(self._language.text(mutant.project[path]))
        return "\n".join(difflib.unified_diff(before, after, name, "mutant", n=1, lineterm=""))


def _changed_lines(lines: list[str], source: str) -> set[int]:
    return {index for index, (old, new) in enumerate(zip_longest(lines, source_lines(source))) if old != new}
