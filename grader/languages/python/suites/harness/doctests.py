"""Examples in docstrings and text files, as tests that the doctest module runs."""

import doctest
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

import pytest


class Examples(pytest.Item):
    """The examples of one docstring or one text file. They can use the student's names."""

    def __init__(self, *, test: doctest.DocTest, module: str, **options: Any) -> None:
        super().__init__(**options)
        self._test, self._module, self._own_names = test, module, dict(test.globs)

    def runtest(self) -> None:
        self._test.globs = self._own_names | vars(import_module(self._module)) | self._own_names
        doctest.DebugRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(self._test)


class TextFile(pytest.File):
    module = ""

    def collect(self) -> Iterator[Examples]:
        text = self.path.read_text("utf-8-sig")
        test = doctest.DocTestParser().get_doctest(text, {}, self.path.stem, self.path.name, 0)
        yield Examples.from_parent(self, name=test.name, test=test, module=self.module)


def in_docstrings(parent: pytest.Module, file: ModuleType, module: str) -> Iterator[Examples]:
    found = [test for test in doctest.DocTestFinder().find(file, "") if test.examples]
    # A function with examples stands for the student's function of that name.
    tested = {test.name.split(".")[1] for test in found if test.name}
    for test in sorted(found, key=lambda test: test.lineno or 0):
        test.globs = {name: value for name, value in test.globs.items() if name not in tested and name[:2] != "__"}
        name = test.name[1:].replace(".", "::") or module
        yield Examples.from_parent(parent, name=name, test=test, module=module)


def described(failure: doctest.DocTestFailure | doctest.UnexpectedException) -> tuple[str, str]:
    """The examples up to the one that failed, and doctest's account of the difference."""
    examples = failure.test.examples
    upto = examples[: next(index for index, each in enumerate(examples) if each is failure.example) + 1]
    statement = "\n".join(">>> " + each.source.rstrip().replace("\n", "\n... ") for each in upto[-6:])
    if isinstance(failure, doctest.UnexpectedException):
        return statement, ""
    return statement, doctest.OutputChecker().output_difference(failure.example, failure.got, 0).strip()
