"""Reads the test files of okpy and of otter. They are parsed, and never run."""

import ast
import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.bank.porting.rendering import PortedGroup, PortedTest, indented, quoted
from grader.errors import UsageError

TEST_FILE = re.compile(r"""(?m)^OK_FORMAT *=|^test *= *\{(?s:.*)["']suites["']""")
OTTER_SETTINGS = {"OK_FORMAT", "name", "points", "all_or_nothing"}
PARTLY = "A question earns part of its points for each test that passes. {tool} gave none unless all did, in: {names}."


class _Case(Struct):
    code: str = ""
    hidden: bool | None = None
    locked: bool = False
    points: float | None = None
    failure_message: str | None = None


class _Suite(Struct):
    cases: list[_Case]
    type: str = "doctest"
    scored: bool = True
    setup: str = ""
    teardown: str = ""


class _Spec(Struct):
    suites: list[_Suite]
    points: float | list[float] | None = None
    all_or_nothing: bool = False


class OkConfig(Struct):
    """An assignment's .ok file."""

    src: list[str]
    tests: dict[str, str] = {}
    default_tests: list[str] = []
    name: str = ""

    @classmethod
    def read(cls, path: str, text: str) -> "OkConfig":
        try:
            return msgspec.convert(json.loads(text), cls)
        except ValueError as error:
            raise UsageError(f"Cannot read {path}: {error}.") from None

    def names(self, path: str, kind: str) -> list[str]:
        """What the entries of this kind pick in a file: a function's name, or "" for all."""
        entries = (entry.partition(":") for entry, its_kind in self.tests.items() if its_kind == kind)
        return [name for pattern, _colon, name in entries if fnmatchcase(path, pattern)]


class OkReader:
    def __init__(self, solution: str) -> None:
        self._solution, self._words = solution, set(re.findall(r"\w+", solution))
        self.groups: list[PortedGroup] = []
        self._lost: list[str] = []
        self._all_or_nothing: dict[str, list[str]] = {"okpy": [], "otter": []}

    @property
    def lost(self) -> list[str]:
        scoring = self._all_or_nothing.items()
        return self._lost + [PARTLY.format(tool=tool, names=", ".join(names)) for tool, names in scoring if names]

    def add_file(self, path: str, text: str) -> None:
        name = PurePosixPath(path).stem
        try:
            tree = ast.parse(text)
            settings = {
                node.targets[0].id: ast.literal_eval(node.value)
                for node in tree.body
                if isinstance(node, ast.Assign)
                and isinstance(node.targets[0], ast.Name)
                and node.targets[0].id in {"test", *OTTER_SETTINGS}
            }
            if "test" in settings:
                self.add_spec(name, settings["test"], is_otter="otter" in self._words or "OK_FORMAT" in settings)
            else:
                self._add_functions(name, tree, settings)
        except (SyntaxError, ValueError):
            self._lost.append(f"{path}: it is not valid Python, or works out its tests as it runs.")

    def add_spec(self, name: str, data: Any, *, is_otter: bool = True) -> None:
        try:
            spec = msgspec.convert(data, _Spec, strict=False)
        except msgspec.ValidationError as error:
            self._lost.append(f"{name}: {error}.")
            return
        if is_otter:
            cases = [case for suite in spec.suites for case in suite.cases]
            bodies = [f"ported.run_otter(work, {quoted(examples=case.code)})" for case in cases]
            self._add_otter(
                name, spec, [(case, body) for case, body in zip(cases, bodies, strict=True) if case.code.strip()]
            )
        elif tests := tuple(test for suite in spec.suites for test in self._ok_tests(name, suite)):
            self.groups.append(PortedGroup(name, spec.points if isinstance(spec.points, float) else 1, tests))
            if any(len(suite.cases) > 1 and suite.type == "doctest" for suite in spec.suites) and spec.points:
                self._all_or_nothing["okpy"].append(name)

    def add_doctests(self, source: str, names: list[str]) -> None:
        """okpy gives a point for the examples of each function, class and method."""
        for name, node in _definitions(ast.parse(source), ""):
            if ">>>" in (text := ast.get_docstring(node) or "") and (name in names or "" in names):
                self.groups.append(
                    PortedGroup(name, 1, (PortedTest(f"ported.run_ok(work, {quoted(examples=_for_doctest(text))})"),))
                )

    def _ok_tests(self, name: str, suite: _Suite) -> Iterator[PortedTest]:
        if suite.type != "doctest":
            self._lost.append(f"{name}: a suite of the type `{suite.type}`. Only `doctest` suites test Python code.")
            return
        cases = [case for case in suite.cases if case.code.strip() and not case.locked]
        if locked := sum(case.locked for case in suite.cases):
            self._lost.append(f"{name}: {locked} locked, with no answer to read. Use the unlocked file.")
        for case in cases:
            texts = quoted(examples=_for_doctest(case.code), setup=suite.setup, teardown=suite.teardown)
            yield PortedTest(f"ported.run_ok(work, {texts})", suite.scored / len(cases), bool(case.hidden))

    def _add_functions(self, name: str, tree: ast.Module, settings: Mapping[str, Any]) -> None:
        """otter's exception-based format. A function gets the student's values under the names of its parameters."""
        marks = {
            node: mark
            for node in tree.body
            if isinstance(node, ast.FunctionDef)
            for mark in node.decorator_list
            if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("test_case")
        }
        others = [node for node in tree.body if node not in marks and not _bound(node) & {"test_case", *OTTER_SETTINGS}]
        cases = []
        for function, mark in marks.items():
            options = dict(zip(("name", "points", "hidden"), mark.args, strict=False))
            options |= {str(keyword.arg): keyword.value for keyword in mark.keywords}
            case = msgspec.convert(
                {"hidden": False} | {key: ast.literal_eval(value) for key, value in options.items()}, _Case
            )
            taken = [f"{parameter.arg} = {self._value(parameter.arg)}" for parameter in function.args.args]
            lines = [*map(ast.unparse, _needed(function, others)), *taken, *map(ast.unparse, function.body)]
            cases.append((case, "\n".join(lines)))
        self._add_otter(name, msgspec.convert({**settings, "suites": []}, _Spec), cases)

    def _value(self, parameter: str) -> str:
        return "vars(work)" if parameter == "env" else f"work.{parameter}" if parameter in self._words else "None"

    def _add_otter(self, name: str, spec: _Spec, cases: list[tuple[_Case, str]]) -> None:
        """Cases without points share what the others leave of the file's, or 1 point if none has any."""
        written = [case.points for case, _body in cases]
        written = [*spec.points] if isinstance(spec.points, list) else written
        given = sum(points or 0 for points in written)
        left = max(spec.points - given, 0) if isinstance(spec.points, float) else float(not given)
        tests = []
        for (case, body), points in zip(cases, written, strict=False):
            if case.failure_message:
                body = f"with ported.saying({case.failure_message!r}):\n{indented(body)}"
            tests.append(
                PortedTest(body, left / written.count(None) if points is None else points, case.hidden is not False)
            )
        if ".check(" in self._solution:
            tests = [replace(test, check=name) for test in tests]
        if tests:
            self.groups.append(PortedGroup(name, sum(test.weight for test in tests), tuple(tests)))
        if spec.all_or_nothing and len(tests) > 1:
            self._all_or_nothing["otter"].append(name)


def _for_doctest(examples: str) -> str:
    """The examples as doctest reads them, less okpy's notes under an answer."""
    return re.sub(r"(?m)^# *(explanation|choice):.*\n?", "", textwrap.dedent(examples))


def _definitions(owner: ast.Module | ast.ClassDef, prefix: str) -> Iterator[tuple[str, Any]]:
    for node in owner.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node, f"{prefix}{node.name}.")


def _bound(node: ast.stmt) -> set[str]:
    with suppress(AttributeError):
        return {node.name}  # type: ignore[attr-defined]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


def _needed(function: ast.FunctionDef, statements: list[ast.stmt]) -> list[ast.stmt]:
    """The top-level statements that a test uses. The others may serve a hidden one."""
    users: list[ast.stmt] = [function]
    for user in users:
        names = {part.id for part in ast.walk(user) if isinstance(part, ast.Name)}
        users += [node for node in statements if node not in users and _bound(node) & names]
    return [node for node in statements if node in users]
