"""Grades faulty copies of the reference, and looks for an input against each one that gets full marks."""

import difflib
import os
import textwrap
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.errors import blamed_on
from grader.grading import grade_submission
from grader.model import Case, CaseResult, Submission, source_lines
from grader.runs import Budget, Run

MUTANTS = 300
MORE_CASES = 120
EFFORT_FACTOR = 4
EFFORT_FLOOR = 10_000
"""A generated input is dropped if it costs the reference much more than the dearest case."""
SLOW_INPUTS = 2


class Survivor(Struct, frozen=True):
    diff: str
    catcher: CaseResult | None
    """An input on which the mutant is wrong."""


class Mutation:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._language = exercise.registry.language_of(exercise.reference.name)
        self._source = self._language.text(exercise.reference.source)
        with blamed_on(f"The language {self._language.name}"):
            sources = list(self._language.mutants(self._source))
        self.possible = len(sources)
        count = min(self.possible, MUTANTS)
        self.mutants = [
            replace(exercise.reference, source=sources[index * self.possible // count].encode())
            for index in range(count)
        ]

    def survivor(self, mutant: Submission) -> Survivor | None:
        if self.first_failure(mutant, self._own_cases) or not grade_submission(self._exercise, mutant).passed:
            return None
        return Survivor(self._diff(mutant), self.first_failure(mutant, self.more_cases))

    def first_failure(self, mutant: Submission, cases: Iterable[tuple[Case, Run]]) -> CaseResult | None:
        kind, assignment = self._exercise.kind, self._exercise.assignment
        with blamed_on(f"The kind {kind.name}"), self._language.session(mutant, assignment) as session:
            for case, expected in cases:
                run = session.run(case.call, kind.budget(assignment, case, expected), traced=False)
                if faults := kind.judge(assignment, case, run, expected):
                    return CaseResult(case, run, expected, faults)
        return None

    def explain(self, survivor: Survivor) -> str:
        diff, catcher = textwrap.indent(survivor.diff, "  "), survivor.catcher
        if not catcher:
            tried = len(self.more_cases)
            why = f"{tried} more inputs show no mistake" if tried else "no more inputs could be generated"
            return f"A mutant gets full marks, and may well be correct: {why}.\n{diff}"
        with blamed_on(f"The kind {self._exercise.kind.name}"):
            shown = self._exercise.kind.describe(self._exercise.assignment, catcher)
        evidence = textwrap.indent(shown, "  ")
        return f"A wrong mutant gets full marks.\n{diff}\nAdd this input as a case to catch it:\n{evidence}"

    @cached_property
    def _own_cases(self) -> list[tuple[Case, Run]]:
        return _cheapest_first(zip(self._exercise.cases, self._exercise.expected, strict=True))

    @cached_property
    def more_cases(self) -> list[tuple[Case, Run]]:
        """Generated inputs that would do as cases: the reference handles them, at no unusual cost."""
        exercise, kind, assignment = self._exercise, self._exercise.kind, self._exercise.assignment
        budget = Budget(
            max(EFFORT_FACTOR * max(run.steps for run in exercise.expected), EFFORT_FLOOR),
            EFFORT_FACTOR * max(run.depth for run in exercise.expected) + 100,
        )
        usable, slow = [], 0
        with blamed_on(f"The kind {kind.name}"), self._language.session(exercise.reference, assignment) as session:
            for case in kind.more_cases(assignment, MORE_CASES):
                run = session.run(case.call, budget, traced=False)
                if not kind.judge(assignment, case, run, run):
                    usable.append((case, run))
                slow += bool(run.stop and run.stop.reason in ("time", "memory"))
                if slow == SLOW_INPUTS:
                    break
        return _cheapest_first(usable)

    def _diff(self, mutant: Submission) -> str:
        name = os.path.normpath(self._exercise.reference.name)
        before, after = source_lines(self._source), source_lines(self._language.text(mutant.source))
        return "\n".join(difflib.unified_diff(before, after, name, "mutant", n=1, lineterm=""))


def _cheapest_first(cases: Iterable[tuple[Case, Run]]) -> list[tuple[Case, Run]]:
    """A mutant that never ends uses up the smallest budget, and the input that is shown is a small one."""
    return sorted(cases, key=lambda pair: pair[1].steps)
