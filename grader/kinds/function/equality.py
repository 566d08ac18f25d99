"""Compares plain values as `==` does, except that NaN equals NaN and where the assignment is more lenient."""

import cmath
from collections import deque
from itertools import count
from numbers import Number
from typing import Any

FREE_LEVELS = {"exact": 0, "any": 1, "any-nested": 1_000}
_unique = count()

Key = tuple[str, Any]
"""Sortable, and equal for equal values."""


def same(wanted: Any, got: Any, order: str = "exact", tolerance: float = 0) -> bool:
    ours, theirs = _key(wanted, FREE_LEVELS[order]), _key(got, FREE_LEVELS[order])
    return ours == theirs or (tolerance > 0 and _close(ours, theirs, tolerance))


def unmatched(items: Any, others: Any, order: str) -> list[Any]:
    """The items that `others` has none of, or fewer of."""
    spare: dict[Key, int] = {}
    for other in others:
        key = _key(other, FREE_LEVELS[order] - 1)
        spare[key] = spare.get(key, 0) + 1
    left = []
    for item in items:
        key = _key(item, FREE_LEVELS[order] - 1)
        spare[key] = spare.get(key, 0) - 1
        left += [item] * (spare[key] < 0)
    return left


def as_arrays(value: Any, type_name: str) -> Any:
    """A language with arrays has no tuples."""
    if type_name.endswith("[]") and isinstance(value, list | tuple):
        return [as_arrays(item, type_name[:-2]) for item in value]
    return value


def _key(value: Any, free: int) -> Key:
    if isinstance(value, Number):
        number: Any = value
        return ("nan", 0) if number != number else ("number", (number.real, number.imag))
    if isinstance(value, dict):
        return "dict", tuple(sorted(("pair", (_key(key, 0), _key(item, free - 1))) for key, item in value.items()))
    if isinstance(value, list | tuple | deque | set | frozenset):
        items = [_key(item, free - 1) for item in value]
        if free > 0 or isinstance(value, set | frozenset):
            return "bag", tuple(sorted(items))
        return type(value).__name__, tuple(items)
    if value is None or isinstance(value, str | bytes):
        return type(value).__name__, 0 if value is None else value
    return "opaque", next(_unique)


def _close(ours: Key, theirs: Key, tolerance: float) -> bool:
    (tag, wanted), (other_tag, got) = ours, theirs
    if ours == theirs or tag != other_tag:
        return ours == theirs
    if tag == "number":
        if isinstance(wanted[0], int) and isinstance(got[0], int):
            return False  # a count is right or wrong, however large
        try:
            return cmath.isclose(complex(*wanted), complex(*got), rel_tol=tolerance, abs_tol=tolerance)
        except OverflowError:
            return False
    if tag not in ("list", "tuple", "deque", "pair", "bag", "dict") or len(wanted) != len(got):
        return False
    if tag not in ("bag", "dict"):
        return all(_close(one, other, tolerance) for one, other in zip(wanted, got, strict=True))
    spare = deque(got)
    for one in wanted:
        position = next((n for n, other in enumerate(spare) if _close(one, other, tolerance)), None)
        if position is None:
            return False
        del spare[position]
    return True
