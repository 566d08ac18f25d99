"""What a Python solution tells about its exercise: the functions to grade, and inputs to try. It is read, not run."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import Any

from grader.assignment.inputs import as_text
from grader.errors import UsageError
from grader.model.runs import Call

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
HINTS = {
    "nested": r"^nested",
    "grid": r"(list|sequence)\[(list|sequence)|^(grid|matrix|board|maze|rows)$",
    "words": r"(list|sequence)\[str|^(words|names|strings)$",
    "dict": r"^(dict|mapping)",
    "list": r"^(list|sequence|iterable)|^(arr|array|lst|data|seq|\w+s)$",
    "str": r"^(s\d?|t|str|string|text|word|sentence)$",
    "float": r"^float",
    "bool": r"^bool",
}
"""Matched against a parameter's annotation, or else its name."""
INPUTS = ("5\n", "12 18\n", "3\n4 1 7\n", "12\n18\n", "3\n4\n1\n7\n", "4 1 7\n", "3 2\n4 1 7\n", "hello world\n")


class Solution:
    def __init__(self, file: Path, source: str, assignment_id: str) -> None:
        try:
            self._tree = ast.parse(source)
        except (SyntaxError, ValueError) as error:
            line = getattr(error, "lineno", None) or 1
            raise UsageError(f"{file}:{line}: Not valid Python: {getattr(error, 'msg', error)}.") from None
        self._source = source
        self.reads_input = bool(re.search(r"\binput\(|\bstdin\b|\bopen\(0\)", ast.unparse(self._tree)))
        self.functions = self._graded(assignment_id)
        self.separator = _separator(self._tree)

    @property
    def description(self) -> str:
        texts = [ast.get_docstring(self._tree), *map(ast.get_docstring, self.functions)]
        return "\n\n".join(text for text in texts if text)

    @property
    def inputs(self) -> list[str]:
        """For a program, the likeliest first. One that splits a line wants several things on it."""
        texts = [text.replace(" ", self.separator or " ") for text in INPUTS] if self.reads_input else [""]
        return sorted(texts, key=lambda text: self.separator not in text)

    def examples(self, function: ast.FunctionDef) -> list[str]:
        """Calls with literal arguments, from the code that tries the function out and from docstrings."""
        drivers: list[ast.AST] = [node for node in self._tree.body if not _takes_arguments(node)]
        for line in re.findall(r">>> (.*)", self._source):
            with suppress(SyntaxError, ValueError):
                drivers.append(ast.parse(line))
        nodes = [node for driver in drivers for node in ast.walk(driver)]
        known = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}

        def value(node: ast.expr) -> Any:
            return ast.literal_eval(known.get(ast.unparse(node), node))

        calls = []
        for node in nodes:
            if isinstance(node, ast.Call) and ast.unparse(node.func) == function.name:
                with suppress(ValueError, TypeError):
                    named = {each.arg or "": value(each.value) for each in node.keywords}
                    calls.append(as_text(Call((function.name,), tuple(map(value, node.args)), named)))
        return list(dict.fromkeys(calls))

    def _graded(self, assignment_id: str) -> list[ast.FunctionDef]:
        """The one that the ID names, or else those that are nobody's helper."""
        defined = {node.name: node for node in self._tree.body if isinstance(node, ast.FunctionDef)}.values()
        public = [node for node in defined if _takes_arguments(node) and not node.name.startswith("_")]
        named = [node for node in public if _plain(node.name) == _plain(assignment_id)]
        helpers = {
            used.id for node in public for used in ast.walk(node) if isinstance(used, ast.Name) and used.id != node.name
        }
        return named or [node for node in public if node.name not in helpers] or public


def parameters(function: ast.FunctionDef) -> list[ast.arg]:
    """Those without a default: the others are the solution's own business."""
    every = [*function.args.posonlyargs, *function.args.args]
    return every[: len(every) - len(function.args.defaults)]


def guesses(function: ast.FunctionDef, separator: str) -> Iterator[str]:
    """Calls with arguments of one type after another, the likeliest first."""
    choices = [_likely_types(parameter) for parameter in parameters(function)]
    if choices and re.search(r"isinstance\(\w+, \(?list|type\(\w+\) (is|==) list", ast.unparse(function)):
        choices[0].sort(key=lambda name: name != "nested")
    samples = SAMPLES | ({"str": [separator.join(WORDS), "to", "fig"]} if separator else {})
    needs_order = re.search(r"search|bisect|merge(?!_?sort)", function.name, re.IGNORECASE)
    ranks = sorted(islice(product(range(len(SAMPLES)), repeat=len(choices)), 5000), key=sum)
    for rank in ranks[:GUESSES]:
        types = [options[index] for options, index in zip(choices, rank, strict=True)]
        values = [samples[name][place % len(samples[name])] for place, name in enumerate(types)]
        values = [sorted(value) if needs_order and isinstance(value, list) else value for value in values]
        yield as_text(Call((function.name,), tuple(values)))


def _separator(tree: ast.AST) -> str:
    """What the solution cuts text at, if it does."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr="split" | "rsplit" | "isspace"), []):
                return " "
            case ast.Call(ast.Attribute(attr="split" | "rsplit" | "partition"), [ast.Constant(str(text)), *_]) if (
                len(text) <= 2
            ):
                return text
            case ast.Compare(comparators=[ast.Constant(" ")]):
                return " "
            case ast.Call(ast.Attribute(attr="count" | "find" | "index" | "replace"), [ast.Constant(" "), *_]):
                return " "
    return ""


def _likely_types(parameter: ast.arg) -> list[str]:
    clue = (ast.unparse(parameter.annotation) if parameter.annotation else parameter.arg).lower()
    hinted = [name for name in ("str", *HINTS) if re.search(HINTS[name], clue.removeprefix("typing."))]
    return list(dict.fromkeys([*hinted[:1], *SAMPLES]))


def _takes_arguments(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and bool(node.args.posonlyargs or node.args.args)


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()
