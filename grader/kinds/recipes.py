"""Reads Python literals, and recipes such as `list(int(0, 9), 5)` that make seeded random values.

Both are worked out from a syntax tree. Nothing is ever run as code.
"""

import ast
import math
import operator
import warnings
from collections.abc import Callable
from random import Random
from typing import Any

from grader import AssignmentError, _, nested_values
from grader.kinds.structures import Builder, Code

ITEMS = 200_000
"""How many values one case may draw."""
BITS = 100_000
CONSTANTS = {"nan": math.nan, "inf": math.inf}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv,
    ast.Div: operator.truediv, ast.Mod: operator.mod, ast.Pow: operator.pow,
}  # fmt: skip
COLLECTIONS: dict[type, Any] = {ast.List: list, ast.Tuple: tuple, ast.Set: set}
CONVERSIONS: dict[str, Any] = {"set": set, "frozenset": frozenset, "tuple": tuple, "float": float}


class BadValue(Exception):
    """A literal or a recipe that cannot be read. The message is for the assignment's author."""


class NotLiteral(BadValue):
    """The text is not a literal, but it may still be code that the sandbox can run."""


def parse(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = getattr(error, "msg", type(error).__name__)
        raise BadValue(_("Cannot read `{text}`: {reason}.").format(text=text.strip()[:60], reason=reason)) from None


class Literals:
    """Works out literals and arithmetic on them, within a limit on their size."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = dict(CONSTANTS)
        self.builder = Builder()
        self._left = ITEMS

    def value(self, node: ast.expr) -> Any:
        try:
            return self._value(node)
        except (TypeError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
            raise BadValue(_("Cannot work out this value: {reason}.").format(reason=error)) from None

    def _value(self, node: ast.expr) -> Any:
        if not isinstance(node, ast.Constant):
            self._spend(1)
        match node:
            case ast.Constant(str(text)):
                # Encoding raises an error for a lone surrogate, which could not be sent or shown.
                return text.encode().decode()
            case ast.Constant(value) if value is not ...:
                return value
            case ast.Name(name) if name in self.names:
                self._spend(_items(self.names[name]))
                return self.names[name]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return COLLECTIONS[type(node)](map(self._value, items))
            case ast.Dict(keys, items) if all(keys):
                return {self._value(key): self._value(item) for key, item in zip(keys, items, strict=True) if key}
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return -self._value(operand) if isinstance(sign, ast.USub) else +self._value(operand)
            case ast.BinOp(left, how, right) if type(how) in OPERATORS:
                return self._arithmetic(self._value(left), type(how), self._value(right))
            case ast.Call(ast.Name(name), args, []):
                return self._call(name, args)
        raise self._unknown(ast.unparse(node))

    def _call(self, name: str, args: list[ast.expr]) -> Any:
        if name not in CONVERSIONS:
            raise self._unknown(f"{name}(…)")
        return CONVERSIONS[name](*map(self._value, args))

    def _unknown(self, text: str) -> BadValue:
        return NotLiteral(_("`{text}` is not a Python literal. Text needs quotes around it.").format(text=text[:60]))

    def _arithmetic(self, left: Any, how: type, right: Any) -> Any:
        for one, other in ((left, right), (right, left)):
            if how is ast.Mult and isinstance(one, str | bytes | list | tuple) and isinstance(other, int):
                self._spend(_items(one) * max(other, 0))
        if how is ast.Mod and isinstance(left, str | bytes):
            raise TypeError(_("% is for numbers"))
        if isinstance(left, int) and isinstance(right, int):
            bits = (left.bit_length() - 1) * right if how is ast.Pow else left.bit_length() + right.bit_length()
            if bits > BITS:
                raise OverflowError(_("more than {bits} bits").format(bits=f"{BITS:,}"))
        return OPERATORS[how](left, right)

    def _spend(self, items: int) -> None:
        self._left -= items
        if self._left < 0:
            raise OverflowError(_("more than {items} items").format(items=f"{ITEMS:,}"))


class Recipes(Literals):
    """Literals, and recipes for random values.

    It uses only Random.random, the one sequence that Python keeps the same in every version.
    """

    NAMES = "int, float, choice, list, distinct, text, sorted, shuffled, len, tuple, set, linked, tree, binary, bst"

    def __init__(self, seed: str) -> None:
        super().__init__()
        self._random = Random(seed).random

    def _call(self, name: str, args: list[ast.expr]) -> Any:
        match name, args:
            case "list", [item, size]:
                return [self._drawn(item) for _n in range(self._size(size))]
            case "distinct", [item, size]:
                wanted = self._size(size)
                found: dict[str, Any] = {}
                for _n in range(20 * wanted + 200):
                    if len(found) == wanted:
                        return list(found.values())
                    value = self._drawn(item)
                    found[repr(value)] = value
                raise ValueError(
                    _("{item} does not give {wanted} different values").format(item=ast.unparse(item), wanted=wanted)
                )
            case "text", [letters, size]:
                alphabet = self._value(letters)
                return "".join(self._one_of(alphabet) for _n in range(self._size(size)))
            case "linked", [ast.Name(node), items, *end] if len(end) <= 1:
                return self.builder.linked(node, self._value(items), Code(ast.unparse(end[0])) if end else None)
            case "tree", [ast.Name(node), items]:
                return self.builder.tree(node, self._value(items), self._random_below)
            case "binary" | "bst", [ast.Name(node), items]:
                labels = self._value(items)
                return self.builder.binary(node, labels, labels if name == "bst" else [self._random() for _n in labels])
        match name, [self._value(arg) for arg in args]:
            case "int", [int(low), int(high)] if low <= high:
                return low + self._random_below(high - low + 1)
            case "float", [low, high]:
                return low + (high - low) * self._random()
            case "choice", [options] | [*options]:
                return self._one_of(options)
            case "sorted", [items]:
                return sorted(items)
            case "shuffled", [list(deck)]:
                return sorted(deck, key=lambda item: self._random())
            case "len", [items]:
                return len(items)
            case _, values if name in CONVERSIONS:
                return CONVERSIONS[name](*values)
            case _, values if name[0].isupper():
                return self.builder.construct(name, *values)
        raise self._unknown(f"{name}({', '.join(map(ast.unparse, args))})")

    def _unknown(self, text: str) -> BadValue:
        problem = _("`{text}` is not a literal, an earlier name of `values`, or a use of: {recipes}.")
        return NotLiteral(problem.format(text=text[:60], recipes=self.NAMES))

    def _drawn(self, item: ast.expr) -> Any:
        if isinstance(item, ast.Constant):  # `_value` counts every other node
            self._spend(1)
        return self._value(item)

    def _size(self, node: ast.expr) -> int:
        size = operator.index(self._value(node))
        if not 0 <= size <= ITEMS:
            raise ValueError(_("a size must be 0 to {items}").format(items=f"{ITEMS:,}"))
        return size

    def _one_of(self, options: Any) -> Any:
        if not options:
            raise ValueError(_("nothing to choose from"))
        return options[self._random_below(len(options))]

    def _random_below(self, bound: int) -> int:
        number = 0
        for _n in range(bound.bit_length() // 32 + 2):
            number = number << 32 | int(self._random() * 2**32)
        return number % bound


def draw_value(recipe: str, seed: str) -> Any:
    """The value that a recipe gives for a seed, the same on every machine: `draw_value("list(int(0, 9), 5)", "1")`.

    A recipe that cannot be read, or that builds the student's objects, raises an AssignmentError.
    """
    try:
        value = Recipes(seed).value(parse(recipe))
    except BadValue as error:
        raise AssignmentError(str(error)) from None
    if any(isinstance(part, Code) for part in nested_values(value)):
        raise AssignmentError(_("This recipe must give plain data, with no objects."))
    return value


def _items(value: Any) -> int:
    if isinstance(value, Code):
        return len(value.text) // 10
    if isinstance(value, dict):
        return _items(list(value.items()))
    if isinstance(value, list | tuple | set | frozenset):
        return 1 + sum(map(_items, value))
    return len(value) if isinstance(value, str | bytes) else 1
