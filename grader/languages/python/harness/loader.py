"""Loads the student's module afresh for one call, so that its top-level code cannot affect the case.

A top-level statement that calls the graded function, a recursive helper of it or `input`, or that exits, fails
or runs out of steps, is abandoned, and loading goes on. One that changes the case's data is left out of a
second loading.
"""

import builtins
import sys
from bisect import bisect
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from itertools import groupby
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.instrument import Statement
from grader.languages.python.harness.monitor import LOADING_STEPS, Halt, Monitor
from grader.languages.python.harness.sizes import sides, size_names
from grader.languages.python.harness.source import CO_OPTIMIZED, MAIN_FILE, HelperFinder, Source
from grader.languages.python.harness.surroundings import Input
from grader.model import wire


def code_of(function: Any) -> Any:
    return getattr(getattr(function, "__wrapped__", function), "__code__", None)


def _last_line(statement: Statement) -> int:
    return max(line or 0 for _start, _end, line in statement.code.co_lines())


class Loader:
    def __init__(self, source: Source, request: dict[str, Any], monitor: Monitor, stdin: Input) -> None:
        self._source, self._request, self._monitor, self._stdin = source, request, monitor, stdin
        self.watching = request["traced"] and request["watch"] is not None
        self._set_globals(request["globals"])
        self._left_out: set[Statement] = set(source.endless)
        self.finder = HelperFinder(source, self._execute)

    def load(self) -> None:
        self._monitor.on_assignment = self._after_assignment
        if lengths := sides(self._original.get(grid := self._request["watch"])):
            sizes = {name: lengths[axis] for name, axis in self._size_names(grid).items()}
            if (given := sizes | self._request["globals"]) != self._encoded:
                self._set_globals(given)
        known = -1
        while known < len(self._left_out):
            known = len(self._left_out)
            self._load_once()
        self._monitor.off_limits, self._monitor.on_assignment = (), None
        self.finder.run = self._execute_plainly
        self._monitor.restart(LOADING_STEPS, traced=False)

    def _code(self, statement: Statement) -> CodeType:
        return statement.watching_code if self.watching else statement.code

    def _set_globals(self, values: dict[str, Any]) -> None:
        self._encoded = values
        self._original = {name: wire.decode(value) for name, value in values.items()}

    def _size_names(self, grid: str) -> dict[str, int]:
        """Loads the files once with their own values, to see which of them are the size of their own grid."""
        if grid not in self._source.sizes:
            self._set_globals({})
            self._load_once()
            own = {name: value for holder in self._holders() for name, value in holder.items()}
            others = {name: value for name, value in own.items() if name not in self._request["globals"]}
            self._source.sizes[grid] = size_names(others, own.get(grid), self._source.trees)
        return self._source.sizes[grid]

    def run_program(self) -> int | None:
        """Runs the file as Python would, or a notebook as Jupyter would. Returns the exit status, or None for 0."""
        self.finder.run = self._execute_plainly
        self._begin()
        statements = self._source.statements
        status = None
        try:
            self._execute_cells(statements[:-1] if self._source.ends_with_pause else statements)
        except SystemExit as end:
            status = (end.code or None) if isinstance(end.code, int | None) else 1
        # Programs start a thread to get a larger stack.
        for thread in sys.modules["threading"].enumerate()[1:] if "threading" in sys.modules else ():
            if not thread.daemon:
                thread.join()
        if "atexit" in self._source.imports:
            sys.modules["atexit"]._run_exitfuncs()
        return status

    def _execute_cells(self, statements: list[Statement]) -> None:
        """Runs a notebook.

        A cell that fails before it reads or prints is skipped, if the other cells print an answer.
        """
        starts = self._source.cell_starts
        if not starts:
            self._execute_plainly(self.module, statements)
            return
        skipped: Exception | None = None
        for _number, cell in groupby(statements, lambda statement: bisect(starts, _last_line(statement))):
            before = self._stdin.progress()
            try:
                self._execute_plainly(self.module, list(cell))
            except Exception as error:
                if self._stdin.progress() == before and not isinstance(error, MemoryError):
                    skipped = skipped or error
                elif skipped and isinstance(error, NameError):  # the skipped cell probably makes that name
                    raise skipped from None
                else:
                    raise
        if skipped and not self._stdin.answered():
            raise skipped

    def _load_once(self) -> None:
        self._begin()
        self._execute(self.module, self._source.statements)
        # A helper that a function imports is loaded now too, so that its driver code is left out like any other.
        tried = set[str]()
        while waiting := sorted(self._source.imports & self._source.modules.keys() - tried):
            tried.update(waiting)
            for name in waiting:
                with suppress(SyntaxError):  # it is reported if the import is reached
                    import_module(name)

    def _begin(self) -> None:
        self._failures: dict[str | None, dict[str, Any]] = {}
        """Why a name may be unbound: the first failed statement that mentions it."""
        self._skipped_input: dict[str, Any] | None = None
        self.given = {name: wire.decode(value) for name, value in self._encoded.items()}
        self._loaded: list[ModuleType] = []
        for name in self._source.modules:
            sys.modules.pop(name, None)
        self.module = sys.modules["__main__"] = ModuleType("__main__")
        self.module.__file__ = "submission.py"
        self.supplied: dict[str, Any] = {}
        """The names of the given modules."""
        self._classes_given: dict[str, type] = {}
        for module in map(import_module, self._source.given):
            self.supplied |= {name: value for name, value in vars(module).items() if not name.startswith("_")}
        self._classes_given = {
            name: value
            for name, value in self.supplied.items()
            if isinstance(value, type) and value.__module__ in self._source.given
        }

    def _execute_plainly(self, module: ModuleType, statements: list[Statement]) -> None:
        vars(module).update(self.supplied)
        for statement in statements:
            exec(self._code(statement), vars(module))
            vars(module).update(self._classes_given)

    def _execute(self, module: ModuleType, statements: list[Statement]) -> None:
        namespace = vars(module)
        namespace.update(self.supplied | self.given)
        self._loaded.append(module)
        for statement in statements:
            if statement in self._left_out:
                continue
            intact = self.given == self._original
            self._monitor.restart(LOADING_STEPS, traced=False)
            self._monitor.off_limits = self._off_limits(statement, namespace)
            self._try(statement, namespace)
            # The instructor's classes replace the student's copies of them.
            namespace.update(self._classes_given)
            if self._monitor.steps > LOADING_STEPS:
                self._source.endless.add(statement)
            self._restore_given(namespace)
            if intact and self.given != self._original and len(self._left_out) < 20 and not self._is_import(statement):
                self._left_out.add(statement)

    def _try(self, statement: Statement, namespace: dict[str, Any]) -> None:
        self._stdin.read_on.clear()
        stop, unbound = None, None
        try:
            exec(self._code(statement), namespace)
        except (Halt, SystemExit, EOFError):
            pass
        except BaseException as error:
            unbound = error.name if isinstance(error, NameError) else None
            from_input = (
                each for name in statement.code.co_names if (each := self._failures.get(name)) is self._skipped_input
            )
            stop = self._failures.get(unbound) or next(from_input, None) or stop_for(error)
        if self._stdin.read_on:
            stop = self._skipped_input = self._skipped_input or {"reason": "input", "line": self._stdin.read_on[0]}
        if stop:
            names = [name for name in statement.code.co_names if name != unbound and not hasattr(builtins, name)]
            self._failures = dict.fromkeys(names, stop) | self._failures

    def explained(self, error: BaseException) -> dict[str, Any] | None:
        """If a name is missing because a statement failed during loading, the stop of that statement."""
        if not isinstance(error, NameError):
            return None
        skipped_input = self._skipped_input if error.name in self._source.declared_global else None
        return self._failures.get(error.name) or skipped_input

    def _off_limits(self, statement: Statement, namespace: dict[str, Any]) -> tuple[str, ...]:
        """The functions that a statement may not call during loading.

        These are the graded function under any name or wrapper, and its recursive helpers. The helpers are allowed if
        the statement sets up data that the graded function needs.
        """
        graded = tuple(self._request["function"])
        for bound in [namespace[name] for name in graded if name in namespace]:
            codes = (getattr(each, "__code__", None) for each in (bound, getattr(bound, "__wrapped__", None)))
            graded += tuple(code.co_name for code in codes if code and code.co_name not in graded)
        data, workers = self._source.graph.dependencies(graded)
        return graded if data & self._source.changes[statement] else graded + workers

    def _is_import(self, statement: Statement) -> bool:
        """Whether the statement imports a helper.

        If that changes the case's data, the helper's own statement is left out.
        """
        return any(name.partition(".")[0] in self._source.modules for name in statement.code.co_names)

    def _after_assignment(self, frame: FrameType) -> None:
        self._restore_given(frame.f_globals)
        if frame.f_code.co_name != "<module>" and not frame.f_code.co_flags & CO_OPTIMIZED:  # a class body
            self._restore_given(frame.f_locals)

    def _restore_given(self, namespace: dict[str, Any]) -> None:
        """Sets the case's globals again where the student's code has assigned its own values to them."""
        for name, value in self.given.items():
            current = namespace.get(name, value)
            if current is not value:
                aliases = [other for other, held in namespace.items() if held is current and isinstance(held, list)]
                namespace.update(dict.fromkeys([name, *aliases], value))

    def _classes(self) -> list[type]:
        return [each for each in vars(self.module).values() if isinstance(each, type) and each.__module__ == "__main__"]

    def need(self, name: str) -> Any:
        """What a case's code takes from the submission under this name. Stops the run if there is nothing."""
        accepted = self._request["function"] if name in self._request["function"] else [name]
        if name in vars(self.module):
            return vars(self.module)[name]
        return self.find(accepted) or self._monitor.halt(self._failures.get(name) or self.missing(name))

    def missing(self, name: str) -> dict[str, Any]:
        defined = [*self.defined_functions(), *(each.__name__ for each in self._classes())]
        return {"reason": "missing", "message": name, "names": defined}

    def require_written(self, function: Any) -> None:
        code = code_of(function)
        if code and code.co_filename == MAIN_FILE and code.co_firstlineno in self._source.empty:
            self._monitor.halt({"reason": "unimplemented", "line": code.co_firstlineno})

    def find(self, names: list[str]) -> Any:
        """The graded function, at the top level or in a class. Code that was ported from Java has it in a class."""
        for name in names:
            if callable(function := vars(self.module).get(name)):
                return function
        for name in names:
            for owner in self._classes():
                if isinstance(method := vars(owner).get(name), FunctionType):
                    wants_self = method.__code__.co_varnames[:1] == ("self",)
                    return getattr(self._instance(owner), name) if wants_self else method
                if method:
                    return getattr(owner, name)
        return None

    def _instance(self, owner: type) -> Any:
        """Makes an object.

        The case's globals go to the constructor's parameters, by name or in order, and to its attributes.
        """
        constructor = vars(owner).get("__init__")
        code = getattr(constructor, "__code__", None)
        defaults = getattr(constructor, "__defaults__", None) or ()
        required = code.co_varnames[1 : code.co_argcount - len(defaults)] if code else ()
        by_name = {name.lower(): self.given[name] for name in self._request["globals"]}
        unnamed = iter([value for name, value in by_name.items() if name not in map(str.lower, required)])
        instance = owner(
            *(by_name[name.lower()] if name.lower() in by_name else next(unnamed, None) for name in required)
        )
        self._restore_given(getattr(instance, "__dict__", {}))
        return instance

    def defined_functions(self) -> dict[str, int]:
        found = {}
        for name, value in vars(self.module).items():
            code = code_of(value)
            if code and code.co_filename == MAIN_FILE:
                found[name] = code.co_firstlineno
        return found

    def _holders(self) -> list[Mapping[str, Any]]:
        return [vars(holder) for holder in (*self._loaded, *self._classes())]

    def globals_now(self) -> dict[str, Any]:
        """The case's globals, following the student's code if it bound a name to a new object."""
        holders = self._holders()
        return {
            name: next((held[name] for held in holders if held.get(name, value) is not value), value)
            for name, value in self.given.items()
            if name in self._request["globals"]
        }
