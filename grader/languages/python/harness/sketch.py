"""Makes sketches: short forms of values for the trace. Making one runs none of the student's code."""

import reprlib
from collections.abc import Sequence
from itertools import repeat
from typing import Any

from grader.languages.python.harness.libraries import is_from_library, summary
from grader.model.objects import arguments
from grader.model.wire import as_record

LARGEST = 10**15
LEVELS, ITEMS, LENGTH = 2, 8, 100
DETAILED_LEVELS, DETAILED_PARTS, DETAILED_LENGTH = 12, 40, 240
"""Enough to draw a small tree, list or linked list."""


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxtuple = LEVELS, ITEMS, ITEMS

    def repr1(self, value: Any, level: int) -> str:
        for plain in (list, tuple, dict, set, frozenset):
            if issubclass(type(value), plain):
                text: str = getattr(self, f"repr_{plain.__name__}")(value, level)
                return text
        if type(value) is int and abs(value) > LARGEST**4:
            return f"<{value.bit_length()}-bit int>"
        if value is None or type(value) in (int, bool, float, str, bytes, complex, range):
            return super().repr1(value, level)
        return self.object(value, level)

    def object(self, value: Any, level: int) -> str:
        return f"<{type(value).__name__}{summary(value)}>"


class _Detailed(_Short):
    """Writes an object as a call of its constructor, and `...` for a part that does not fit or that forms a cycle."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxtuple, self.maxset = DETAILED_LEVELS, 2 * ITEMS, 2 * ITEMS, ITEMS
        self._parts_left = DETAILED_PARTS
        self._open: list[int] = []

    def repr1(self, value: Any, level: int) -> str:
        self._parts_left -= 1
        if self._parts_left < 0 or id(value) in self._open:
            return "..."
        self._open.append(id(value))
        text = super().repr1(value, level)
        self._open.pop()
        return text

    def object(self, value: Any, level: int) -> str:
        record = None if is_from_library(value) else as_record(value)
        if not record:
            return super().object(value, level)
        parts = (
            [label + self.repr1(part, level - 1) for label, part in arguments(record)[:ITEMS]] if level > 0 else ["..."]
        )
        return f"{record.class_name}({', '.join(parts)})"


_short = _Short()


def show(value: Any, *, detailed: bool = False) -> str:
    text, length = (_Detailed().repr(value), DETAILED_LENGTH) if detailed else (_short.repr(value), LENGTH)
    return text if len(text) <= length else text[: length - 3] + "..."


def sketch(value: Any, detailed: bool = False) -> Any:
    """Makes a value's short form.

    Small integers and pairs of them stay data, since they may be positions. The rest becomes text.
    """
    kind = type(value)
    if (kind is int and -LARGEST < value < LARGEST) or kind is bool or value is None:
        return value
    if isinstance(value, tuple) and len(value) == 2 and all(type(n) is int and abs(n) < LARGEST for n in value):
        return list(value)
    return show(value, detailed=detailed)


def sketches(values: tuple[Any, ...], detailed: bool = False) -> Sequence[Any]:
    for value in values:
        if type(value) is not int or not -LARGEST < value < LARGEST:
            return list(map(sketch, values, repeat(detailed)))
    return values
