"""Adds the hooks of stepping.py to an instrumented module. Only a call that asks for snapshots runs such code."""

import ast
from typing import Any

from grader.languages.python.harness.monitor import HOOK
from grader.languages.python.harness.nodes import BLOCKS

LOOPS = (ast.For, ast.AsyncFor, ast.While)


def add_hooks(tree: ast.Module, offset: int) -> None:
    """Makes an instrumented module report each of the student's statements, and the end of each frame."""
    _hook_blocks(tree, offset, None)
    if tree.body:
        tree.body.append(_hook(tree.body[-1], "end_module"))


def _hook(place: ast.stmt, name: str, *args: int) -> ast.stmt:
    stepper = ast.Attribute(ast.Name(HOOK + "guard", ast.Load()), "stepper", ast.Load())
    call = ast.Call(ast.Attribute(stepper, name, ast.Load()), [ast.Constant(arg) for arg in args], [])
    return ast.fix_missing_locations(ast.copy_location(ast.Expr(call), place))


def _hook_blocks(parent: Any, offset: int, head: ast.stmt | None, in_class: bool = False) -> None:
    """Adds the line hooks to a node's blocks.

    `head` reports the loop that a `continue` here belongs to. The body of a class is one step.
    """
    if isinstance(parent, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        in_class = isinstance(parent, ast.ClassDef)
    own_head = _before(parent, offset) if isinstance(parent, LOOPS) and not in_class else None
    for name in BLOCKS:
        is_loop_body = name == "body" and own_head
        inner_head = own_head if is_loop_body else head
        block: list[Any] = []
        for node in getattr(parent, name, ()):
            if _ends_a_call(node):
                block.append(_hook(node, "end_call"))
            elif _is_a_step(node) and not in_class:
                block += [_before(node, offset), *([inner_head] if isinstance(node, ast.Continue) else [])]
            _hook_blocks(node, offset, inner_head, in_class)
            block.append(node)
        if block:
            setattr(parent, name, [*block, own_head] if is_loop_body else block)


def _before(node: Any, offset: int) -> ast.stmt:
    ends = (
        [offset + part.end_lineno for statement in node.body for part in _statements(statement)]
        if isinstance(node, LOOPS)
        else []
    )
    return _hook(node, "line", offset + node.lineno, max(ends, default=0))


def _statements(node: ast.AST) -> list[Any]:
    return [part for part in ast.walk(node) if isinstance(part, ast.stmt)]


def _ends_a_call(node: Any) -> bool:
    called = getattr(getattr(node, "value", None), "func", None)
    return getattr(called, "id", "") in (HOOK + "leave", HOOK + "finish_generator")


def _is_a_step(node: Any) -> bool:
    """The statements that instrument.py adds have no width. Docstrings and declarations do nothing when they run."""
    if not isinstance(node, ast.stmt) or not node.end_col_offset or isinstance(node, ast.Global | ast.Nonlocal):
        return False
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not is_text and not (isinstance(node, ast.ImportFrom) and node.module == "__future__")
