"""Notices a value that equals anything, such as `mock.ANY`, on its way from the student's code to a test."""

import gc
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import eq
from types import FrameType, FunctionType, WrapperDescriptorType
from typing import Any

from grader.languages.python.harness.lines import is_students
from grader.languages.python.harness.monitor import Halt
from grader.languages.python.suites.harness.missing import is_students_module

MAKINGS = re.compile(rb"__eq__|mock|pytest|ANY")
"""Work with none of these has no plain way to make such a value, and is not watched."""
CALLS, PARTS, ITEMS = 50, 200, 20
"""How many of a test's calls are looked at, how many values in each, and how many items of one container."""
CONTAINERS = (list, tuple, set, frozenset)
PAIRS: tuple[tuple[object, object], ...] = (
    (None, object()),
    (0, 7919),
    (0.0, 79.19),
    ("", "7919 x"),
    ([], [7919]),
    ((), (7919,)),
    ({}, {7919: 1}),
)
"""No honest value equals both of a pair."""


class Wildcards:
    """Watches one test for values that equal anything. It keeps few, since a test may wait for one to be freed."""

    def __init__(self, *, trusts_mocks: bool) -> None:
        self._trusts_mocks = trusts_mocks
        self._calls = 0
        self._found = ""
        self._suspects: dict[type, Callable[[Any], Any]] = {}
        """The student's own comparisons. They are tried after the test, which must not see them run."""

    def note_return(self, frame: FrameType, value: object) -> None:
        """Takes a call that the test made itself."""
        if frame.f_code.co_name == "__eq__":
            if value is not False and value is not NotImplemented and len(compared := _arguments(frame)) >= 2:
                self._note_comparison(*compared[:2])
        elif self._calls < CALLS:
            self._calls += 1
            self._look_into([value, *_arguments(frame)])

    def _note_comparison(self, own: Any, other: object) -> None:
        kind = type(own)
        if not issubclass(type(other), kind):
            self._suspects[kind] = partial(eq, own)
        else:  # an empty list may equal much, so the question is whether the method looks at its object at all
            self._suspects.setdefault(kind, partial(kind.__eq__, object()))

    def note_names(self, names: Iterable[str]) -> None:
        """Takes the names that the test uses, some of which may be the student's constants."""
        modules = [vars(module) for module in list(sys.modules.values()) if is_students_module(module)]
        self._look_into([module[name] for name in names for module in modules if name in module and name != "ANY"])

    def _look_into(self, values: list[Any]) -> None:
        for value in islice(values, PARTS):
            kind = type(value)
            if kind is dict:
                values += islice(dict.values(value), ITEMS)
            elif kind in CONTAINERS:
                values += islice(value, ITEMS)
            elif not issubclass(kind, type):
                self._consider(value, kind)
                if issubclass(kind, (dict, *CONTAINERS)) or is_students_module(sys.modules.get(kind.__module__)):
                    values += gc.get_referents(value)[:ITEMS]

    def _consider(self, value: object, kind: type) -> None:
        method = next((vars(base)["__eq__"] for base in kind.__mro__ if "__eq__" in vars(base)), None)
        if type(method) is WrapperDescriptorType:
            return
        code = inspect.unwrap(method).__code__ if type(method) is FunctionType else None
        if code and is_students(code):
            if code.co_name != "__eq__":  # `note_return` would not know it when it is called
                self._suspects[kind] = partial(eq, value)
            return
        # Other comparisons may be counted by the test, or may call the student's code.
        is_matcher = code and kind.__module__.startswith(("unittest.mock", "_pytest."))
        if (is_matcher or not (code or self._trusts_mocks)) and _equals_anything(partial(eq, value)):
            self._found = kind.__name__

    def found(self) -> str:
        """The type of such a value, if there was one."""
        suspects = list(self._suspects.items())
        return self._found or next((kind.__name__ for kind, equals in suspects if _equals_anything(equals)), "")


def _arguments(frame: FrameType) -> list[Any]:
    names, rest, _keywords, values = inspect.getargvalues(frame)
    more = values.get(rest or "")
    return [*map(values.get, names), *(more if type(more) is tuple else ())]


def _equals_anything(equals: Callable[[Any], Any]) -> bool:
    for first, second in PAIRS:
        with suppress(Exception, Halt):
            if equals(first) and equals(second):
                return True
    return False
