"""Turns what a test raised into the fields of a Verdict, and into a stop if the student's own code failed."""

import ast
import doctest
import linecache
import os
import re
import sys
import textwrap
import traceback
from contextlib import suppress
from typing import Any

import pytest

from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.monitor import Halt
from grader.languages.python.suites.harness.doctests import described
from grader.languages.python.suites.harness.importer import Importer, Undefined

TEXT = 2_000
Ending = tuple[list[Any], dict[str, Any] | None]


def explain(error: BaseException, importer: Importer, files: dict[str, str]) -> Ending:
    """`files` maps the absolute path of each of the suite's files to its path in the suite."""
    place, statement = _failed_statement(error, files)
    if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
        statement, difference = described(error)
        if isinstance(error, doctest.DocTestFailure):
            return ["failed", difference[:TEXT], place, statement[-TEXT:]], None
        error = error.exc_info[1]
    outcome, message, stop = _cause(error, importer)
    return [outcome, message[:TEXT], place, statement[-TEXT:]], stop


def _cause(error: BaseException, importer: Importer) -> tuple[str, str, dict[str, Any] | None]:
    if isinstance(error, pytest.FixtureLookupError):
        return "failed", f"fixture {error.argname!r} not found", None
    stop = stop_for(error)
    in_students_code = bool(stop["frames"])
    name = getattr(error, "name", None) if in_students_code else _undefined(error, importer)
    if isinstance(error, Undefined | NameError | AttributeError) and name in importer.failures:
        return "failed", "", importer.failures[name]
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


def _undefined(error: BaseException, importer: Importer) -> str | None:
    if isinstance(error, Undefined):
        return str(error)
    if isinstance(error, NameError):
        return error.name
    owner = getattr(error, "obj", None)
    if isinstance(error, AttributeError) and owner is not None:
        kind = owner if isinstance(owner, type) else type(owner)
        if owner is sys.modules.get(importer.name):
            return error.name
        if kind.__module__ == importer.name:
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
