"""Runs tests that were written for okpy or otter, as that tool would."""

import doctest
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from types import ModuleType
from typing import Any


def run_otter(work: ModuleType, examples: str) -> None:
    """Plain doctest, among the work's own names."""
    test = _parsed(examples)
    test.globs = vars(work)
    doctest.DebugRunner(verbose=False).run(test, clear_globs=False)


def run_ok(work: ModuleType, examples: str, setup: str = "", teardown: str = "") -> None:
    """Unlike doctest, okpy ignores printed lines that start with DEBUG:, and takes an error's name for the error."""
    names = dict(vars(work))
    for example in _parsed(setup).examples:
        _shown(example.source, names)
    try:
        test = _parsed(examples)
        for example in test.examples:
            _compare(test, example, names)
    finally:
        for example in _parsed(teardown).examples:
            _shown(example.source, names)


def _parsed(examples: str) -> doctest.DocTest:
    return doctest.DocTestParser().get_doctest(examples, {}, "examples", None, 0)


def _shown(source: str, names: dict[str, Any]) -> str:
    try:
        code = compile(source, "<example>", "eval")
    except SyntaxError:
        code = compile(source, "<example>", "exec")
    with redirect_stdout(io.StringIO()) as printed:
        value = eval(code, names)
    lines = [line for line in printed.getvalue().splitlines(keepends=True) if not line.startswith("DEBUG:")]
    return "".join(lines) + ("" if value is None else f"{value!r}\n")


def _compare(test: doctest.DocTest, example: doctest.Example, names: dict[str, Any]) -> None:
    try:
        got = _shown(example.source, names)
    except Exception as error:
        kind = type(error).__name__
        if example.want.strip() == kind or (example.exc_msg or "").strip() == f"{kind}: {error}".strip():
            return
        raise doctest.UnexpectedException(test, example, sys.exc_info()) from None  # type: ignore[arg-type]
    if got.splitlines() != example.want.replace("<BLANKLINE>", "").splitlines():
        raise doctest.DocTestFailure(test, example, got)


@contextmanager
def saying(message: str) -> Iterator[None]:
    """A wrong answer gets the author's message."""
    try:
        yield
    except doctest.DocTestFailure as failure:
        wanted, got = failure.example.want.strip(), failure.got.strip()
        raise AssertionError(f"{message}\n{failure.example.source}Expected: {wanted}\nGot: {got}") from None
    except AssertionError as error:
        error.args = (f"{message}\n{error}",)
        raise
