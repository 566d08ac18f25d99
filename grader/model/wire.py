"""Values as JSON, tagged so that a tuple stays a tuple. Shared with the child: standard library only.

Only plain data crosses. Any other object arrives as an Opaque, which equals nothing, so no `__eq__` of a
student's is ever consulted.
"""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

SAFE_INTEGER = 2**53
NESTING = 100
RATIOS = (("fractions", "Fraction"), ("decimal", "Decimal"))
RATIO_DIGITS = 3_000
CONTAINERS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque}


class Opaque:
    def __init__(self, description: str) -> None:
        self.description = description

    def __repr__(self) -> str:
        return f"<{self.description}>"


def encode(value: Any, levels: int = NESTING) -> Any:
    """Raises RecursionError for a value nested deeper than NESTING, or inside itself."""
    kind = type(value)
    if levels < 0:
        raise RecursionError("nested too deep")
    if value is None or kind is bool:
        return value
    if issubclass(kind, int):
        number = int.__int__(value)
        return number if abs(number) < SAFE_INTEGER else {"int": hex(number)}
    if issubclass(kind, str):
        return str.__str__(value)
    if issubclass(kind, list):
        items = list.__iter__(value)  # most are small integers, which need no call
        return [n if type(n) is int and -SAFE_INTEGER < n < SAFE_INTEGER else encode(n, levels - 1) for n in items]
    if issubclass(kind, float):
        real = float.__float__(value)
        return real if math.isfinite(real) else {"float": repr(real)}
    if issubclass(kind, dict):
        return {"dict": [[encode(key, levels - 1), encode(item, levels - 1)] for key, item in dict.items(value)]}
    for tag, container in CONTAINERS.items():
        if issubclass(kind, container):
            return {tag: [encode(item, levels - 1) for item in container.__iter__(value)]}
    if kind in (bytes, bytearray):
        return {"bytes": value.hex()}
    if kind is complex:
        return {"complex": repr(value)}
    if (kind.__module__, kind.__name__) in RATIOS:
        with suppress(ArithmeticError, ValueError):  # not finite
            return {"ratio": [hex(part) for part in value.as_integer_ratio()]}
    if kind.__module__ == "numpy" and hasattr(kind, "tolist"):
        return encode(value.tolist(), levels - 1)
    return {"opaque": kind.__name__}


def _ratio(parts: list[str]) -> Any:
    from fractions import Fraction  # slow to import, and rarely needed

    if sum(map(len, parts)) > RATIO_DIGITS:  # reducing it would take long
        return Opaque("very long fraction")
    return Fraction(*(int(part, 16) for part in parts))


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": complex,
    "ratio": _ratio,
    "bytes": bytes.fromhex,
    "opaque": lambda name: Opaque(str(name)[:80]),
    "dict": lambda pairs: {decode(key): decode(item) for key, item in pairs},
}


def decode(data: Any) -> Any:
    """Raises ValueError or RecursionError for what `encode` could not have written."""
    if isinstance(data, list):
        return [item if type(item) is int else decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    try:
        [(tag, content)] = data.items()
        return CONTAINERS[tag](map(decode, content)) if tag in CONTAINERS else _DECODERS[tag](content)
    except (KeyError, TypeError, ArithmeticError) as error:
        raise ValueError("not an encoded value") from error
