"""Guesses which inputs a task allows, from the traits that all its public examples share."""

import ast
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, permutations
from typing import Any

from grader.inputs.calls import Rows, arguments_of, callee, integer, rows_of
from grader.model.calls import Call, parse_step
from grader.model.values import nested_values

Trait = tuple[Any, ...]
"""A property of an input: its name, then the positions that it is about, such as `("an index", 1, 0)`."""

EDGE_TRAITS = ("different items", "is an item", "no empty list")
ACCIDENTAL_TRAITS = (*EDGE_TRAITS, "at most", "no None", "no negative number")
"""A few examples often share these traits by chance, without the task asking for them."""
COLUMNS_CHECKED = 4
SHORT_LIST = 2
"""A list of this length is taken to be allowed, even if every example is longer."""


class Domain:
    """The inputs that are like some examples.

    They have every trait that the examples share, and no number or length below the examples' lowest.
    """

    def __init__(self, examples: Sequence[Call], stated: Collection[int] = ()) -> None:
        """Finds the traits that the examples share.

        `stated` has the positions of the arguments whose range the assignment gives. Those are not guessed.
        """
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
                self._lowest[measure] = min(value, SHORT_LIST if measure[0] == "length" else 1)
        self._traits -= {trait for trait in self._traits if _is_a_range(trait) and trait[1] in stated}
        longest = [value for call in examples for measure, value in _measures(call) if measure[0] == "length"]
        # Any two items are in some order, so such short lists do not show that the input is sorted.
        if max(longest, default=0) <= SHORT_LIST:
            self._traits = {trait for trait in self._traits if trait[0] not in ("rising", "falling")}

    def is_alike(self, call: Call) -> bool:
        """Whether the input is like the examples in every way."""
        high_enough = all(value >= self._lowest.get(measure, value) for measure, value in _measures(call))
        return high_enough and self._traits <= set(_traits(call))

    def is_alike_or_an_edge(self, call: Call) -> bool:
        """Whether the input is like the examples, or is an edge case: small, empty or with an item twice.

        A sorted list with no item twice stays so, since a search in it could otherwise have several answers.
        """
        traits = {
            trait
            for trait in self._traits
            if not trait[0].startswith(EDGE_TRAITS) or (trait[0] == "different items" and self._is_sorted(trait[1:]))
        }
        return traits <= set(_traits(call))

    def _is_sorted(self, places: Trait) -> bool:
        return any((order, *places) in self._traits for order in ("rising", "falling"))

    def keeps_the_form(self, call: Call) -> bool:
        """Whether the input is sorted or counted as the examples are. It may be empty, negative or repeat an item."""
        return {trait for trait in self._traits if not trait[0].startswith(ACCIDENTAL_TRAITS)} <= set(_traits(call))


def _is_a_range(trait: Trait) -> bool:
    return trait[0] in ("at most", "no negative number") and len(trait) > 1


def fits(value: Any, type_name: str) -> bool:
    """Whether the value fits its declared type in a language with fixed-size integers."""
    if isinstance(value, list | tuple):
        return all(fits(item, type_name.removesuffix("[]")) for item in value)
    bits = {"int": 31, "long": 63}.get(type_name)
    return not bits or not isinstance(value, int) or -(2**bits) <= value < 2**bits


def _measures(call: Call) -> Iterator[tuple[Trait, int]]:
    """The numbers and lengths in an input, each with a label that says where it was found."""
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
            items = (item for part in value for item in (part if isinstance(part, list | tuple) else [part]))
            yield from ((("item", place), item) for item in items if type(item) is int)
            yield from ((("row length", place), len(row)) for row in value if isinstance(row, list))


def _as_arguments(rows: Rows) -> list[Any]:
    """Standard input as if it were arguments: up to three words of the first line, then a list of all the words."""
    words = [word if (number := integer(word)) is None else number for row in rows for word in row]
    heading = len(rows[0]) if rows and len(rows[0]) <= 3 else 0
    return [*words[:heading], *[None] * (3 - heading), words]


def _nodes(call: Call) -> Iterator[ast.AST]:
    return (node for step in call.script for node in ast.walk(parse_step(step)))


def _traits(call: Call) -> Iterator[Trait]:
    if call.script:
        return _script_traits(call)
    return _argument_traits(arguments_of(call)) if call.function else _stdin_traits(rows_of(call.stdin))


def _script_traits(call: Call) -> Iterator[Trait]:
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


def _argument_traits(values: Sequence[Any]) -> Iterator[Trait]:
    for place, value in enumerate(values):
        if not _has_negative(value):
            yield "no negative number", place
        if isinstance(value, list | tuple):
            yield from ((name, place) for name in _item_traits(value))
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


def _has_negative(value: Any) -> bool:
    return any(isinstance(part, int | float) and part < 0 for part in nested_values([value]))


def _item_traits(items: Sequence[Any]) -> Iterator[str]:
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
        for column in range(COLUMNS_CHECKED):
            fields = [repr(item[column]) for item in items if column < len(item)]
            if len(set(fields)) == len(fields):
                yield f"different items in column {column}"


def _stdin_traits(rows: Rows) -> Iterator[Trait]:
    """The shape of a program's input: which numbers count lines or words, and which sizes are fixed."""
    if not _has_negative(_as_arguments(rows)):
        yield "no negative number", 0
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
        numbers = [value for word in row if (value := integer(word)) is not None]
        if len(numbers) == len(row) and (number or len(rows) == 1):
            yield from ((name, number) for name in _item_traits(numbers) if name in ("rising", "falling"))
    if len(rows) > 1 and len(rows[-1]) == 1 and integer(rows[-1][0]) in (None, 0, -1):
        yield "ends with", *rows[-1]
    if len(rows) > 1 and len({len(row) for row in rows[1:]}) == 1 and not counted:
        yield "words on later lines", len(rows[1])


def _line_counts(rows: Rows) -> Iterator[Trait]:
    """The numbers that count the lines after them, from the first line that has such a number.

    One more line, such as a query, may follow the counted ones.
    """
    for number, row in enumerate(rows[:3]):
        left = len(rows) - number - 1
        counts = [(place, left - count) for place, count in enumerate(map(integer, row[:3])) if count is not None]
        if found := [("counts lines", number, place, more) for place, more in counts if more in (0, 1) and left]:
            yield from found
            return


def _word_counts(rows: Rows, heading: int) -> Iterator[Trait]:
    """The numbers in the first `heading` lines that count the words after them, or the words of a later line."""
    for number, row in enumerate(rows[:heading]):
        for place, count in enumerate(map(integer, row[:3])):
            for line in range(number, min(number + 3, len(rows))):
                words = rows[line][place + 1 :] if line == number else rows[line]
                if count and count == len(words):
                    yield "counts words", number, place, line
