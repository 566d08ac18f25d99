"""Runs a project as `python main.py` would, or a notebook as Jupyter would."""

import atexit
import builtins
import gc
import os
import sys
import weakref
from importlib.machinery import SourceFileLoader
from types import ModuleType

from grader.languages.python.harness.imports import module_name
from grader.languages.python.harness.monitor import Monitor
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.streams import Input
from grader.languages.python.harness.toplevel import RunningStatement, TopLevel


class ProgramRunner(TopLevel):
    """Runs a project as a program.

    In a notebook, a cell that fails before it reads or prints is skipped, if the other cells print an answer.
    """

    def __init__(self, project: Project, monitor: Monitor, stdin: Input, path: str) -> None:
        super().__init__(project, monitor)
        self._stdin, self._path = stdin, path
        self._cell = self._failed_cell = 0
        self._progress = stdin.progress()
        self._skipped: Exception | None = None

    def run(self) -> int | None:
        """Returns the exit status, or None for 0."""
        if self._path not in self.project.offsets:
            self.monitor.halt({"reason": "no-file", "message": self._path})
        status = None
        try:
            self._execute()
        except SystemExit as end:
            status = (end.code or None) if isinstance(end.code, int | None) else 1
        except EOFError as error:
            if error is not self._stdin.unanswered_pause:
                raise
        # Programs start a thread to get a larger stack.
        for thread in sys.modules["threading"].enumerate()[1:] if "threading" in sys.modules else ():
            if not thread.daemon:
                thread.join()
        atexit._run_exitfuncs()
        if any(b"__del__" in self.project.files[path] for path in self.project.offsets):
            self._free_objects()
        return status

    def _free_objects(self) -> None:
        """Drops the modules, as Python does at its end, so that each `__del__` runs while the globals still exist."""
        holders = []
        while self.namespaces:
            holder = ModuleType("holder")  # a dict can have no weak reference, so this shares its fate
            vars(holder)["held"] = self.namespaces.pop(next(iter(self.namespaces)))
            holder.held["@holder"] = holder
            holders.append(weakref.ref(holder))
            del holder
        self.supplied, self._given_classes = {}, {}
        self.project.forget()
        gc.collect()
        # A library may keep a module's globals alive, as `typing` does through the classes in its cache.
        for namespace in [kept.held for reference in holders if (kept := reference())]:
            for name in list(namespace):
                if not (name.startswith("__") or callable(namespace[name]) or type(namespace[name]) is ModuleType):
                    namespace[name] = None
        gc.collect()

    def _execute(self) -> None:
        filename = self.project.filename(self._path)
        if sys.path[0] != os.path.dirname(filename):
            sys.path.insert(0, os.path.dirname(filename))
        self.project.forget()
        self.install()
        loader, namespace = SourceFileLoader("__main__", filename), vars(sys.modules["__main__"])
        namespace.update(__file__=filename, __cached__=None, __loader__=loader, __builtins__=builtins)
        if sys.version_info < (3, 14):
            namespace["__annotations__"] = {}
        source = self.project.source(self._path)
        if any(name.startswith(".") for name in source.imports):  # its author starts it with `python -m`
            namespace["__package__"] = module_name(self._path).rpartition(".")[0]
        exec(self.project.runnable(self._path), namespace)
        if self._skipped and not self._stdin.answered():
            raise self._skipped

    def admits(self, running: RunningStatement) -> bool:
        cell = running.source.cell_of(running.statement)
        if cell and cell != self._cell:
            self._cell, self._progress = cell, self._stdin.progress()
        return not cell or cell != self._failed_cell

    def forgives(self, running: RunningStatement, error: BaseException | None) -> bool:
        if not isinstance(error, Exception) or not running.source.cell_of(running.statement):
            return False
        if self._stdin.progress() == self._progress and not isinstance(error, MemoryError):
            self._skipped, self._failed_cell = self._skipped or error, self._cell
            return True
        if self._skipped and isinstance(error, NameError):  # the skipped cell probably makes that name
            raise self._skipped from None
        return False
