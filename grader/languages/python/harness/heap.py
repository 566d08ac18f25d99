"""Writes values as the rows of a snapshot. No value is asked anything that the student's code could answer."""

import sys
from collections import OrderedDict, deque
from collections.abc import Callable
from itertools import islice
from types import ModuleType
from typing import Any

from grader.languages.python.harness.libraries import Line, shown_parts, summary
from grader.languages.python.harness.lines import offsets
from grader.model.wire import as_record

ROWS, VALUES, TEXT = 60, 30, 80
LONGEST_INT_BITS, ORDERED_KEYS = 200, 1_000
SHAPES: tuple[tuple[Any, str], ...] = (
    (list, "list"), (tuple, "tuple"), (deque, "list"), (set, "set"), (frozenset, "set"),
)  # fmt: skip
CODE_TYPES = {
    "function", "builtin_function_or_method", "method", "_lru_cache_wrapper", "property", "cached_property",
    "staticmethod", "classmethod", "member_descriptor", "getset_descriptor",
}  # fmt: skip

Row = tuple[str, str, list[str], list[Any], int]
Parts = tuple[str, str, list[tuple[Any, Any]], int]
"""The shape, name, labelled values and size of a container or an object."""

# These go past a metaclass.
type_name, _module_of, _members_of = (vars(type)[name].__get__ for name in ("__name__", "__module__", "__dict__"))


class Heap:
    """The rows of one snapshot, found breadth first so that the nearest objects get the room."""

    def __init__(self, id_of: Callable[[Any], int]) -> None:
        self.rows: dict[int, Row] = {}
        self._id_of = id_of
        self._waiting: list[tuple[int, Parts]] = []
        self._seen: dict[int, int] = {}

    def value(self, value: Any) -> str | int:
        kind = type(value)
        if kind is int or kind is str or kind is bool or kind is float or value is None:
            return _text(value)
        if id(value) not in self._seen:
            parts = _parts_of(value)
            if not parts:
                return _text(value)
            if len(self._seen) >= ROWS:
                return "…"
            self._seen[id(value)] = self._id_of(value)
            self._waiting.append((self._seen[id(value)], parts))
        return self._seen[id(value)]

    def row(self, shape: str, name: str, pairs: list[tuple[Any, Any]], size: int = 0) -> Row:
        kept = pairs[:VALUES]
        labels = [label for label, _value in kept if label is not None]
        return shape, name, labels, [self.value(value) for _label, value in kept], (size or len(pairs)) - len(kept)

    def finish(self) -> None:
        for key, parts in self._waiting:  # it grows meanwhile
            self.rows[key] = self.row(*parts)


def _parts_of(value: Any) -> Parts | None:
    kind = type(value)
    name = type_name(kind)
    for base, shape in SHAPES:
        if issubclass(kind, base):
            return shape, name, [(None, item) for item in islice(base.__iter__(value), VALUES)], base.__len__(value)
    if issubclass(kind, dict):
        # An OrderedDict has an order of its own, but going through it hashes the keys.
        is_ordered = kind is OrderedDict and dict.__len__(value) <= ORDERED_KEYS
        is_ordered = is_ordered and all(type(key) is int or type(key) is str for key in dict.keys(value))
        items = islice(OrderedDict.items(value) if is_ordered else dict.items(value), VALUES)
        return "dict", name, [(_text(key), item) for key, item in items], dict.__len__(value)
    if kind is Line:
        return None
    if kind is type:
        return ("object", f"class {type_name(value)}", data_in(vars(value)), 0) if _is_data(value) else None
    if parts := shown_parts(value, VALUES):
        return "object", name, *parts
    # Any other metaclass could answer for its classes.
    is_plain = type(kind) is type or _module_of(type(kind)) == "abc"
    record = as_record(value) if is_plain and _is_of_the_project(kind) else None
    return ("object", name, list(record.attributes.items()), 0) if record else None


def _is_of_the_project(kind: type) -> bool:
    """Whether a class is the project's own. The insides of a library's objects would only confuse."""
    home = _module_of(kind)
    module = sys.modules.get(home) if type(home) is str else None
    return module is None or home == "__main__" or getattr(module, "__dict__", {}).get("__file__") in offsets


def _text(value: Any, levels: int = 2) -> str:
    """Writes a key, or a value that gets no row, as text."""
    kind = type(value)
    if kind is Line:
        return str(value.text)
    if kind is bool or value is None or kind is range or kind is complex:
        return repr(value)[:TEXT]
    if _module_of(type(kind)) == "enum":
        return f"{type_name(kind)}.{object.__getattribute__(value, '_name_')}"
    if issubclass(kind, int):
        bits = int.bit_length(value)
        return int.__repr__(value) if bits <= LONGEST_INT_BITS else f"<{bits}-bit int>"
    if issubclass(kind, float):
        return float.__repr__(value)
    for base in (str, bytes):
        if issubclass(kind, base):
            start = base.__getitem__(value, slice(TEXT + 1))
            return repr(start) if len(start) <= TEXT else repr(start[:TEXT]) + "…"
    if kind is tuple and levels:
        return f"({', '.join(_text(item, levels - 1) for item in value[:VALUES])}{',' * (len(value) == 1)})"[:TEXT]
    return f"<{type_name(kind)}{summary(value)}>"


def data_in(names: Any) -> list[tuple[str, Any]]:
    """The variables of a module or a class, less its functions, its imports and Python's own."""
    return [
        (name, value)
        for name, value in list(names.items())
        if type(name) is str and name != "_" and not name.startswith(("__", "@")) and _is_data(value)
    ]


def _is_data(value: Any) -> bool:
    """A class counts if it has variables of its own, which all its objects share."""
    kind = type(value)
    if kind is type:
        members = _members_of(value).items() if _is_of_the_project(value) else ()
        return any(type(member) is not type and name[:1] != "_" and _is_data(member) for name, member in members)
    if issubclass(kind, (ModuleType, type)):
        return False
    return type_name(kind) not in CODE_TYPES and _module_of(kind) not in ("typing", "__future__")
