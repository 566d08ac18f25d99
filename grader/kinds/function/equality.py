"""Compares values as `==` does, and objects by class name and attributes.

NaN equals NaN, and an assignment may be lenient about order and about floats.
"""

import cmath
from collections import OrderedDict, deque
from itertools import count, groupby
from numbers import Number
from typing import Any, NamedTuple

from grader import IteratorItems, Record, nested_values, show_value

UNORDERED_LEVELS = {"exact": 0, "any": 1, "any-nested": 1_000_000}
"""For each value of `order`: at how many levels of nesting the order of the items is ignored."""
COLLECTIONS = (list, tuple, deque, set, frozenset)
TABLES = ("DataFrame", "Series")
"""Their order always counts, since it is what joins each value to its label."""
REPEATS_SHOWN = 4
_unique = count()

Key = tuple[str, Any]
"""A form of a value that can be sorted, and that is equal for equal values."""
Trail = tuple["Trail", str] | None
"""The path to a value's container, and the last step from there, such as ".left" or "[2]"."""


class Difference(NamedTuple):
    path: Trail
    wanted: Any
    got: Any

    @property
    def place(self) -> str:
        """The path as text, such as `.branches[0].label`."""
        steps, path = [], self.path
        while path:
            path, step = path
            steps.append(step)
        runs = [(step, len(list(same))) for step, same in groupby(reversed(steps))]
        return "".join(step * times if times <= REPEATS_SHOWN else f"({step} ×{times})" for step, times in runs)


def same_value(wanted: Any, got: Any, order: str = "exact", tolerance: float = 0) -> bool:
    """Whether two values from the sandbox count as equal: `same_value([1, 2.0], [2, 1], order="any")`.

    `order` and `tolerance` mean what they do in an assignment file.
    """
    if any(isinstance(part, Record | OrderedDict) for part in nested_values(wanted)):
        return not first_difference(wanted, got, order, tolerance)
    return _same_data(wanted, got, UNORDERED_LEVELS[order], tolerance)


def first_difference(wanted: Any, got: Any, order: str = "exact", tolerance: float = 0) -> Difference | None:
    try:
        return _Walk(tolerance).difference(wanted, got, UNORDERED_LEVELS[order])
    except RecursionError:
        # Only a very long chain of objects that goes through sets can get here.
        return Difference(None, wanted, got)


def unmatched(items: Any, others: Any, order: str) -> list[Any]:
    """The items that `others` has none of, or fewer of."""
    return _Walk(0).unmatched(items, others, UNORDERED_LEVELS[order] - 1)


def holds_objects(value: Any) -> bool:
    return any(isinstance(part, Record) for part in nested_values(value))


def as_arrays(value: Any, type_name: str) -> Any:
    """Turns tuples into lists where the declared type is an array, since a language with arrays has no tuples."""
    if type_name.endswith("[]") and isinstance(value, list | tuple):
        return [as_arrays(item, type_name[:-2]) for item in value]
    return value


class _Walk:
    """Compares two structures side by side, without recursing along a chain of objects.

    A pair of objects that was compared before is taken to be equal. So cycles end, and a shared node equals its copies.
    """

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._met: dict[tuple[Record, Record], None] = {}

    def difference(self, wanted: Any, got: Any, unordered: int) -> Difference | None:
        pending: list[tuple[Trail, Any, Any, int]] = [(None, wanted, got, unordered)]
        while pending:
            path, reference, student, unordered = pending.pop()
            parts = self._parts(reference, student, unordered)
            if parts is None:
                return Difference(path, reference, student)
            if isinstance(reference, Record) and reference.class_name in TABLES:
                unordered = 0
            pending += [((path, step), one, other, unordered - 1) for step, one, other in reversed(parts)]
        return None

    def _parts(self, reference: Any, student: Any, unordered: int) -> list[tuple[str, Any, Any]] | None:
        """The pairs that are left to compare, each with the step that leads to it. None if the two already differ."""
        if isinstance(reference, Record) and isinstance(student, Record):
            if (reference, student) in self._met:
                return []
            self._met[reference, student] = None
            if reference.class_name != student.class_name or reference.attributes.keys() != student.attributes.keys():
                return None
            return [(f".{name}", value, student.attributes[name]) for name, value in reference.attributes.items()]
        if isinstance(reference, dict) and isinstance(student, dict):
            is_ordered = unordered <= 0 and type(reference) is type(student) is OrderedDict
            if is_ordered and self.difference([*reference], [*student], 0):
                return None
            if reference.keys() == student.keys():
                return [(f"[{show_value(key, 20)}]", value, student[key]) for key, value in reference.items()]
            return self._as_bags([*reference.items()], [*student.items()], 0)
        if isinstance(reference, COLLECTIONS) and isinstance(student, COLLECTIONS):
            if _tag(reference, unordered) != _tag(student, unordered) or len(reference) != len(student):
                return None
            if _tag(reference, unordered).endswith("bag"):
                return self._as_bags(reference, student, unordered - 1)
            return [
                (f"[{index}]", one, other) for index, (one, other) in enumerate(zip(reference, student, strict=True))
            ]
        return [] if _same_data(reference, student, unordered, self._tolerance) else None

    def _as_bags(self, reference: Any, student: Any, unordered: int) -> list[Any] | None:
        """Compares two collections as multisets, in which the order does not matter."""
        return [] if len(reference) == len(student) and not self.unmatched(reference, student, unordered) else None

    def unmatched(self, items: Any, others: Any, unordered: int) -> list[Any]:
        spare: dict[object, list[Any]] = {}
        for other in others:
            spare.setdefault(self._bucket(other, unordered), []).append(other)
        left = []
        for item in items:
            alike = spare.get(self._bucket(item, unordered), [])
            position = next((index for index, other in enumerate(alike) if self._matches(item, other, unordered)), None)
            if position is None:
                left.append(item)
            else:
                del alike[position]
        return left

    def _bucket(self, value: Any, unordered: int) -> object:
        """A cheap key that is equal for values that match, so that few pairs need a full comparison."""
        if isinstance(value, Record):
            texts = {(name, part) for name, part in value.attributes.items() if isinstance(part, str)}
            numbers = {(name, part) for name, part in value.attributes.items() if _is_ordinary_number(part)}
            return value.class_name, frozenset(texts if self._tolerance else texts | numbers)
        return None if self._tolerance or holds_objects(value) else _key(value, unordered)

    def _matches(self, one: Any, other: Any, unordered: int) -> bool:
        known = len(self._met)
        if not self.difference(one, other, unordered):
            return True
        # The match failed, so the pairs that were assumed to be equal during it are forgotten.
        while len(self._met) > known:
            self._met.popitem()
        return False


def _is_ordinary_number(value: Any) -> bool:
    """Whether it is a number other than NaN."""
    return isinstance(value, Number) and value == value


def _same_data(wanted: Any, got: Any, unordered: int, tolerance: float) -> bool:
    reference, student = _key(wanted, unordered), _key(got, unordered)
    return reference == student or (tolerance > 0 and _close(reference, student, tolerance))


def _tag(collection: Any, unordered: int) -> str:
    if unordered > 0 or isinstance(collection, set | frozenset):
        return "generator bag" if isinstance(collection, IteratorItems) else "bag"
    return type(collection).__name__


def _key(value: Any, unordered: int) -> Key:
    if isinstance(value, Number):
        number: Any = value
        return ("nan", 0) if number != number else ("number", (number.real, number.imag))
    if isinstance(value, dict):
        return "dict", tuple(sorted(("pair", (_key(key, 0), _key(item, unordered - 1))) for key, item in value.items()))
    if isinstance(value, COLLECTIONS):
        tag, items = _tag(value, unordered), [_key(item, unordered - 1) for item in value]
        return tag, tuple(sorted(items) if tag.endswith("bag") else items)
    if value is None or isinstance(value, str | bytes):
        return type(value).__name__, 0 if value is None else value
    return "opaque", next(_unique)


def _close(reference: Key, student: Key, tolerance: float) -> bool:
    (tag, wanted), (other_tag, got) = reference, student
    if reference == student or tag != other_tag:
        return reference == student
    if tag == "number":
        if isinstance(wanted[0], int) and isinstance(got[0], int):
            # The tolerance is for floats. Integers must match exactly, however large they are.
            return False
        try:
            return cmath.isclose(complex(*wanted), complex(*got), rel_tol=tolerance, abs_tol=tolerance)
        except OverflowError:
            return False
    if not isinstance(wanted, tuple) or len(wanted) != len(got):
        return False
    if not tag.endswith(("bag", "dict")):
        return all(_close(one, other, tolerance) for one, other in zip(wanted, got, strict=True))
    spare = deque(got)
    for one in wanted:
        position = next((index for index, other in enumerate(spare) if _close(one, other, tolerance)), None)
        if position is None:
            return False
        del spare[position]
    return True
