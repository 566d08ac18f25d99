"""Values from a run, shown to people."""

import reprlib
from collections import deque
from typing import Any

from grader.model.notation import current_notation, show_constant


class _Bounded(reprlib.Repr):
    def repr1(self, value: Any, level: int) -> str:
        return show_constant(value) if value is None or isinstance(value, bool) else super().repr1(value, level)

    def repr_str(self, value: str, level: int) -> str:
        shown = super().repr_str(value, level)
        if not current_notation().double_quotes or shown.startswith('"'):
            return shown
        return '"' + shown[1:-1].replace("\\'", "'").replace('"', '\\"') + '"'

    def repr_int(self, value: int, level: int) -> str:
        # Python refuses to print an integer of more than 4,300 digits.
        return f"<{value.bit_length()}-bit int>" if value.bit_length() > 10_000 else super().repr_int(value, level)


_bounded = _Bounded()
vars(_bounded).update(maxlist=30, maxtuple=30, maxset=30, maxdict=20, maxstring=200, maxlong=80, maxother=100)


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def show_value(value: Any, width: int = 300) -> str:
    return clipped(_bounded.repr(value), width)


def size_of(value: Any, *, numbers_count: bool = False) -> int:
    """How many items and letters a value holds. With `numbers_count`, an integer is as large as it says."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset | deque):
        return 1 + sum(size_of(item, numbers_count=numbers_count) for item in value)
    if isinstance(value, str | bytes):
        return 1 + len(value)
    return 1 + abs(value) if numbers_count and isinstance(value, int) else 1
