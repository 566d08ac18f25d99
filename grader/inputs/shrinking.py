"""Makes inputs that are one step smaller than a given one. Whether the task allows them is decided elsewhere."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grader.inputs.calls import Rows, arguments_of, callee, integer, rows_of, text_of, with_arguments
from grader.model.calls import Call, free_names, parse_step

CUTS = 40
"""The most cuts of one size that are tried in one sequence."""
READABLE = 20
"""A number in a list is not shrunk below this size, since a list of zeros and ones makes a poor example."""
JOINED_NUMBERS = re.compile(r"\d+([^\w\s]\d+){1,2}")
"""A date, a time or a fraction. With some characters left out it would no longer be one."""


def smaller_calls(call: Call) -> Iterator[Call]:
    """The calls that are one step smaller. Those that remove the most come first."""
    if call.script:
        # A step may not lose the one that makes its object.
        outside = set(call.free_names())
        scripts = (script for script in _smaller_scripts(call) if outside.issuperset(free_names(script)))
        yield from (replace(call, script=script) for script in scripts)
    elif call.function:
        yield from (with_arguments(call, values) for values in _smaller_arguments(arguments_of(call)))
    else:
        yield from (replace(call, stdin=text_of(rows)) for rows in _smaller_stdin(rows_of(call.stdin)))


def _cuts(length: int) -> Iterator[slice]:
    """The slices to leave out: the whole, each half, each quarter, and so on down to single items."""
    size = length
    while size:
        yield from [slice(start, min(start + size, length)) for start in range(0, length, size)][:CUTS]
        size //= 2


def _without(items: Any, cut: slice) -> Any:
    return items[: cut.start] + items[cut.stop :]


def _replaced(items: Any, place: int, item: Any) -> Any:
    return type(items)([*items[:place], item, *items[place + 1 :]])


def _smaller_numbers(number: int) -> Iterator[int]:
    size, sign = abs(number), -1 if number < 0 else 1
    nearer = [size - (size >> shift) for shift in range(1, min(size.bit_length(), 8))]
    for smaller in dict.fromkeys([*range(6), size // 100, size // 10, *nearer, size - 1]):
        if 0 <= smaller < size:
            yield sign * smaller


def _smaller_arguments(values: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    for length in dict.fromkeys(len(value) for value in values if isinstance(value, list | str)):
        for cut in _cuts(length):
            yield tuple(_cut_together(value, length, cut) for value in values)
    for place, value in enumerate(values):
        options = _smaller_numbers(value) if type(value) is int else _smaller_values(value)
        yield from (_replaced(values, place, option) for option in options)


def _cut_together(value: Any, length: int, cut: slice) -> Any:
    """Applies one cut to every argument that belongs with a list of this length.

    Those are another list of the same length, the rows of a square, the length itself and the last index.
    """
    if type(value) is int and value in (length, length - 1):
        return value - (cut.stop - cut.start)
    if not isinstance(value, list | str) or len(value) != length:
        return value
    kept = _without(value, cut)
    if isinstance(value, list) and all(isinstance(row, list | str) and len(row) == length for row in value):
        return [_without(row, cut) for row in kept]
    return kept


def _smaller_values(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | set | frozenset):
        items = list(value.items()) if isinstance(value, dict) else sorted(value, key=repr)
        yield from (type(value)(_without(items, cut)) for cut in _cuts(len(items)))
    elif isinstance(value, list | tuple | str):
        yield from (_without(value, cut) for cut in _cuts(len(value)))
    if isinstance(value, list | tuple):
        for place, item in enumerate(value[:CUTS]):
            if type(item) is int and abs(item) > READABLE:
                yield from (_replaced(value, place, option) for option in _smaller_numbers(item) if abs(option) > 1)
            elif isinstance(item, list):
                # A tuple or a word in a list is probably one record, so only inner lists are shrunk.
                yield from (_replaced(value, place, option) for option in _smaller_values(item))


def _smaller_stdin(rows: Rows) -> Iterator[Rows]:
    # The lines before `first` may be a heading, and the last line may mark the end of the input.
    for first in range(min(len(rows), 3)):
        for cut in _cuts(len(rows) - first):
            kept = rows[:first] + _without(rows[first:], cut)
            yield from _recounted(kept, first, (len(rows) - first, len(rows) - first - 1), len(rows) - len(kept))
    for number, row in enumerate(rows[:CUTS]):
        for cut in _cuts(len(row)):
            if kept_words := _without(row, cut):
                kept = _replaced(rows, number, kept_words)
                yield from _recounted(kept, number + 1, (len(row), len(row) - 1), len(row) - len(kept_words))
    for number, row in enumerate(rows[:CUTS]):
        for place, word in enumerate(row[:CUTS]):
            yield from (
                _replaced(rows, number, _replaced(row, place, smaller)) for smaller in _smaller_words(word, rows)
            )


def _recounted(rows: Rows, before: int, counts: tuple[int, ...], fewer: int) -> Iterator[Rows]:
    """The rows with a count lowered to match a cut, and then the rows unchanged.

    A number on the two lines above `before` is taken for a count if it is one of `counts`.
    """
    for number in range(max(before - 2, 0), min(before, len(rows))):
        for place, word in enumerate(rows[number][:3]):
            if (count := integer(word)) and count in counts and count >= fewer:
                yield _replaced(rows, number, _replaced(rows[number], place, str(count - fewer)))
    yield rows


def _smaller_words(word: str, rows: Rows) -> Iterator[str]:
    number, alone = integer(word), rows == [[word]]
    if number is None:
        if alone and not JOINED_NUMBERS.fullmatch(word):
            yield from filter(None, _smaller_values(word))
    elif sum(map(len, rows)) <= 3 or abs(number) > READABLE:
        yield from map(str, _smaller_numbers(number))


def _smaller_scripts(call: Call) -> Iterator[tuple[str, ...]]:
    steps = call.script
    for cut in _cuts(len(steps) if call.form == "session" else len(steps) - 1):
        if kept := _without(steps, cut):
            yield kept
    for number in reversed(range(len(steps))):
        tree = parse_step(steps[number])
        for node in list(ast.walk(tree)):
            for field, option in _smaller_nodes(node, call):
                before = getattr(node, field)
                setattr(node, field, option)
                text = ast.unparse(tree)
                setattr(node, field, before)
                yield _replaced(steps, number, text)


def _smaller_nodes(node: ast.AST, call: Call) -> Iterator[tuple[str, list[ast.expr]]]:
    """The ways to shrink one node of a script, each as a field of the node and its new value.

    A structure loses nodes but keeps its labels, so a search tree or a sorted chain stays one.
    """
    if isinstance(node, ast.List):
        yield from (("elts", _without(node.elts, cut)) for cut in _cuts(len(node.elts)))
    if not isinstance(node, ast.List | ast.Call):
        return
    field, parts = ("elts", node.elts) if isinstance(node, ast.List) else ("args", node.args)
    is_graded = callee(node) in call.function and not _inner_nodes(node)
    for place, part in enumerate(parts):
        options: list[ast.expr] = list(_inner_nodes(part))
        if is_graded and isinstance(part, ast.Constant) and type(part.value) is int:
            options = [ast.Constant(number) for number in _smaller_numbers(part.value)]
        elif isinstance(node, ast.Call) and isinstance(part, ast.Call | ast.Name) and not is_graded:
            options.insert(0, ast.Constant(None))
        yield from ((field, _replaced(parts, place, option)) for option in options)
    if isinstance(node, ast.Call) and len(parts) > 1 and not is_graded and callee(node)[:1].isupper():
        last = parts[-1]
        if not isinstance(last, ast.Constant) or last.value is None:
            yield field, parts[:-1]


def _inner_nodes(node: ast.AST) -> list[ast.expr]:
    """The calls of the same constructor just below this one."""
    if not isinstance(node, ast.Call) or not callee(node):
        return []
    below = (item for part in node.args for item in (part.elts if isinstance(part, ast.List) else [part]))
    return [item for item in below if callee(item) == callee(node)]
