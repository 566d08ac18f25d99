"""Takes the input of a call apart and puts it together again: its arguments, standard input and script."""

import ast
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.model.calls import Call
from grader.model.verdicts import Case
from grader.plugins.parts import Kind

Rows = list[list[str]]
"""Standard input as lines of words."""


def with_input(kind: Kind[Any], case: Case, call: Call) -> Case | None:
    """A case that is judged like this one, but has another input. None if its input is more than data."""
    is_game = case.call.player or case.call.draws
    return None if is_game else kind.with_input(case, call)


def arguments_of(call: Call) -> tuple[Any, ...]:
    """The positional arguments, and then the keyword arguments."""
    return (*call.args, *call.kwargs.values())


def with_arguments(call: Call, values: Sequence[Any]) -> Call:
    named = dict(zip(call.kwargs, values[len(call.args) :], strict=True))
    return replace(call, args=tuple(values[: len(call.args)]), kwargs=named)


def rows_of(text: str) -> Rows:
    return [line.split() for line in text.splitlines()]


def text_of(rows: Rows) -> str:
    return "".join(" ".join(row) + "\n" for row in rows)


def integer(word: str) -> int | None:
    """The word as a number, or None if it is not an integer of ordinary size."""
    return int(word) if len(word) < 19 and word.removeprefix("-").isdecimal() else None


def callee(node: ast.AST) -> str:
    """The name of the function that a node calls, or "" if it is not a plain call."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
