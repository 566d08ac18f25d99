"""Reads a function's recursive calls from a trace, and turns each into an input that can be run on its own."""

import ast
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grader.inputs.calls import arguments_of, callee, with_arguments
from grader.model.calls import Call, parse_step
from grader.model.objects import IteratorItems
from grader.model.runs import Run
from grader.model.trace import Activation, show_sketch

JSON_CONSTANTS = {"true": True, "false": False, "null": None}
"""A harness may spell them so in a trace."""


def outermost(call: Call, run: Run) -> Activation | None:
    """The call that the case itself makes. None unless the case is a single call whose only state is its arguments."""
    if (
        not call.function
        or call.form == "session"
        or any(isinstance(value, list | dict | set) for value in call.globals.values())
    ):
        return None
    if call.script and not _graded_call(call):
        return None
    # The trace shows a generator's steps, and not its whole answer.
    if isinstance(run.value, IteratorItems):
        return None
    calls = run.activations
    named = (made for made in calls if _plain(made.enter.function) in map(_plain, call.function))
    return next(named, calls[0] if calls and not call.script else None)


def self_calls(caller: Activation) -> Iterator[Activation]:
    """The next calls of the same function, made directly or through a helper."""
    pending = caller.children[::-1]
    while pending:
        call = pending.pop()
        if call.function == caller.function:
            yield call
        else:
            pending += call.children[::-1]


def all_self_calls(caller: Activation) -> list[Activation]:
    """Every call of the same function below this one, level by level."""
    found = [caller]
    for call in found:  # the list grows as it is read
        found += self_calls(call)
    return found[1:]


def as_input(inner: Activation, root: Activation, like: Call) -> Call | None:
    """The inner call as an input of the same form as `like`.

    None if the trace shows only part of an argument, or if the student's function keeps state in an extra parameter.
    """
    node = _graded_call(like) if like.script else None
    count = len(node.args) + len(node.keywords) if node else len(arguments_of(like))
    sketches = inner.enter.args
    further = zip(sketches[count:], root.enter.args[count:], strict=False)
    if len(sketches) < count or any(new != old and not str(new).startswith("{") for new, old in further):
        # An extra parameter that is a dict is taken for a memo, which does not change the answer.
        return None
    texts = [show_sketch(sketch) for sketch in sketches[:count]]
    if any("..." in text or "<" in text for text in texts):
        return None
    try:
        if node:
            return replace(like, script=(ast.unparse(parse_step(f"{callee(node)}({', '.join(texts)})")),))
        values = [_literal(text, type(old)) for text, old in zip(texts, arguments_of(like), strict=True)]
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return None
    return with_arguments(like, values)


def _graded_call(call: Call) -> ast.Call | None:
    """The last step of a script, if that step is a plain call of the graded function."""
    match parse_step(call.script[-1]).body:
        case [ast.Expr(ast.Call() as node)] if callee(node) in call.function:
            return node
    return None


def _literal(text: str, like: type) -> Any:
    value = JSON_CONSTANTS[text] if text in JSON_CONSTANTS else ast.literal_eval(text)
    return list(value) if like is list and isinstance(value, tuple) else value


def _plain(name: str) -> str:
    """Java spells `top_k` as `topK`."""
    return name.replace("_", "").lower()
