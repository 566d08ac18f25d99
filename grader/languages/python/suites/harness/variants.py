"""Loads a changed copy of the work under tests that are collected already, for the search for a fix."""

import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from grader.languages.python.harness.monitor import Halt
from grader.languages.python.suites.harness.missing import Absent, is_students_module

Binding = tuple[dict[str, Any], str, str, str]
"""A namespace of the suite, a name in it, and the module and member that it stands for. No member means the module."""


class Reloader:
    """What the tests built from the old code stays, so a variant that passes here must be graded again."""

    def __init__(self, folder: str) -> None:
        modules = dict(sys.modules)
        work = {name: module for name, module in modules.items() if is_students_module(module)}
        self._order = list(work)
        own = [
            vars(module)
            for name, module in modules.items()
            if name not in work and str(getattr(module, "__file__", "")).startswith(folder)
        ]
        self._bindings: list[Binding] = [
            (namespace, name, *origin)
            for namespace in own
            for name, value in namespace.items()
            if not name.startswith("__") and (origin := _origin(name, value, work))
        ]

    def reload(self) -> None:
        for name in [name for name, module in sys.modules.items() if is_students_module(module)]:
            del sys.modules[name]
        for name in self._order:
            with suppress(Exception, Halt):
                import_module(name)
        for namespace, name, home, member in self._bindings:
            module = sys.modules.get(home)
            namespace[name] = getattr(module, member, Absent(home, member)) if member else module


def _origin(name: str, value: object, work: dict[str, Any]) -> tuple[str, str] | None:
    if type(value) is Absent:
        return vars(value)["_module"], vars(value)["_name"]
    members = (name, str(getattr(value, "__name__", ""))) if callable(value) else (name,)
    for home, module in work.items():
        if value is module:
            return home, ""
        for member in members:
            if member in vars(module) and vars(module)[member] is value:
                return home, member
    return None
