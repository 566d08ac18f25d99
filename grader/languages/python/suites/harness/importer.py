"""Gives the tests the student's file as an ordinary module, which reports to the Monitor."""

import sys
from typing import Any, NoReturn

from grader.languages.python.harness.monitor import Monitor
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.toplevel import Forgiving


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


class Importer(Forgiving):
    def __init__(self, project: Project, monitor: Monitor, name: str, needs: set[str]) -> None:
        super().__init__(project, monitor, needs)
        self.name = name

    def swap(self) -> None:
        """Loads a variant of the file into the same module, and updates the names that the tests imported from it.

        What the tests built from the old code stays, so a variant that passes here must be graded again.
        """
        self.failures = {}
        module = sys.modules.get(self.name)
        if not module:
            return
        old = {name: vars(module).pop(name) for name in list(vars(module)) if not name.startswith("__")}
        self.loading, self.namespaces = True, {}
        exec(self.project.source(self.project.main).runnable(False), vars(module))
        self.loading = False
        for each in list(sys.modules.values()):
            if (getattr(each, "__file__", None) or "").startswith(self.project.folder):
                names = vars(each)
                names.update({n: new for n, new in vars(module).items() if n in old and names.get(n, self) is old[n]})
