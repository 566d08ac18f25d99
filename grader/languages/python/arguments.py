"""A function's parameters, and arguments to try that are guessed from their annotations and names."""

import ast
import re
from collections.abc import Collection, Iterator
from itertools import islice, product
from typing import Any

from grader.languages.python.parsing import parse

GUESSES = 100
SAMPLES: dict[str, list[Any]] = {
    "int": [5, 2, 3, 4, 1, 6],
    "list": [[4, 1, 3, 2, 7], [6, 2, 5], [3, 9, 1, 8]],
    "str": ["abcba", "ab", "hello"],
    "grid": [[[1, 0, 1], [0, 1, 1], [0, 0, 1]], [[0, 0], [1, 0]]],
    "nested": [[1, [2, [3, 4]], [], 5]],
    "words": [["pear", "fig", "apple"], ["b", "a"]],
    "float": [2.5, 0.5, 4.0],
    "bool": [True, False],
    "dict": [{"a": 1, "b": 2}, {"b": 3}],
}
WORDS = ("to", "be", "or", "not", "to", "be")
TYPE_PATTERNS = {
    "nested": r"^nested",
    "grid": r"(list|sequence)\[(list|sequence)|^(grid|matrix|board|maze|rows)$",
    "words": r"(list|sequence)\[str|^(words|names|strings)$",
    "dict": r"^(dict|mapping)",
    "list": r"^(list|sequence|iterable)|^(arr|array|lst|data|seq|\w+s)$",
    "str": r"^(s\d?|t|str|string|text|word|sentence)$",
    "float": r"^float",
    "bool": r"^bool",
}
"""Each pattern is matched against a parameter's annotation, or else its name."""


def parameter_names(source: str, names: Collection[str]) -> list[str]:
    """The parameters of the last function with one of these names."""
    for node in reversed(parse(source).body):
        if isinstance(node, ast.FunctionDef) and node.name in names:
            return [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    return []


def required_parameters(function: ast.FunctionDef) -> list[ast.arg]:
    """The parameters without a default. A student's function need not have the others."""
    every = [*function.args.posonlyargs, *function.args.args]
    return [
        parameter
        for parameter in every[: len(every) - len(function.args.defaults)]
        if parameter.arg not in ("self", "cls")
    ]


def guess_arguments(function: ast.FunctionDef, separator: str, seed: int) -> Iterator[str]:
    """Lists of arguments, of one type after another and the likeliest first. Another `seed` gives other values."""
    keywords = [
        parameter
        for parameter, default in zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True)
        if not default
    ]
    labels = ["" for _parameter in required_parameters(function)] + [f"{parameter.arg}=" for parameter in keywords]
    choices = [_likely_types(parameter) for parameter in (*required_parameters(function), *keywords)]
    if choices and re.search(r"isinstance\(\w+, \(?list|type\(\w+\) (is|==) list", ast.unparse(function)):
        choices[0].sort(key=lambda name: name != "nested")
    samples = SAMPLES | ({"str": [separator.join(WORDS), "to", "fig"]} if separator else {})
    needs_order = re.search(r"search|bisect|merge(?!_?sort)", function.name, re.IGNORECASE)
    ranks = sorted(islice(product(range(len(SAMPLES)), repeat=len(choices)), 5000), key=sum)
    for rank in ranks[:GUESSES]:
        types = [options[index] for options, index in zip(choices, rank, strict=True)]
        values = [samples[name][(place + seed) % len(samples[name])] for place, name in enumerate(types)]
        values = [sorted(value) if needs_order and isinstance(value, list) else value for value in values]
        yield ", ".join(label + repr(value) for label, value in zip(labels, values, strict=True))


def _likely_types(parameter: ast.arg) -> list[str]:
    text = (ast.unparse(parameter.annotation) if parameter.annotation else parameter.arg).lower()
    hinted = [name for name in ("str", *TYPE_PATTERNS) if re.search(TYPE_PATTERNS[name], text.removeprefix("typing."))]
    return list(dict.fromkeys([*hinted[:1], *SAMPLES]))
