"""A function's calls of itself, read from a trace as inputs that can be run on their own."""

import ast
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grader.diagnosis.shrinking import arguments_of, callee, with_arguments
from grader.model.objects import IteratorItems
from grader.model.runs import Call, Run
from grader.model.script import parse_step
from grader.model.trace import Activation, show_sketch

WORDS = {"true": True, "false": False, "null": None}


def outermost(call: Call, run: Run) -> Activation | None:
    """The call that the case itself makes, if the case is just that call and has no state beside its arguments."""
    if not call.function or call.stepwise or any(isinstance(each, list | dict | set) for each in call.globals.values()):
        return None
    if call.script and not _graded_call(call):
        return None
    if isinstance(run.value, IteratorItems):  # the trace has a generator's steps, and not its whole answer
        return None
    calls = run.activations
    named = (each for each in calls if _plain(each.enter.function) in map(_plain, call.function))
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
    found = [caller]
    for call in found:  # grows level by level
        found += self_calls(call)
    return found[1:]


def as_input(inner: Activation, root: Activation, like: Call) -> Call | None:
    """None if the trace shows only part of an argument, or the call has state in a parameter of its own."""
    node = _graded_call(like) if like.script else None
    count = len(node.args) + len(node.keywords) if node else len(arguments_of(like))
    sketches = inner.enter.args
    further = zip(sketches[count:], root.enter.args[count:], strict=False)
    if len(sketches) < count or any(new != old and not str(new).startswith("{") for new, old in further):
        return None  # but a memo may be passed along
    texts = [show_sketch(each) for each in sketches[:count]]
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
    match parse_step(call.script[-1]).body:
        case [ast.Expr(ast.Call() as node)] if callee(node) in call.function:
            return node
    return None


def _literal(text: str, like: type) -> Any:
    value = WORDS[text] if text in WORDS else ast.literal_eval(text)
    return list(value) if like is list and isinstance(value, tuple) else value


def _plain(name: str) -> str:
    """Java spells `top_k` as `topK`."""
    return name.replace("_", "").lower()
