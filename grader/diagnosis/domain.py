"""What a task allows as input, as far as its public examples show."""

import ast
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, permutations
from typing import Any

from grader.diagnosis.shrinking import Rows, arguments_of, callee, integer, rows_of
from grader.model.runs import Call
from grader.model.script import parse_step

Trait = tuple[Any, ...]
"""A name, then the places in the input that it is about."""

OFTEN_CHANCE = ("different items", "is an item", "at most", "no empty list", "no None", "no negative number")
"""A few examples often share these without the task asking for them."""
FIELDS = 4
SHORT = 2
"""A list this long is taken to be allowed, even if every example is longer."""


class Domain:
    """An input is like the examples if it has every trait that they all share, and nothing in it is lower."""

    def __init__(self, examples: Sequence[Call], stated: Collection[int] = ()) -> None:
        """`stated` has the arguments whose range the assignment gives, so that it need not be guessed."""
        self._traits = set.intersection(*(set(_traits(call)) for call in examples))
        self._lowest: dict[Trait, int] = {}
        for measure, value in (pair for call in examples for pair in _measures(call)):
            self._lowest[measure] = min(value, self._lowest.get(measure, value))
        sizes = {trait[1] for trait in self._traits if trait[0] in ("its length", "its last index")}
        sizes |= {trait[2] for trait in self._traits if trait[0].startswith("counts") and trait[1] == 0}
        for measure, value in list(self._lowest.items()):
            if measure[1] in stated or measure[1] in sizes or (measure[0] == "item" and value < 0):
                del self._lowest[measure]
            elif measure[0] != "number":
                self._lowest[measure] = min(value, SHORT if measure[0] == "length" else 1)
        self._traits -= {trait for trait in self._traits if trait[0] == "at most" and trait[1] in stated}
        longest = [value for call in examples for measure, value in _measures(call) if measure[0] == "length"]
        if max(longest, default=0) <= SHORT:  # any two items are in some order
            self._traits = {trait for trait in self._traits if trait[0] not in ("rising", "falling")}

    def is_alike(self, call: Call) -> bool:
        high_enough = all(value >= self._lowest.get(measure, value) for measure, value in _measures(call))
        return high_enough and self._traits <= set(_traits(call))

    def keeps_the_form(self, call: Call) -> bool:
        """It may be empty, negative or hold an item twice, but what was sorted or counted still is."""
        return {trait for trait in self._traits if not trait[0].startswith(OFTEN_CHANCE)} <= set(_traits(call))


def fits(value: Any, type_name: str) -> bool:
    """Whether a language with fixed-size integers can hold it."""
    if isinstance(value, list | tuple):
        return all(fits(item, type_name.removesuffix("[]")) for item in value)
    bits = {"int": 31, "long": 63}.get(type_name)
    return not bits or not isinstance(value, int) or -(2**bits) <= value < 2**bits


def _measures(call: Call) -> Iterator[tuple[Trait, int]]:
    if call.script:
        calls = (node for node in _nodes(call) if isinstance(node, ast.Call) and callee(node) in call.function)
        for place, part in (pair for node in calls for pair in enumerate(node.args)):
            if isinstance(part, ast.Constant) and type(part.value) is int:
                yield ("number", place), part.value
        return
    for place, value in enumerate(arguments_of(call) if call.function else _as_arguments(rows_of(call.stdin))):
        if type(value) is int:
            yield ("number", place), value
        elif isinstance(value, Collection):
            yield ("length", place), len(value)
            items = (item for each in value for item in (each if isinstance(each, list | tuple) else [each]))
            yield from ((("item", place), item) for item in items if type(item) is int)
            yield from ((("row length", place), len(row)) for row in value if isinstance(row, list))


def _as_arguments(rows: Rows) -> list[Any]:
    """The first words of a program's input each mean something. The whole is taken for a list."""
    words = [word if (number := integer(word)) is None else number for row in rows for word in row]
    heading = len(rows[0]) if rows and len(rows[0]) <= 3 else 0
    return [*words[:heading], *[None] * (3 - heading), words]


def _nodes(call: Call) -> Iterator[ast.AST]:
    return (node for step in call.script for node in ast.walk(parse_step(step)))


def _traits(call: Call) -> Iterator[Trait]:
    if not call.script:
        yield from _of_arguments(arguments_of(call)) if call.function else _of_input(rows_of(call.stdin))
        return
    nodes = list(_nodes(call))
    if not any(isinstance(node, ast.List) and not node.elts for node in nodes):
        yield ("no empty list",)
    if not any(isinstance(node, ast.Constant) and node.value is None for node in nodes):
        yield ("no None",)
    labels = [node.value for node in nodes if isinstance(node, ast.Constant) and type(node.value) is int]
    if min(labels, default=0) >= 0 and not any(isinstance(node, ast.USub) for node in nodes):
        yield ("no negative number",)
    if len(set(labels)) == len(labels):
        yield ("different items",)


def _of_arguments(values: Sequence[Any]) -> Iterator[Trait]:
    for place, value in enumerate(values):
        if isinstance(value, list | tuple):
            yield from ((name, place) for name in _of_items(value))
        if isinstance(value, tuple) and len(value) <= 3:
            yield "fields", place, len(value)
    for (one, left), (other, right) in permutations(enumerate(values), 2):
        holds = {}
        if type(left) is int and type(right) is int:
            holds = {"at most": left <= right}
        elif type(left) is int and isinstance(right, list | tuple | str):
            size = len(right)
            holds = {"its length": left == size, "its last index": left == size - 1, "an index": 0 <= left < size}
            holds |= {"a count": 0 <= left <= size, "is an item": not isinstance(right, str) and left in right}
        elif isinstance(left, list | str) and isinstance(right, list | str):
            holds = {"as long as": len(left) == len(right)}
        yield from ((name, one, other) for name, is_so in holds.items() if is_so)


def _of_items(items: Sequence[Any]) -> Iterator[str]:
    if all(isinstance(item, int | float) for item in items) or all(isinstance(item, str) for item in items):
        pairs = list(pairwise(items))
        holds = {"rising": all(a <= b for a, b in pairs), "falling": all(a >= b for a, b in pairs)}
        holds["different items"] = len(set(items)) == len(items)
        yield from (name for name, is_so in holds.items() if is_so)
    if all(isinstance(item, list | tuple | str) for item in items):
        widths = {len(item) for item in items}
        holds = {"rows alike": len(widths) <= 1, "square": widths <= {len(items)}}
        yield from (name for name, is_so in holds.items() if is_so)
    if all(isinstance(item, list | tuple) for item in items):
        for column in range(FIELDS):
            fields = [repr(item[column]) for item in items if column < len(item)]
            if len(set(fields)) == len(fields):
                yield f"different items in column {column}"


def _of_input(rows: Rows) -> Iterator[Trait]:
    """Its shape: what counts what, and which sizes no number gives."""
    line_counts = list(_line_counts(rows))
    heading = rows[: line_counts[0][1] + 1] if line_counts else rows[:3]
    word_counts = list(_word_counts(rows, len(heading)))
    yield from (*line_counts, *word_counts)
    if len(rows) <= 3 and not line_counts:
        yield "lines", len(rows)
    counted = {count[3] for count in word_counts}
    for number, row in enumerate(heading):
        if len(row) <= 3 and number not in counted and (number == 0 or len(rows) <= 3):
            yield "words", number, len(row)
    for number, row in enumerate(rows[:3]):
        numbers = [each for word in row if (each := integer(word)) is not None]
        if len(numbers) == len(row) and (number or len(rows) == 1):
            yield from ((name, number) for name in _of_items(numbers) if name in ("rising", "falling"))
    if len(rows) > 1 and len(rows[-1]) == 1 and integer(rows[-1][0]) in (None, 0, -1):
        yield "ends with", *rows[-1]
    if len(rows) > 1 and len({len(row) for row in rows[1:]}) == 1 and not counted:
        yield "words on later lines", len(rows[1])


def _line_counts(rows: Rows) -> Iterator[Trait]:
    """On the first line that has any. One more line, such as a query, may follow those that are counted."""
    for number, row in enumerate(rows[:3]):
        left = len(rows) - number - 1
        counts = [(place, left - count) for place, count in enumerate(map(integer, row[:3])) if count is not None]
        if found := [("counts lines", number, place, more) for place, more in counts if more in (0, 1) and left]:
            yield from found
            return


def _word_counts(rows: Rows, heading: int) -> Iterator[Trait]:
    for number, row in enumerate(rows[:heading]):
        for place, count in enumerate(map(integer, row[:3])):
            for line in range(number, min(number + 3, len(rows))):
                if count and count == len(rows[line]) - (place + 1) * (line == number):
                    yield "counts words", number, place, line
