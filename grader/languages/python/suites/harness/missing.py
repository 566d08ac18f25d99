"""Stands in for what the work lacks while the tests are imported, so that only the tests that use it fail."""

import os
import re
import sys
import traceback
from types import CodeType, ModuleType
from typing import Any, NoReturn

from grader.languages.python.harness.lines import is_students, students_files
from grader.languages.python.harness.source import Unloadable

Stop = dict[str, Any]


class Undefined(BaseException):
    """A test used something that the work lacks. No `except Exception` in a test may take that for an answer."""

    def __init__(self, name: str, stop: Stop | None) -> None:
        super().__init__(name)
        self.name, self.stop = name, stop


class Absent:
    """Imported in place of a name. With a `stop`, the name's whole file is missing or does not compile."""

    def __init__(self, module: str, name: str, stop: Stop | None = None) -> None:
        self._module, self._name, self._stop = module, name, stop

    def _used(self, *_: object, **__: object) -> NoReturn:
        raise Undefined(self._name, self._stop)

    __call__ = __bool__ = __iter__ = __getitem__ = __len__ = __instancecheck__ = __mro_entries__ = _used

    def __eq__(self, other: object) -> bool:
        return self._used()

    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "pytest")):  # pytest asks every name in a test file whether it is a fixture
            raise AttributeError(name)
        return self._used()


class MissingParts:
    def __init__(self, work: list[str], *, is_reference: bool) -> None:
        self._work, self._is_reference = work, is_reference
        self._importing = True
        self._added: list[tuple[ModuleType, str]] = []
        self.starred: Stop | None = None
        """Why `from module import *` gave a test no names."""

    def stands_in_for(self, error: BaseException) -> bool:
        """Puts something in the place of what could not be imported. Returns whether to try the import again."""
        if isinstance(error, Unloadable):
            return not self._is_reference and self._add_module(_module_being_loaded(error), error.stop)
        if not isinstance(error, ImportError) or not error.name:
            return False
        if isinstance(error, ModuleNotFoundError):
            stop = self.file_behind(error)
            return bool(stop and self._add_module(error.name, stop))
        wanted, module = re.match(r"cannot import name '(\w+)'", str(error)), sys.modules.get(error.name)
        if not wanted or not module or wanted[1] in vars(module):
            return False
        if stop := self._no_file(f"{error.name}.{wanted[1]}"):
            return self._add_module(f"{error.name}.{wanted[1]}", stop)
        if not is_students_module(module):
            return False
        setattr(module, wanted[1], Absent(error.name, wanted[1]))
        self._added.append((module, wanted[1]))
        return True

    def file_behind(self, error: ModuleNotFoundError) -> Stop | None:
        """The stop for a module that the student was to write. The tests found all others with the reference."""
        if self._is_reference or not error.name:
            return None
        by_student = any(is_students(frame.f_code) for frame, _line in traceback.walk_tb(error.__traceback__))
        if self._work or by_student:
            return self._no_file(error.name)
        return {"reason": "no-file", "message": error.name.replace(".", "/") + ".py"}

    def _no_file(self, module: str) -> Stop | None:
        stem = module.replace(".", "/")
        paths = [path for path in self._work if f"/{path}".endswith(f"/{stem}.py") or f"/{stem}/" in f"/{path}"]
        return {"reason": "no-file", "message": paths[0]} if paths else None

    def _add_module(self, name: str, stop: Stop) -> bool:
        if not name or name in sys.modules:
            return False

        def member(attribute: str) -> object:
            if attribute == "__all__":
                self.starred = stop
            if attribute.startswith(("__", "_pytest", "_fixture", "pytest")):
                raise AttributeError(attribute)
            if not self._importing:
                raise Undefined(attribute, stop)
            return Absent(name, attribute, self._no_file(f"{name}.{attribute}") or stop)

        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__path__=[], __getattr__=member)
        parent, _dot, last = name.rpartition(".")
        if parent in sys.modules:
            setattr(sys.modules[parent], last, module)
        return True

    def finish_importing(self) -> None:
        """Removes the stand-ins, so that `hasattr` tells the truth from now on."""
        self._importing = False
        for module, name in self._added:
            delattr(module, name)

    @staticmethod
    def require_names(function: Any) -> None:
        """Fails a test that names an Absent. It might pass otherwise, as with `assert callable(name)`."""
        namespace = getattr(function, "__globals__", {})
        for name in names_in(getattr(function, "__code__", None)):
            if type(value := namespace.get(name)) is Absent:
                value()


def names_in(code: CodeType | None) -> list[str]:
    """The global names and the attributes that a function uses."""
    if not code:
        return []
    return [*code.co_names, *(name for inner in code.co_consts if type(inner) is CodeType for name in names_in(inner))]


def is_students_module(module: object) -> bool:
    return type(module) is ModuleType and is_students_namespace(vars(module))


def is_students_namespace(namespace: dict[str, Any]) -> bool:
    file = str(namespace.get("__file__"))
    return (os.path.normpath(file) if f".{os.sep}" in file else file) in students_files  # a test may extend sys.path


def _module_being_loaded(error: Unloadable) -> str:
    """Finds the name of the module that failed to load, which only the loader knows."""
    frames = [frame for frame, _line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_name == "_code"]
    return str(frames[-1].f_locals["name"]) if frames else ""
