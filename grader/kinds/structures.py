"""Writes generated values as code: literals, and the constructor calls that build trees and linked lists."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

DEEPEST = 25
"""A parser refuses deep brackets, so a deeper structure is built in several steps."""


class Code(NamedTuple):
    """An expression, with how deeply its constructor calls are nested."""

    text: str
    depth: int = 0


class Builder:
    def __init__(self) -> None:
        self.steps: list[str] = []
        """The assignments that must run before any Code that this builder made."""

    def construct(self, name: str, *args: Any) -> Code:
        code = Code(f"{name}({', '.join(map(as_code, args))})", 1 + _depth(list(args)))
        if code.depth < DEEPEST:
            return code
        variable = f"part{len(self.steps) + 1}"
        self.steps.append(f"{variable} = {code.text}")
        return Code(variable)

    def linked(self, name: str, items: Sequence[Any], end: Code | None) -> Code:
        """A linked list of the items. Without `end`, the last node is given only its item."""
        rest = end
        for item in reversed(items):
            rest = self.construct(name, item, *([rest] if rest else []))
        return rest or Code("None")

    def tree(self, name: str, labels: Sequence[Any], below: Callable[[int], int]) -> Code:
        """A tree in which each node is the child of a random earlier one. `below(n)` draws a number below n."""
        branches: list[list[Code]] = [[] for _label in labels]
        node = Code("None")
        for number in reversed(range(len(labels))):
            node = self.construct(name, labels[number], *([branches[number]] if branches[number] else []))
            if number:
                branches[below(number)].insert(0, node)
        return node

    def binary(self, name: str, labels: Sequence[Any], keys: Sequence[Any]) -> Code:
        """The search tree that inserting the keys in turn would give, with a label in the place of each key."""
        children: list[list[int]] = [[0, 0] for _key in keys]
        for number in range(1, len(keys)):
            parent = 0
            while child := children[parent][keys[number] >= keys[parent]]:
                parent = child
            children[parent][keys[number] >= keys[parent]] = number
        built = [Code("None")] * max(len(keys), 1)
        # Child 0 means no child. `built[0]` is "None" until the root is built, which happens last.
        for number in reversed(range(len(keys))):
            built[number] = self.construct(name, labels[number], *(built[child] for child in children[number]))
        return built[0]


def holds_code(value: Any) -> bool:
    return isinstance(value, Code) or any(map(holds_code, _parts(value)))


def as_code(value: Any) -> str:
    if isinstance(value, Code):
        return value.text
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_code(key)}: {as_code(item)}" for key, item in value.items()) + "}"
    items = [as_code(item) for item in _parts(value)]
    if isinstance(value, set | frozenset):  # sorted, because a set's order differs from one process to the next
        return f"{type(value).__name__}([{', '.join(sorted(items))}])"
    if isinstance(value, tuple):
        return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
    return f"[{', '.join(items)}]" if isinstance(value, list) else repr(value)


def _depth(value: Any) -> int:
    return value.depth if isinstance(value, Code) else max(map(_depth, _parts(value)), default=0)


def _parts(value: Any) -> Sequence[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else ()
