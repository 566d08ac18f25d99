"""The files of a new assignment, from a solution and perhaps its tests."""

import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.bank.draft import Draft, yaml_text
from grader.bank.scaffold import Scaffold
from grader.bank.solution import Solution
from grader.errors import AssignmentError, UsageError
from grader.files import read_source, read_text
from grader.model.verdicts import Submission

TEST_TOOLS = ("pytest", "gradescope_utils", "conftest")


class NewAssignment(Struct, frozen=True):
    files: dict[Path, bytes]
    """The YAML comes last."""
    notes: list[str]


def assignment_file(name: str) -> Path:
    return Path("assignments", f"{name}.yaml")


def reference_files(name: str, reference: Submission) -> dict[Path, bytes]:
    return {Path("reference", each): data for each, data in {f"{name}.py": reference.source, **reference.files}.items()}


def from_solution(name: str, reference: Submission, solution: Solution, kind: str) -> NewAssignment:
    files = reference_files(name, reference)
    given = solution.given_modules(reference.files) if kind == "function" else []
    if solution.given_classes and kind == "function":
        given.append(f"{name.replace('-', '_')}_given.py")
        files[Path("reference", given[-1])] = solution.given_source().encode()
    head = _head(name, kind, solution) | {"given": [f"../reference/{each}" for each in given]}
    with tempfile.TemporaryDirectory(prefix="grade-new-") as folder:
        draft = Draft(Path(folder), assignment_file(name), head, files)
        try:
            scaffold = Scaffold(draft, solution, kind)
        except AssignmentError as error:
            raise _refusal(reference, [error.problem]) from None
    if not scaffold.sections:
        raise _refusal(reference, scaffold.skipped)
    notes = [
        f"`{each.name}` is given to students, since the examples build its objects." for each in solution.given_classes
    ]
    notes += [f"`{each}` is a helper with no doctest, so it gets no cases of its own." for each in solution.helpers]
    if recursive := ", ".join(f"`{each.name}`" for each in scaffold.sections if each.rules.get("recursion")):
        notes.append(
            f"Recursion is required in {recursive}, as your solution recurses. To allow loops, remove `recursion`."
        )
    files[assignment_file(name)] = draft.text(scaffold.sections).encode()
    return NewAssignment(files, [*(notes if kind == "function" else ()), *scaffold.skipped])


def from_tests(name: str, reference: Submission, solution: Solution, tests: Sequence[Path]) -> NewAssignment:
    copies = {Path("assignments", name, file.name): read_source(file) for file in tests}
    keys = {"module": _module(reference, tests), "tests": [f"{name}/{file.name}" for file in tests]}
    files = reference_files(name, reference) | copies
    head = _head(name, "tests", solution)
    with tempfile.TemporaryDirectory(prefix="grade-new-") as folder:
        Draft(Path(folder), assignment_file(name), head, files)
        Path(folder, assignment_file(name)).write_text(yaml_text(head, keys), encoding="utf-8")
        try:
            count = len(Exercise(Path(folder, assignment_file(name))).expected)
        except AssignmentError as error:
            raise _refusal(reference, [error.problem.replace(f"{folder}/assignments/../", "")]) from None
    files[assignment_file(name)] = yaml_text(head, keys).encode()
    return NewAssignment(files, [f"Found {count} tests. Move any file that students must not see to `hidden_tests`."])


def _head(name: str, kind: str, solution: Solution) -> dict[str, Any]:
    title = re.sub(r"[-_]", " ", name).capitalize()
    return {
        "format": 1,
        "kind": kind,
        "title": title,
        "statement": solution.description and solution.description + "\n",
    }


def _module(reference: Submission, tests: Sequence[Path]) -> str:
    """The name under which the tests import the solution."""
    stem = Path(reference.name).stem
    imported = re.findall(r"(?m)^[ \t]*(?:>>> )?(?:from|import) +(\w+)", "\n".join(map(read_text, tests)))
    known = {*sys.stdlib_module_names, *TEST_TOOLS, *(Path(file).stem for file in [*map(str, tests), *reference.files])}
    others = [each for each in imported if each not in known]
    return stem if stem in others or not others else str(others[0])


def _refusal(reference: Submission, reasons: Sequence[str]) -> UsageError:
    return UsageError(" ".join([f"No assignment can be made of {reference.name}.", *reasons]))
