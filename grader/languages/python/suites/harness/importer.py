"""Gives the tests the student's file as an ordinary module, which reports to the Monitor."""

import ast
import linecache
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, NoReturn

from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.instrument import Statement, compile_statements, is_future_import
from grader.languages.python.harness.monitor import LOADING_STEPS, Halt, Monitor
from grader.languages.python.harness.source import HELPER_FILE, MAIN_FILE, Source


class ModuleSource(Source):
    """A file that is imported as a module, so the code under its `__main__` guard does not run."""

    def _statements(self, tree: ast.Module, file: str, text: str) -> list[Statement]:
        return compile_statements(tree, [[node] for node in tree.body if not is_future_import(node)], file)


class Undefined(BaseException):
    """A test used a name that the student's file lacks. No `except Exception` in a test may take it for an answer."""


class Absent:
    """Imported in place of a name that the student's file lacks, so that only the tests that use it fail."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _used(self, *_: object, **__: object) -> NoReturn:
        raise Undefined(self._name)

    __call__ = __bool__ = __iter__ = __getitem__ = __len__ = __instancecheck__ = __mro_entries__ = _used

    def __eq__(self, other: object) -> bool:
        return self._used()

    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "pytest")):  # pytest asks every name in a test file whether it is a fixture
            raise AttributeError(name)
        return self._used()


class Importer:
    """The finder and loader, for sys.meta_path, of the student's file and its helper modules."""

    def __init__(self, source: Source, text: str, name: str, given: list[str], monitor: Monitor) -> None:
        self.name, self._source, self._text, self._monitor = name, source, text, monitor
        self._given, self._folder = given, os.getcwd()
        self._importers: list[dict[str, Any]] | None = None
        self.testing = False
        """Whether tests have started. An import inside a test is part of that test, as when it runs a script."""
        self.failures: dict[str | None, dict[str, Any]] = {}
        """Why a name may be unbound: the first failed top-level statement that mentions it."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != self.name and name not in self._source.modules:
            return None
        is_package = name != self.name and name in self._source.packages
        path = os.path.join(self._folder, *name.split("."))
        spec = ModuleSpec(name, self, origin=path + ".py", is_package=is_package)  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def get_code(self, name: str) -> CodeType:
        """For a test that runs the file as a script, with runpy.run_module."""
        tree = ast.parse(self._text if name == self.name else self._source.modules[name])
        body = [node for node in tree.body if not is_future_import(node)]
        return compile_statements(tree, [body], MAIN_FILE if name == self.name else HELPER_FILE)[0].code

    def exec_module(self, module: ModuleType) -> None:
        is_main = module.__name__ == self.name
        if is_main:  # for tests that call inspect.getsource
            linecache.cache[MAIN_FILE] = (len(self._text), None, self._text.splitlines(keepends=True), MAIN_FILE)
        members = (member for each in self._given for member in vars(import_module(each)).items())
        given = {name: value for name, value in members if not name.startswith("_")}
        classes = {n: each for n, each in given.items() if isinstance(each, type) and each.__module__ in self._given}
        vars(module).update(given)
        for statement in self._source.statements if is_main else self._source.helper(module.__name__):
            if self.testing:
                self._execute_in_test(statement, module)
            elif statement not in self._source.endless:
                self._execute(statement, module)
            # The instructor's classes replace the student's copies of them.
            vars(module).update(classes)

    def swap(self, source: Source, text: str) -> None:
        """Loads a variant of the file into the same module, and updates the names that the tests imported from it.

        What the tests built from the old code stays, so a variant that passes here must be graded again.
        """
        self._source, self._text, self.failures = source, text, {}
        module = sys.modules.get(self.name)
        if not module:
            return
        old = {name: vars(module).pop(name) for name in list(vars(module)) if not name.startswith("__")}
        self.testing = False
        self.exec_module(module)
        self.testing = True
        if self._importers is None:
            files = ((each, getattr(each, "__file__", None) or "") for each in list(sys.modules.values()))
            self._importers = [vars(each) for each, file in files if file.startswith(self._folder)]
        for names in self._importers:
            names.update({n: new for n, new in vars(module).items() if n in old and names.get(n, self) is old[n]})

    def _execute_in_test(self, statement: Statement, module: ModuleType) -> None:
        try:
            exec(statement.code, vars(module))
        except EOFError as error:
            self._note(statement, error)

    def _execute(self, statement: Statement, module: ModuleType) -> None:
        """A statement that fails, exits, asks for input or never ends is abandoned, and loading goes on."""
        self._monitor.restart(LOADING_STEPS, traced=False)
        try:
            exec(statement.code, vars(module))
        except Halt:
            self._source.endless.add(statement)
        except BaseException as error:
            self._note(statement, error)
        self._monitor.restart(LOADING_STEPS, traced=False)

    def _note(self, statement: Statement, error: BaseException) -> None:
        unbound = error.name if isinstance(error, NameError) else None
        stop = self.failures.get(unbound) or stop_for(error)
        self.failures = {name: stop for name in statement.code.co_names if name != unbound} | self.failures
