"""Notices work that changes the code which judges it: pytest, unittest, doctest or this harness."""

import builtins
import inspect
import math
import re
import sys
from collections.abc import Iterator, Mapping
from operator import attrgetter
from types import FunctionType
from typing import Any

import pytest

from grader.languages.python.harness.lines import is_students

JUDGES = re.compile(
    r"pytest|unittest(\.case)?|(_pytest\.)?doctest|pluggy\._(callers?|execution|hooks|manager)"
    r"|_pytest\.(runner|python|python_api|approx|raises|unittest|reports|nodes|outcomes)"
    r"|grader\.languages\.python\.(harness\.(channel|monitor)|suites\.harness\.\w+)"
)
"""The modules that take part in a verdict."""
DECIDING = re.compile(r"assert|fail|run|pytest_pyfunc|from_|call_|approx|raises|check_output|reply|_ending|_scored")
"""The functions whose code is watched too. All of them would take too long."""
REACH = re.compile(
    rb"import|eval|exec|attr|globals|locals|vars|_frame|__(?!(init|name|main|str|repr|len)__)\w|[^\0-\x7f]"
)
"""Work with none of these cannot get at a module. Python reads some other letters as ASCII ones."""
HOOKS = ("runtest_setup", "runtest_call", "pyfunc_call", "runtest_protocol", "runtest_makereport", "runtest_logreport")
HARMLESS = {"main", "shortDescription", "id", "__str__", "__repr__", "print", "input", "open", "exit", "quit"}
"""Students replace these for reasons of their own."""

_code_of = attrgetter("__code__")


class Namespace:
    """A module or a class, with the members that it had before any of the student's code ran."""

    def __init__(self, name: str, owner: Any) -> None:
        self.name, self.now = name, vars(owner)
        self.before = self.accepted = dict(self.now)
        self._outer = [vars(outer) for outer in (owner.__mro__[1:] if isinstance(owner, type) else [builtins])]

    def replaced(self) -> Iterator[tuple[str, object]]:
        """The functions and classes that have given way to something else since the last look."""
        accepted, self.accepted = self.accepted, dict(self.now)
        for name in {*accepted, *self.now} - HARMLESS:
            old = next((scope[name] for scope in (self.before, *self._outer) if name in scope), None)
            new = self.now.get(name, old if name not in self.before else None)
            if new is not old and new is not accepted.get(name, old) and _is_code(old):
                yield f"{self.name}.{name}", new


class TamperWatch:
    """Notes how things stand when it is made, which must be before any of the student's code runs."""

    def __init__(self) -> None:
        self._modules = {name: module for name, module in sys.modules.items() if JUDGES.fullmatch(name)}
        self._judges = [Namespace(name, module) for name, module in self._modules.items()]
        self._judges += [
            Namespace(f"{name}.{member.__name__}", member)
            for name, module in self._modules.items()
            for member in vars(module).values()
            if isinstance(member, type) and member.__module__ == name
        ]
        self._functions = [
            member
            for judge in self._judges
            for name, member in judge.before.items()
            if type(member) is FunctionType and DECIDING.match(name)
        ]
        self._codes = list(map(_code_of, self._functions))
        self._plugins: set[Any] = set()
        # Tests often put mocks in the place of these, so only the student's own functions count there.
        self._tools = [Namespace("builtins", builtins), Namespace("math", math)]

    def ignore_doctest(self) -> None:
        """Stops watching doctest, for a suite that has none. Students change it for examples of their own."""
        self._judges = [judge for judge in self._judges if "doctest" not in judge.name]

    def signs(self, item: pytest.Item) -> list[str]:
        """What has been changed since the last look, other than by the suite and its plugins."""
        signs = [name for name, new in _replaced(self._judges) if not _is_suites(new, str(item.config.rootpath))]
        signs += [name for name, new in _replaced(self._tools) if _is_students(new)]
        signs += [name for name, module in self._modules.items() if sys.modules.get(name, module) is not module]
        if (codes := list(map(_code_of, self._functions))) != self._codes:
            signs += [old.co_name for old, new in zip(self._codes, codes, strict=True) if old is not new]
            self._codes = codes
        if (plugins := item.config.pluginmanager.get_plugins()) != self._plugins:
            self._plugins = plugins
            for name in HOOKS:
                hook = getattr(item.config.hook, f"pytest_{name}")
                signs += [name for plugin in hook.get_hookimpls() if _is_students(plugin.function)]
        return signs + [name for name, function in _judging_parts(item).items() if _is_students(function)]


def _is_suites(value: object, folder: str) -> bool:
    code = getattr(value, "__code__", None)
    is_plugins = str(getattr(value, "__module__", "")).startswith("pytest_")
    return not _is_students(value) and (is_plugins or bool(code and code.co_filename.startswith(folder)))


def _replaced(namespaces: list[Namespace]) -> list[tuple[str, object]]:
    return [change for space in namespaces if space.now != space.accepted for change in space.replaced()]


def _judging_parts(item: pytest.Item) -> Mapping[str, object]:
    """The test's own function, and the methods of its class that check."""
    members = vars(getattr(item, "cls", None) or object).items()
    checks = {name: member for name, member in members if name.startswith(("assert", "fail", "test"))}
    return checks | {item.name: getattr(item, "function", None)}


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, property | classmethod)


def _is_students(value: object) -> bool:
    function = getattr(value, "__func__", value)
    if type(function) is not FunctionType:
        return False
    return is_students(function.__code__) or is_students(
        getattr(inspect.unwrap(function), "__code__", function.__code__)
    )
