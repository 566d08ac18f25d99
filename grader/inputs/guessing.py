"""Derives new inputs from the public cases, to find a failure that can be shown when only hidden cases fail."""

import ast
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice
from math import ceil
from random import Random
from typing import Any

from msgspec.structs import replace

from grader.inputs.calls import arguments_of, callee, integer, rows_of, text_of, with_arguments
from grader.inputs.drawing import random_calls
from grader.inputs.shrinking import smaller_calls
from grader.model.calls import Call, parse_step
from grader.model.values import size_of

DRAWS, REDRAWS = 400, 30
SMALL = 200
"""No inputs are derived from an example that is larger than this."""
USEFUL_NUMBERS = (*range(-1, 26), 30, 35, 40, 50, 60, 64, 100, 128, 256, 1000, 10**4, 10**5, 10**6, 2**31 - 1)


def guesses(examples: Sequence[Call], source: str) -> list[Call]:
    """Inputs like the examples, the smallest first.

    The examples must all call one function in the same way. Numbers that appear in `source` are tried too.
    """
    found = list(examples)
    small = [call for call in examples if _size(call)[0] <= SMALL]
    for call in small[:8]:
        found += [*islice(smaller_calls(call), 30), *_with_other_numbers(call)]
    if small:
        found += islice(random_calls(small, source), DRAWS)
    return sorted({repr(call): call for call in found}.values(), key=_size)


def with_other_cells(call: Call) -> Iterator[Call]:
    """The same call again and again, with more and more of the cells of its grid or table swapped."""
    random = Random(0)
    for draw in range(REDRAWS):
        values = deepcopy(call.globals)
        for rows in (value for value in values.values() if isinstance(value, list)):
            flat = [rows] if not all(isinstance(row, list) for row in rows) else rows
            cells = [(row, place) for row in flat for place in range(len(row))]
            for _swap in range(1 + draw // 4 if cells else 0):
                (one, here), (other, there) = random.choice(cells), random.choice(cells)
                one[here], other[there] = other[there], one[here]
        yield replace(call, globals=values)


def spread(calls: Sequence[Call], count: int) -> list[Call]:
    """About `count` of the calls: half are the smallest, and half are spaced evenly over the rest."""
    half = count // 2
    rest = calls[half:]
    step = max(1, ceil(len(rest) / half))
    return [*calls[:half], *reversed(rest[::-step])]


def _size(call: Call) -> tuple[int, int]:
    given = [arguments_of(call), call.script, [integer(word) or word for word in call.stdin.split()]]
    return size_of(given), size_of(given, numbers_count=True)


def _with_other_numbers(call: Call) -> Iterator[Call]:
    if call.script:
        yield from (replace(call, script=script) for script in (*_relabelled(call.script), *_grown(call.script)))
    elif call.function:
        values = arguments_of(call)
        for place, value in enumerate(values):
            yield from (
                with_arguments(call, [*values[:place], other, *values[place + 1 :]]) for other in _other_values(value)
            )
    elif (rows := rows_of(call.stdin)) and len(rows[0]) == 1 and integer(rows[0][0]) is not None:
        yield from (replace(call, stdin=text_of([[str(number)], *rows[1:]])) for number in USEFUL_NUMBERS)


def _other_values(value: Any) -> Sequence[Any]:
    if type(value) is int:
        return USEFUL_NUMBERS
    if not isinstance(value, list | tuple | str):
        return ()
    found = [value[:0], value[::-1], value[:1] * 2, value * 2, value * 5]
    if isinstance(value, list) and all(type(item) is int for item in value):
        found += [sorted(value * 2), sorted(-item for item in value), list(range(1, 13)), list(range(1, 41))]
    return found


def _relabelled(script: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The script with every number changed in a way that keeps the numbers in the same order."""
    for factor, shift in ((1, 1), (3, 0), (10, 1), (1, -1), (1, -100)):
        trees = [parse_step(step) for step in script]
        nodes = [node for tree in trees for node in ast.walk(tree)]
        if any(isinstance(node, ast.UnaryOp | ast.Subscript) for node in nodes):
            return
        for node in nodes:
            if isinstance(node, ast.Constant) and type(node.value) is int:
                node.value = node.value * factor + shift
        yield tuple(map(ast.unparse, trees))


def _grown(script: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The script with one node doubled: beside itself in a list of branches, or below itself in a chain."""
    for number, step in enumerate(script):
        tree = parse_step(step)
        for node in list(ast.walk(tree)):
            parts = node.elts if isinstance(node, ast.List) else node.args if isinstance(node, ast.Call) else []
            for place, part in list(enumerate(parts)):
                before = list(parts)
                if isinstance(node, ast.List):
                    parts.insert(place, part)
                elif isinstance(node, ast.Call) and callee(part) and callee(part) == callee(node):
                    parts[place] = deepcopy(node)
                if parts != before:
                    yield (*script[:number], ast.unparse(tree), *script[number + 1 :])
                    parts[:] = before
