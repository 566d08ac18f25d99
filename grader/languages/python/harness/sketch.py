"""Short pictures of values for the trace. They run none of the student's code."""

import reprlib
from typing import Any

LARGEST = 10**15


class _Short(reprlib.Repr):
    def repr1(self, value: Any, level: int) -> str:
        for plain in (list, tuple, dict, set, frozenset):
            if isinstance(value, plain):
                text: str = getattr(self, f"repr_{plain.__name__}")(value, level)
                return text
        if type(value) is int and abs(value) > LARGEST**4:
            return f"<{value.bit_length()}-bit int>"
        if value is None or type(value) in (int, bool, float, str, bytes, complex, range):
            return super().repr1(value, level)
        return f"<{type(value).__name__}>"


_short = _Short()
_short.maxlevel, _short.maxlist, _short.maxtuple = 2, 8, 8


def show(value: Any) -> str:
    return _short.repr(value)[:100]


def sketch(value: Any) -> Any:
    """Small integers and pairs of them stay data, since they may be positions. The rest becomes text."""
    kind = type(value)
    if (kind is int and -LARGEST < value < LARGEST) or kind is bool or value is None:
        return value
    if isinstance(value, tuple) and len(value) == 2 and all(type(n) is int and abs(n) < LARGEST for n in value):
        return list(value)
    return show(value)
