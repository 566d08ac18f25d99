"""From a solution to the YAML of an assignment whose cases catch the solution's mutants."""

import ast
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from grader.assignment.exercise import Exercise
from grader.assignment.inputs import Solved, answered, as_text, more_inputs
from grader.assignment.writing import as_yaml
from grader.bank import json_schema
from grader.bank.leaks import quoted_in
from grader.bank.mutation import Mutation
from grader.bank.solution import Solution, guesses, parameters
from grader.errors import AssignmentError, UsageError
from grader.grading.grade import grade_submission
from grader.model.calls import recurses
from grader.model.verdicts import Submission

PUBLIC, HIDDEN = 3, 4
"""Cases for each function, besides the solution's own examples and those that mutants call for."""
EXAMPLES = 10
ROUNDS = 5
HEADER = f"# yaml-language-server: $schema=../{json_schema.FILE}\n"


def assignment_text(assignment_id: str, reference: Submission, solution: Solution, kind: str) -> str:
    with tempfile.TemporaryDirectory(prefix="grade-new-") as folder:
        draft = _Draft(Path(folder), assignment_id, reference, solution, kind)
        try:
            draft.fill()
        except AssignmentError as error:
            raise UsageError(f"No assignment can be made of {reference.name}. {error.problem}") from None
        return draft.text()


class _Draft:
    def __init__(self, folder: Path, assignment_id: str, reference: Submission, solution: Solution, kind: str) -> None:
        for name, data in {**reference.files, f"{assignment_id}.py": reference.source}.items():
            (folder / "reference" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "reference" / name).write_bytes(data)
        self._file = folder / "assignments" / f"{assignment_id}.yaml"
        self._file.parent.mkdir()
        self._solution, self._name = solution, reference.name
        self._functions = solution.functions if kind == "function" else []
        self._key = "call" if kind == "function" else "stdin"
        headers = [f"{each.name}({', '.join(arg.arg for arg in parameters(each))})" for each in self._functions]
        task = f"Write {' and '.join(headers)}." if headers else "Write the program."
        self._head: dict[str, Any] = {
            "format": 1,
            "kind": kind,
            "title": re.sub(r"[-_]", " ", assignment_id).capitalize(),
            "statement": f"{task}\n\n{solution.description}".strip() + "\n",
        }
        bodies = [f"def {header}:\n    raise NotImplementedError" for header in headers]
        self._stub = {"stub": "\n\n\n".join(["# {{statement}}", *bodies]) + "\n"} if bodies else {}
        self._hidden: dict[str, bool] = {}
        """By the input of each case."""

    def text(self, inputs: Iterable[str] = ()) -> str:
        hidden = dict.fromkeys(inputs, False) or self._hidden
        cases = [
            {self._key: text} | ({"hidden": True} if hidden[text] else {})
            for text in sorted(hidden, key=hidden.__getitem__)
        ]
        parts = (part for part in (self._head, self._stub, {"cases": cases}) if part)
        return HEADER + "\n".join(map(as_yaml, parts))

    def fill(self) -> None:
        seeds = [pair for function in self._functions for pair in self._seeds(function)] or self._program_seeds()
        self._add(seeds, hidden=False)
        self._choose_comparison(seeds)
        more = [pair for pair in more_inputs(self._exercise()).valid if as_text(pair[0].call) not in self._hidden]
        for function in dict.fromkeys(case.call.function for case, _run in seeds):
            own = [pair for pair in more if pair[0].call.function == function]
            spread = own[:: max(len(own) // (PUBLIC + HIDDEN), 1)][: PUBLIC + HIDDEN]
            self._add(spread[: 2 * PUBLIC : 2], hidden=False)
            self._add(spread, hidden=True)
        exercise = self._exercise()
        report = grade_submission(exercise, exercise.reference)
        if not report.passed:
            raise AssignmentError(f"It does not give the same results twice: {report.findings[0].message}")
        if any(recurses(result.run) for result in report.results):
            self._head["recursion"] = True
            if not grade_submission(self._exercise(), exercise.reference).passed:
                del self._head["recursion"]
        self._catch_mutants()
        for case in quoted_in(self._exercise(), self._head["statement"]):
            self._hidden[as_text(case.call)] = False

    def _exercise(self, inputs: Iterable[str] = ()) -> Exercise:
        self._file.write_text(self.text(inputs), encoding="utf-8")
        return Exercise(self._file)

    def _add(self, solved: Iterable[Solved], *, hidden: bool) -> None:
        for case, _run in solved:
            self._hidden.setdefault(as_text(case.call), hidden)

    def _seeds(self, function: ast.FunctionDef) -> list[Solved]:
        exercise = self._exercise([f"{function.name}()"])
        found = answered(exercise, self._solution.examples(function)[:EXAMPLES])
        guessed = (answered(exercise, [guess]) for guess in guesses(function, self._solution.separator))
        found = found or next(filter(None, guessed), [])
        if not found:
            raise AssignmentError(
                f"Found no arguments for which `{function.name}` returns plain data. Add a call with literal "
                f"arguments at the end of the file, such as print({function.name}(...)), and check that it works."
            )
        return found

    def _program_seeds(self) -> list[Solved]:
        exercise = self._exercise([""])
        found = answered(exercise, self._solution.inputs)
        printing = [pair for pair in found if pair[1].output.strip()]
        if not printing:
            raise AssignmentError("Found no input for which it prints an answer. Write its YAML yourself.")
        return printing[:1]

    def _choose_comparison(self, seeds: list[Solved]) -> None:
        if not self._functions:
            return
        silent = [(case, run) for case, run in seeds if run.value is None]
        aspects = {
            "result": len(silent) < len(seeds),
            "printed": any(run.output for _case, run in silent),
            "arguments": any(list(run.args) != [*case.call.args, *case.call.kwargs.values()] for case, run in silent),
        }
        if aspects["printed"] or aspects["arguments"]:
            self._head["compare"] = [name for name, needed in aspects.items() if needed]
        if any(_has_float(run.value) for _case, run in seeds):
            self._head["tolerance"] = 1e-9

    def _catch_mutants(self) -> None:
        """New cases lead to new variations, which may show more of the survivors to be wrong."""
        suspects = Mutation(self._exercise()).mutants
        for _round in range(ROUNDS):
            mutation = Mutation(self._exercise())
            survivors = [survivor for mutant in suspects if (survivor := mutation.survivor(mutant))]
            added: list[Solved] = []
            for survivor in survivors:
                if survivor.wrong and survivor.difference and not mutation.first_failure(survivor.mutant, added):
                    added.append((survivor.difference.case, survivor.difference.expected))
            if not added:
                return
            self._add(added, hidden=True)
            suspects = [survivor.mutant for survivor in survivors if not survivor.wrong]


def _has_float(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple | set) else ()
    return isinstance(value, float) or any(map(_has_float, items))
