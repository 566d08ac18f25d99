"""Tests from another grader, and the pytest files that they become."""

import ast
import re
import textwrap
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.questions import MOST_QUESTIONS


class PortedTest(Struct, frozen=True):
    body: str
    """Statements, in which `work` is the student's module and `ported` is carried/ported.py."""
    weight: float = 1
    """Its share of its group's points, beside the other weights."""
    hidden: bool = False
    cell: int | None = None
    """For a notebook's cell, its position among the code cells. Its names are then the notebook's own."""
    name: str = ""
    check: str = ""
    """For otter, the question as a notebook's `check` names it."""


class PortedGroup(Struct, frozen=True):
    """What the other grader gives one score for."""

    name: str
    points: float
    tests: tuple[PortedTest, ...]

    @property
    def class_name(self) -> str:
        return "Test_" + re.sub(r"\W+", "_", self.name)


def named(groups: Sequence[PortedGroup]) -> list[PortedGroup]:
    """Gives each group a name that a question may have, and each test a number."""
    found: list[PortedGroup] = []
    for group in groups:
        name = " ".join(re.sub(r"[^\w.()-]+", " ", group.name).split()).lstrip(".()- ")[:50] or "q"
        if any(other.class_name.lower() == replace(group, name=name).class_name.lower() for other in found):
            name = f"{name} ({len(found) + 1})"
        tests = (replace(test, name=f"test_{number}") for number, test in enumerate(group.tests, 1))
        found.append(PortedGroup(name, group.points, tuple(tests)))
    return found


def without(groups: Sequence[PortedGroup], tests: Collection[tuple[str, ...]]) -> list[PortedGroup]:
    """The groups less these tests, each named by its class and function.

    A group keeps its points while it has a test.
    """
    rest = (
        replace(group, tests=tuple(test for test in group.tests if (group.class_name, test.name) not in tests))
        for group in groups
    )
    return [group for group in rest if group.tests]


def rendered(
    groups: Sequence[PortedGroup], modules: Sequence[str], folder: str, checksums: Sequence[int]
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The test files, and the keys that name them in `folder`. `checksums` are those of an nbgrader notebook."""
    if not any(group.points for group in groups):
        groups = [replace(group, points=1) for group in groups]
    stem = modules[0].rpartition(".")[2]
    paths = {False: f"test_{stem}.py", True: f"test_{stem}_hidden.py"}
    imports = [f"import {modules[0]} as work", *(f"import {module}" for module in modules[1:])]
    heading = "\n".join(["import pytest", "", "import ported", *imports])
    if any(test.check for group in groups for test in group.tests):
        start = f'from ported_cells import Notebook\n\nnotebook = Notebook("{modules[0]}")\nimport'
        heading = heading.replace("import ported\nimport", f"import ported\n{start}")
    elif checksums:
        numbers = textwrap.fill(repr(list(checksums)), 116, initial_indent="    ", subsequent_indent="    ")
        made = f'notebook = Notebook(\n    "{modules[0]}",\n{numbers},\n)'
        heading = f"import pytest\n\nfrom ported_cells import Notebook\n\n{made}"
    classes = {hidden: [text for group in groups if (text := _class(group, hidden))] for hidden in paths}
    files = {
        paths[hidden]: "\n\n\n".join([heading, *texts]).encode() + b"\n" for hidden, texts in classes.items() if texts
    }

    def entries(part: Sequence[PortedGroup]) -> dict[str, Any]:
        keys: dict[str, Any] = {"points": round(sum(group.points for group in part), 2)}
        for group in part:
            for hidden in sorted({test.hidden for test in group.tests}):
                entry = f"{folder}/{paths[hidden]}::{group.class_name}"
                keys.setdefault("hidden_tests" if hidden else "tests", []).append(entry)
        return keys

    # A question must have points, so a group without any joins the one before it.
    questions: dict[str, list[PortedGroup]] = {group.name: [] for group in groups if group.points}
    current = next(iter(questions))
    for group in groups:
        current = group.name if group.points else current
        questions[current].append(group)
    if not 1 < len(questions) <= MOST_QUESTIONS:
        return files, entries(groups)
    return files, {"questions": [{"name": name} | entries(part) for name, part in questions.items()]}


def _class(group: PortedGroup, hidden: bool) -> str:
    total = sum(test.weight for test in group.tests)
    methods = []
    for test in (test for test in group.tests if test.hidden == hidden):
        share = test.weight / total if total else 1 / len(group.tests)
        body = f"notebook.run_to_check({test.check!r})\n{test.body}" if test.check else test.body
        marks = [
            f"@pytest.mark.weight({group.points * share:.6g})",
            *[f"@notebook.cell({test.cell})"] * (test.cell is not None),
        ]
        methods.append(indented("\n".join([*marks, f"def {test.name}(self):", indented(body)])))
    return f"class {group.class_name}:\n" + "\n\n".join(methods) if methods else ""


def indented(code: str) -> str:
    """Lines inside a string stay as they are, except in the examples that `quoted` wrote."""
    texts = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant | ast.JoinedStr))
    lines = code.split("\n")
    kept = {
        number
        for node in texts
        if not re.search(r'(examples|setup|teardown)=r"""$', lines[node.lineno - 1])
        for number in range(node.lineno, node.end_lineno or 0)
    }
    return "\n".join(line if number in kept or not line else f"    {line}" for number, line in enumerate(lines))


def quoted(**examples: str) -> str:
    """Keyword arguments that hold doctest examples, whose margin does not matter."""
    texts = {name: textwrap.dedent(text).strip("\n").rstrip() for name, text in examples.items() if text.strip()}
    return ", ".join(
        f"{name}={text!r}" if '"""' in text else f'{name}=r"""\n{textwrap.indent(text, "    ")}\n    """'
        for name, text in texts.items()
    )
