"""From a solution to the sections of an assignment whose cases catch the solution's mutants."""

import ast
import doctest
from collections.abc import Iterable, Sequence
from typing import Any

from grader.assignment.exercise import Exercise
from grader.assignment.inputs.answers import Solved
from grader.assignment.inputs.own import input_text
from grader.bank import sessions
from grader.bank.draft import Draft, Section
from grader.bank.guesses import guesses, parameters
from grader.bank.leaks import quoted_in
from grader.bank.more_inputs import answered, more_inputs
from grader.bank.mutation import Mutation
from grader.bank.solution import Definition, Solution
from grader.grading.grade import grade_submission
from grader.model import wire
from grader.model.calls import recurses
from grader.model.runs import Run
from grader.model.verdicts import Case

PUBLIC, HIDDEN = 3, 4
"""Cases for each function, besides the solution's own examples and those that mutants call for."""
EXAMPLES = 10
ROUNDS = 5


class Scaffold:
    def __init__(self, draft: Draft, solution: Solution, kind: str) -> None:
        self._draft, self._solution = draft, solution
        self.skipped: list[str] = []
        """What could not be used, and why."""
        made = [self._program()] if kind == "program" else map(self._section, solution.graded)
        self.sections = [section for section in made if section.cases and self._complete(section)]
        if self.sections:
            self._catch_mutants()
            exercise = draft.exercise(*self.sections)
            for case in quoted_in(exercise, exercise.statement):
                self._section_of(case).cases[_entry(case)] = False

    def _program(self) -> Section:
        section = Section("program", "Write the program.")
        found = answered(self._draft.exercise(Section("", "", cases={("stdin", ""): False})), self._solution.inputs)
        _add(section, [pair for pair in found if pair[1].output.strip()][:1], hidden=False)
        if not section.cases:
            self.skipped.append("Found no input for which it prints an answer. Write its YAML yourself.")
        return section

    def _section(self, definition: Definition) -> Section:
        name, is_class = definition.name, isinstance(definition, ast.ClassDef)
        task = f"the class {name}" if isinstance(definition, ast.ClassDef) else _header(definition)
        section = Section(name, f"Write {task}.\n\n{ast.get_docstring(definition) or ''}".strip())
        calls: list[str] = []
        for steps in self._solution.doctests(definition):
            session, dropped = sessions.from_doctest(self._draft, name, steps)
            kept = doctest.DocTestParser().get_examples(session)
            if not is_class and all(self._stands_alone(name, step) for step in kept):
                calls += [step.source.strip() for step in kept]
            elif session:
                section.cases[("session", session)] = False
            for step in dropped:
                self.skipped.append(
                    f"Left out the step `{' '.join(step.split())}` of `{name}`: it fails, or gives no data."
                )
        if isinstance(definition, ast.FunctionDef):
            self._add_calls(section, definition, [*calls, *self._solution.driver_calls(definition)])
        elif not section.cases:
            tried = (sessions.guessed(self._draft, definition, self._solution.separator, shift) for shift in (0, 1))
            for number, session in enumerate(filter(None, tried)):
                section.cases.setdefault(("session", session), number > 0)
        if not section.cases:
            example = (
                "a doctest" if is_class else f"a doctest, or a call such as print({name}(...)) at the end of the file"
            )
            self.skipped.append(f"Left out `{name}`: found no way to call it that gives data. Add {example}.")
        return section

    def _stands_alone(self, name: str, step: doctest.Example) -> bool:
        return _is_call_of(name, step) and bool(self._draft.run("session", f">>> {step.source}{step.want}"))

    def _add_calls(self, section: Section, function: ast.FunctionDef, examples: Sequence[str]) -> None:
        exercise = self._draft.exercise(Section("", "", cases={("call", f"{function.name}()"): False}))
        found = answered(exercise, examples[:EXAMPLES])
        if not found and not section.cases:
            tries = (
                answered(exercise, [f"{function.name}({each})"]) for each in guesses(function, self._solution.separator)
            )
            found = next(filter(None, tries), [])
        _add(section, found, hidden=False)
        section.rules |= _comparison(found)

    def _complete(self, section: Section) -> bool:
        """Adds variations of its first cases, and requires recursion if the solution recurses."""
        more = [
            pair for pair in more_inputs(self._draft.exercise(section)).valid if _entry(pair[0]) not in section.cases
        ]
        spread = more[:: max(len(more) // (PUBLIC + HIDDEN), 1)][: PUBLIC + HIDDEN]
        _add(section, spread[: 2 * PUBLIC : 2], hidden=False)
        _add(section, spread, hidden=True)
        exercise = self._draft.exercise(section)
        report = grade_submission(exercise, exercise.reference)
        if not report.passed:
            self.skipped.append(f"Left out `{section.name}`: it does not give the same results twice.")
        elif any(recurses(result.run) for result in report.results):
            section.rules["recursion"] = True
            if not grade_submission(self._draft.exercise(section), exercise.reference).passed:
                del section.rules["recursion"]
        return report.passed

    def _catch_mutants(self) -> None:
        """New cases lead to new variations, which may show more of the survivors to be wrong."""
        suspects = Mutation(self._exercise()).mutants
        for _round in range(ROUNDS):
            added: list[Solved] = []
            with Mutation(self._exercise()) as mutation:
                survivors = [survivor for mutant in suspects if (survivor := mutation.survivor(mutant))]
                for survivor in survivors:
                    if survivor.wrong and survivor.difference and not mutation.first_failure(survivor.mutant, added):
                        added.append((survivor.difference.case, survivor.difference.expected))
            if not added:
                return
            for pair in added:
                _add(self._section_of(pair[0]), [pair], hidden=True)
            suspects = [survivor.mutant for survivor in survivors if not survivor.wrong]

    def _exercise(self) -> Exercise:
        return self._draft.exercise(*self.sections)

    def _section_of(self, case: Case) -> Section:
        return next((section for section in self.sections if section.name == case.question), self.sections[0])


def _header(function: ast.FunctionDef) -> str:
    return f"{function.name}({', '.join(each.arg for each in parameters(function))})"


def _is_call_of(name: str, step: doctest.Example) -> bool:
    """Such a step can be a case by itself, and be varied."""
    return step.source.startswith(f"{name}(") and not step.exc_msg and step.want.count("\n") == 1


def _entry(case: Case) -> tuple[str, str]:
    return "call" if case.call.function else "stdin", input_text(case.call)


def _add(section: Section, solved: Iterable[Solved], *, hidden: bool) -> None:
    for case, _run in solved:
        section.cases.setdefault(_entry(case), hidden)


def _comparison(solved: Sequence[Solved]) -> dict[str, Any]:
    silent = [(case, run) for case, run in solved if run.value is None]
    aspects = {
        "result": len(silent) < len(solved),
        "printed": any(run.output for _case, run in silent),
        "arguments": any(_changes_arguments(case, run) for case, run in silent),
    }
    rules: dict[str, Any] = {}
    if aspects["printed"] or aspects["arguments"]:
        rules["compare"] = [name for name, needed in aspects.items() if needed]
    if any(_has_float(run.value) for _case, run in solved):
        rules["tolerance"] = 1e-9
    return rules


def _changes_arguments(case: Case, run: Run) -> bool:
    before = run.args_before if case.call.script else (*case.call.args, *case.call.kwargs.values())
    return bool(wire.encode(list(before)) != wire.encode(list(run.args)))


def _has_float(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple | set) else ()
    return isinstance(value, float) or any(map(_has_float, items))
