"""Values from a run: shown to people, measured, and encoded."""

import reprlib
from collections import deque
from collections.abc import Iterator
from typing import Any

from grader.model import wire
from grader.model.notation import current_notation, show_constant
from grader.model.objects import IteratorItems, Record, arguments

OBJECTS_SHOWN = 40
COLLECTIONS = (list, tuple, set, frozenset, deque)


class _Bounded(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        vars(self).update(maxlist=30, maxtuple=30, maxset=30, maxdict=20, maxstring=200, maxlong=80, maxother=100)
        self._open: list[Record] = []
        self._objects_left = OBJECTS_SHOWN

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

    def repr_IteratorItems(self, items: IteratorItems, level: int) -> str:
        return f"generator({self.repr_list(items, level)})"

    def repr_OrderedDict(self, items: dict[Any, Any], level: int) -> str:
        """Shows it in its own order, where a dict is shown sorted."""
        return f"OrderedDict({self.repr_list(list(items.items()), level + 1)})"

    def repr_Record(self, record: Record, level: int) -> str:
        """Shows it as a call of its constructor: `Tree(1, [Tree(2)])`."""
        if record in self._open:
            return f"<back to {record.class_name}>"
        if self._objects_left <= 0:
            return "..."
        self._objects_left -= 1
        self._open.append(record)
        shown = [label + self.repr1(value, 3) for label, value in arguments(record)[: self.maxdict]]
        self._open.pop()
        return f"{record.class_name}({', '.join(shown)})"


def clipped(text: str, width: int) -> str:
    """Text cut to a width, with a mark if it was longer: `clipped("recursion", 6)` is "recur…"."""
    return text if len(text) <= width else text[: width - 1] + "…"


def show_value(value: Any, width: int = 300) -> str:
    """Any value from a run, short and as the student's language writes it: `show_value(None)` is "null" in Java."""
    return clipped(_Bounded().repr(value), width)


def nested_values(value: Any) -> Iterator[Any]:
    """A value and everything in it, outer ones first: `nested_values({"a": 1})` gives the dict, "a" and 1.

    It does not recurse and opens each object once, so a chain of any length and a cycle are both safe.
    """
    parts, opened = [value], set()
    for part in parts:  # grows as containers are opened
        yield part
        if type(part) is int:  # by far the most common
            continue
        if isinstance(part, COLLECTIONS):
            parts += part
        elif isinstance(part, dict):
            parts += (*part, *part.values())
        elif isinstance(part, Record) and part not in opened:
            opened.add(part)
            parts += part.attributes.values()


def size_of(value: Any, *, numbers_count: bool = False) -> int:
    """How many items, objects and letters a value holds, itself included: `size_of([7, 8])` is 3.

    With `numbers_count`, an integer is as large as it says.
    """
    size = 0
    for part in nested_values(value):
        size += 1
        if isinstance(part, str | bytes):
            size += len(part)
        elif numbers_count and isinstance(part, int):
            size += abs(part)
    return size


def encode_value(value: Any) -> Any:
    """A value as data for JSON, in the form that a harness reads: `encode_value((1, 2))` is `{"tuple": [1, 2]}`."""
    return wire.encode(value, 10 * wire.NESTING)  # a forged run may hold a deeper value than a harness sends


def decode_value(data: Any) -> Any:
    """The reverse of `encode_value`. So `decode_value(encode_value(run.value))` is a copy, even of a long chain."""
    return wire.decode(data)
