"""Turns what a test raised into the fields of a Verdict, and into a stop if the student's own code failed."""

import ast
import doctest
import inspect
import linecache
import os
import re
import sys
import textwrap
import traceback
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pytest

from grader.languages.python.harness.driver_code import TopLevelStatement
from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.monitor import Halt
from grader.languages.python.harness.toplevel import ForgivingTopLevel, RunningStatement
from grader.languages.python.suites.harness.doctests import described
from grader.languages.python.suites.harness.missing import MissingParts, Stop, Undefined, is_students_module

TEXT = 2_000
Ending = tuple[list[Any], Stop | None]


class SuiteTopLevel(ForgivingTopLevel):
    """Says which file is missing, where the student's own import of it fails."""

    missing: MissingParts
    lines: range | None = None
    """Those of the main file that are to run, if not all. See cells.py."""

    def admits(self, running: RunningStatement) -> bool:
        nodes, lines = running.statement.nodes, self.lines
        is_left = lines is not None and not any(node.lineno in lines for node in nodes)
        return not (is_left and running.source is self.project.source(self.project.main)) and super().admits(running)

    def note_failure(self, statement: TopLevelStatement, error: BaseException) -> None:
        stop = self.missing.file_behind(error) if isinstance(error, ModuleNotFoundError) else None
        if stop := error.stop if isinstance(error, Undefined) else stop:
            self.blame(statement, stop)
        else:
            super().note_failure(statement, error)


class Explainer:
    def __init__(self, loading: SuiteTopLevel, files: Iterable[str]) -> None:
        self._loading, self.missing = loading, loading.missing
        self._files = {os.path.abspath(path): path for path in files}

    def explain(self, error: BaseException) -> Ending:
        while isinstance(grouped := getattr(error, "exceptions", None), tuple) and grouped:  # of several teardowns
            error = grouped[0]
        place, statement = _failed_statement(error, self._files)
        if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
            statement, difference = described(error)
            if isinstance(error, doctest.DocTestFailure):
                return ["failed", difference[:TEXT], place, statement[-TEXT:]], None
            error = error.exc_info[1]
        outcome, message, stop = self._cause(error)
        return [outcome, message[:TEXT], place, statement[-TEXT:]], stop

    def _cause(self, error: BaseException) -> tuple[str, str, Stop | None]:
        if isinstance(error, pytest.FixtureLookupError):
            return "failed", f"fixture {error.argname!r} not found", None
        stop = stop_for(error)
        in_students_code = bool(stop.get("frames"))
        name = getattr(error, "name", None) if in_students_code else _undefined(error)
        if earlier := self._earlier_failure(error, name):
            return "failed", "", earlier
        if name and not in_students_code:
            return "undefined", name, stop | {"reason": "exception", "error": "NameError", "message": name}
        if in_students_code or stop["reason"] != "exception":
            return "failed", "", stop
        message = stop["message"]
        if isinstance(error, TypeError) and re.search(r"\(\) (takes|missing|got) .*argument", message):
            return "signature", message, stop
        with suppress(Exception, Halt):  # it may call the student's `__str__`
            message = str(error)
        is_assertion = isinstance(error, AssertionError | pytest.fail.Exception)
        return "failed", message if is_assertion else f"{stop['error']}: {message}", None

    def _earlier_failure(self, error: BaseException, name: str | None) -> Stop | None:
        """What went wrong while the work was loaded, if that is why the test failed."""
        if isinstance(error, Halt):
            return self._loading.monitor.stop
        if isinstance(error, ModuleNotFoundError):
            return self.missing.file_behind(error)
        if isinstance(error, Undefined) and error.stop:
            return error.stop
        if isinstance(error, Undefined | NameError | AttributeError | ImportError) and name:
            return self._loading.failures.get(name) or (self.missing.starred if isinstance(error, NameError) else None)
        return None


def function_of(item: pytest.Item) -> Any:
    """The function that was written for a test, without its decorators. None for a doctest."""
    function = getattr(item, "function", None)
    return function and inspect.unwrap(function)


def _undefined(error: BaseException) -> str | None:
    if isinstance(error, Undefined | NameError):
        return error.name
    if isinstance(error, ImportError) and is_students_module(sys.modules.get(error.name or "")):
        wanted = re.match(r"cannot import name '(\w+)'", str(error))
        return wanted[1] if wanted else None
    owner = getattr(error, "obj", None)
    if isinstance(error, AttributeError) and owner is not None:
        kind = owner if isinstance(owner, type) else type(owner)
        if is_students_module(owner):
            return error.name
        if is_students_module(sys.modules.get(kind.__module__)):
            return f"{kind.__name__}.{error.name}"
    return None


def _failed_statement(error: BaseException, files: dict[str, str]) -> tuple[str, str]:
    """The place and text of the innermost statement in a test function or, failing that, in the suite's files."""
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    frames = [(code, line) for code, line in frames if os.path.abspath(code.co_filename) in files]
    tests = [(code, line) for code, line in frames if code.co_name.startswith("test")]
    if not frames:
        return "", ""
    code, line = (tests or frames)[-1]
    path = os.path.abspath(code.co_filename)
    lines = linecache.getlines(path)
    first = last = line
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse("".join(lines))):  # from the outside in
            if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
                first, last = node.lineno, min(node.end_lineno or line, node.lineno + 5)
    return f"{files[path]}:{line}", textwrap.dedent("".join(lines[first - 1 : last])).rstrip()
