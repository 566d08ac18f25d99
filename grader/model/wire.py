"""Values as JSON, tagged so that a tuple stays a tuple. Shared with the child: standard library only.

Only data crosses, so no `__eq__` or `__repr__` of a student's is ever consulted. A value that holds objects is

    {"graph": [value, [[class name, {attribute: value}], ...], {class name: [[parameter, ...], required]}]}

where {"ref": n} stands for row n of the table. A flat table takes long chains, shared nodes and cycles alike.
An iterator is {"items": [[value, ...], whether it was cut]}.
"""

import math
import sys
from collections import OrderedDict, deque
from collections.abc import Callable
from contextlib import suppress
from itertools import repeat
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from grader.model.objects import IteratorItems, Opaque, Record

SAFE_INTEGER = 2**53
NESTING = Opaque.NESTING
OBJECTS = 50_000
RATIOS = (("fractions", "Fraction"), ("decimal", "Decimal"))
RATIO_DIGITS = 3_000
CONTAINERS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque}
KNOWN_BY_TEXT = ("datetime", "pathlib")
PANDAS_KNOWN_BY_TEXT = {"Timestamp", "Timedelta", "Period", "Interval"}
MOST_MARKS, TOO_MANY_STROKES = 40_000, "strokes"
"""A turtle that makes more has used up its steps, and the stop has this `error`."""
POINTER_BYTES = tuple.__itemsize__
CODE = (FunctionType, MethodType, ModuleType, type)


def encode(value: Any, levels: int = NESTING) -> Any:
    """Turns a value into JSON data.

    Raises RecursionError for containers nested deeper than NESTING, or for more than OBJECTS objects.
    """
    if _is_plain(value):
        return value
    encoder = _Encoder()
    root = encoder.value(value, levels)
    if not encoder.records:
        return root
    table = [  # `records` grows as its rows are written
        [record.class_name, {name: encoder.value(item, levels) for name, item in record.attributes.items()}]
        for _original, record in encoder.records
    ]
    constructors = {
        record.class_name: record.constructor for _original, record in encoder.records if record.constructor
    }
    return {"graph": [root, table, constructors]}


def _is_plain(value: Any) -> bool:
    kind = type(value)
    return value is None or kind is bool or (kind is int and -SAFE_INTEGER < value < SAFE_INTEGER)


class _Encoder:
    def __init__(self) -> None:
        self.records: list[tuple[Any, Record]] = []
        self._rows: dict[int, int] = {}

    def value(self, value: Any, levels: int) -> Any:
        kind = type(value)
        if levels < 0:
            raise RecursionError("nested too deep")
        if issubclass(kind, list):
            items = list.copy(value)
            for position, item in enumerate(items):
                if type(item) is not int or not -SAFE_INTEGER < item < SAFE_INTEGER:  # most need no call
                    items[position] = self.value(item, levels - 1)
            return {"items": [items, value.cut]} if kind is IteratorItems else items
        if value is None or kind is bool:
            return value
        if issubclass(kind, int):
            number = int.__int__(value)
            return number if abs(number) < SAFE_INTEGER else {"int": hex(number)}
        if issubclass(kind, str):
            return str.__str__(value)
        if issubclass(kind, float):
            real = float.__float__(value)
            return real if math.isfinite(real) else {"float": repr(real)}
        if issubclass(kind, dict):
            tag, base = ("ordered", OrderedDict) if issubclass(kind, OrderedDict) else ("dict", dict)
            return {tag: [[self.value(part, levels - 1) for part in pair] for pair in base.items(value)]}
        for tag, container in CONTAINERS.items():
            if issubclass(kind, container):
                return {tag: [self.value(item, levels - 1) for item in container.__iter__(value)]}
        if kind in (bytes, bytearray):
            return {"bytes": value.hex()}
        if kind is complex:
            return {"complex": repr(value)}
        if (kind.__module__, kind.__name__) in RATIOS:
            with suppress(ArithmeticError, ValueError):  # not finite
                return {"ratio": [hex(part) for part in value.as_integer_ratio()]}
        if (kind.__module__ == "numpy" and hasattr(kind, "tolist")) or _is_array_of_pandas(kind):
            return self.value(value.tolist(), levels - 1)
        if kind.__module__.startswith("pandas") and kind.__name__ in ("NAType", "NaTType"):
            return {"float": "nan"}
        return self._object(value)

    def _object(self, value: Any) -> Any:
        if id(value) not in self._rows:
            record = _from_pandas(value) or as_record(value)
            if not record:
                return {"opaque": value.description if type(value) is Opaque else type(value).__name__}
            if len(self.records) >= OBJECTS:
                raise RecursionError("too many objects")
            self._rows[id(value)] = len(self.records)
            self.records.append((value, record))
        return {"ref": self._rows[id(value)]}


def as_record(value: Any) -> Record | None:
    kind = type(value)
    if kind is Record:
        return value  # type: ignore[no-any-return]
    if kind is range or kind.__module__.partition(".")[0] in KNOWN_BY_TEXT:
        return Record(kind.__name__, {"value": list(value[:OBJECTS]) if kind is range else str(value)})
    if kind is Opaque or issubclass(kind, CODE) or kind.__module__ in ("builtins", "_io", "turtle"):
        return None
    if any(base.__module__ == "enum" for base in kind.__mro__):
        return Record(kind.__name__, {"name": value._name_})
    slots = [member for base in kind.__mro__ for member in vars(base).values() if type(member) is MemberDescriptorType]
    if not kind.__dictoffset__ and not slots:
        return None
    if issubclass(kind, BaseException):
        slots = [slot for slot in slots if slot.__objclass__.__module__ != "builtins"] + [vars(BaseException)["args"]]
    elif _has_hidden_state(kind, len(slots)):
        return None
    attributes = dict(_instance_dict(value)) if kind.__dictoffset__ else {}
    for slot in slots:
        with suppress(AttributeError):  # never set
            attributes[slot.__name__] = slot.__get__(value)
    data = {str(name): item for name, item in attributes.items() if not issubclass(type(item), CODE)}
    record = Record(kind.__name__, {name: item for name, item in data.items() if not name.startswith("__")})
    if type(init := kind.__init__) is FunctionType:
        names = list(init.__code__.co_varnames[1 : init.__code__.co_argcount])
        record.constructor = names, len(names) - len(init.__defaults__ or ())
    return record


def _has_hidden_state(kind: type, slots: int) -> bool:
    """Whether its objects are larger than their attributes explain. Then a class written in C keeps data in them."""
    pointers = slots + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return bool(kind.__itemsize__) or kind.__basicsize__ > object.__basicsize__ + pointers * POINTER_BYTES


def _instance_dict(value: Any) -> dict[str, Any]:
    found = next((vars(base)["__dict__"] for base in type(value).__mro__ if "__dict__" in vars(base)), None)
    if type(found) in (GetSetDescriptorType, MemberDescriptorType):
        return object.__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    import ctypes  # the class has a method of that name, and only C can get past it

    real_dict = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_void_p)
    return real_dict(("PyObject_GenericGetDict", ctypes.pythonapi))(value, None)  # type: ignore[no-any-return]


def _is_array_of_pandas(kind: type) -> bool:
    """Whether a type is one of pandas' own arrays.

    `unique` gives one of these for text, and one of numpy's for numbers.
    """
    return kind.__module__.startswith("pandas") and any(base.__name__ == "ExtensionArray" for base in kind.__mro__)


def _from_pandas(value: Any) -> Record | None:
    """A table, a series or an index as its labels and values. How pandas stores them plays no part."""
    names = {base.__name__ for base in type(value).__mro__ if base.__module__.partition(".")[0] == "pandas"}
    if names & PANDAS_KNOWN_BY_TEXT:
        return Record(type(value).__name__, {"value": str(value)})
    for name, axes in (("DataFrame", ("index", "columns")), ("Series", ("index",)), ("Index", ())):
        if name in names:
            labels = {axis: _cells(getattr(value, axis)) for axis in axes}
            record = Record(name, {"data": _cells(value)} | labels)
            record.constructor = ["data"], 1
            return record
    return None


def _cells(table: Any) -> Any:
    """The values of a pandas object, with NaN in each gap. Whether a gap holds None, NA or NaN depends on the dtype."""
    cells = table.astype(object).to_numpy().copy()
    missing = sys.modules["pandas"].NA
    for place, cell in enumerate(cells.flat):
        if cell is None or cell is missing:
            cells.flat[place] = math.nan
    return cells.tolist()


def _ratio(parts: list[str]) -> Any:
    from fractions import Fraction  # slow to import, and rarely needed

    if sum(map(len, parts)) > RATIO_DIGITS:  # reducing it would take long
        return Opaque("very long fraction")
    return Fraction(*(int(part, 16) for part in parts))


_SCALARS: dict[str, Callable[[Any], Any]] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": complex,
    "ratio": _ratio,
    "bytes": bytes.fromhex,
    "opaque": lambda name: Opaque(str(name)[:80]),
}


def decode(data: Any) -> Any:
    """Turns JSON data back into a value.

    Raises ValueError or RecursionError for what `encode` could not have written.
    """
    try:
        return _decode(data, [])
    except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise ValueError("not an encoded value") from error


def _decode(data: Any, records: list[Record]) -> Any:
    if isinstance(data, list):
        for item in data:
            if type(item) is not int:
                return list(map(_decode, data, repeat(records)))
        return data.copy()
    if not isinstance(data, dict):
        return data
    [(tag, content)] = data.items()
    if tag == "ref":
        return records[content]
    if tag == "dict":
        return {_decode(key, records): _decode(item, records) for key, item in content}
    if tag == "ordered":
        return OrderedDict(_decode({"dict": content}, records))
    if tag == "graph":
        return _graph(*content)
    if tag == "items":
        items = IteratorItems(_decode(content[0], records))
        items.cut = bool(content[1])
        return items
    return CONTAINERS[tag](_decode(content, records)) if tag in CONTAINERS else _SCALARS[tag](content)


def _graph(root: Any, table: list[Any], constructors: dict[str, Any]) -> Any:
    known = {name: (list(map(str, names)), int(required)) for name, (names, required) in constructors.items()}
    records = [Record(str(name)[:80], {}) for name, _attributes in table]
    for record, (_name, attributes) in zip(records, table, strict=True):
        record.attributes = {name: _decode(item, records) for name, item in attributes.items()}
        record.constructor = known.get(record.class_name)
    return _decode(root, records)
