"""Lets the examples that pytest finds in docstrings and text files use the student's names."""

import doctest
import posixpath
from importlib import import_module
from typing import Any

import pytest

from grader.languages.python.harness.imports import module_name

TAKEN_FROM = "_doctests.py"
"""The end of the name of a file that holds the examples from a file of the solution."""


class DoctestExamples:
    """The examples of one docstring or one text file."""

    def __init__(
        self, item: pytest.DoctestItem, siblings: list[pytest.DoctestItem], main: str, work: list[str]
    ) -> None:
        self._test, path = item.dtest, item.nodeid.partition("::")[0]
        home = path.removesuffix(TAKEN_FROM) + ".py"
        self._module = module_name(home if home in work else main)
        self._own_names: dict[str, Any] = dict(self._test.globs)
        if path.endswith(".py"):
            skipped = len(self._own_names["__name__"]) + 1
            # A function with examples stands for the student's function of that name.
            tested = {sibling.name[skipped:].partition(".")[0] for sibling in siblings}
            own = self._own_names.items()
            self._own_names = {name: value for name, value in own if name not in tested and name[:2] != "__"}
            self.name = f"{path}::{item.name[skipped:].replace('.', '::') or self._module}"
        else:
            self.name = f"{path}::{posixpath.splitext(item.name)[0]}"

    def prepare(self) -> None:
        self._test.globs = vars(import_module(self._module)) | self._own_names


def described(failure: doctest.DocTestFailure | doctest.UnexpectedException) -> tuple[str, str]:
    """The examples up to the one that failed, and doctest's account of the difference."""
    examples = failure.test.examples
    upto = examples[: next(index for index, example in enumerate(examples) if example is failure.example) + 1]
    statement = "\n".join(">>> " + example.source.rstrip().replace("\n", "\n... ") for example in upto[-6:])
    if isinstance(failure, doctest.UnexpectedException):
        return statement, ""
    return statement, doctest.OutputChecker().output_difference(failure.example, failure.got, 0).strip()
