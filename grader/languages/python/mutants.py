"""Makes copies of a Python file, each with one small mistake of the sort that students make."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any

from grader.languages.python.parsing import compiles, try_parse

SWAPS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt), ast.LtE: (ast.Lt, ast.Eq), ast.Gt: (ast.GtE, ast.Lt), ast.GtE: (ast.Gt, ast.Eq),
    ast.Eq: (ast.NotEq,), ast.NotEq: (ast.Eq,), ast.In: (ast.NotIn,), ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,), ast.IsNot: (ast.Is,), ast.And: (ast.Or,), ast.Or: (ast.And,),
    ast.Add: (ast.Sub,), ast.Sub: (ast.Add,), ast.Mult: (ast.Add,), ast.Pow: (ast.Mult,),
    ast.Div: (ast.FloorDiv,), ast.FloorDiv: (ast.Div,), ast.Mod: (ast.FloorDiv,),
}  # fmt: skip
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
DROPPABLE = (
    ast.Expr, ast.Assign, ast.AugAssign, ast.Return, ast.Raise, ast.Break, ast.Continue, ast.If, ast.For, ast.While,
)  # fmt: skip


def mutants(source: str) -> Iterable[str]:
    """Only the changed expression is rewritten, so that a diff against the source is short."""
    source = re.sub(r"\r\n?", "\n", source)
    tree = _parsed(source)
    if not tree:
        return
    seen = {ast.dump(tree)}
    for node in (node for part in _graded_parts(tree) for node in _walk(part)):
        for text in _changes(node, source):
            mutant = _spliced(source, node, text)
            if (changed := _parsed(mutant)) and (shape := ast.dump(changed)) not in seen:
                seen.add(shape)
                yield mutant


def _parsed(source: str) -> ast.Module | None:
    # Compiling finds errors that parsing alone does not, such as a `nonlocal` name that is never bound.
    return try_parse(source) if compiles(source) else None


def _graded_parts(tree: ast.Module) -> Sequence[ast.AST]:
    """The code to mutate: all of a program, or the functions and constants of a file of functions."""
    definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    if not definitions or re.search(r"\binput\(|\bstdin\b|\bopen\(0\)", ast.unparse(tree)):
        return tree.body
    inside = [node for definition in definitions for node in ast.walk(definition)]
    written = [node.value for node in inside if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)]
    # What the functions write into is sample data, which each case replaces.
    constants = set().union(*map(_names, definitions)).difference(*map(_names, written))
    values = [node.value for node in tree.body if isinstance(node, ast.Assign) and _names(node.targets[0]) & constants]
    return [*values, *definitions]


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _walk(node: Any) -> Iterator[Any]:
    """The nodes in source order, without docstrings, annotations and error messages, which change no result."""
    if isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    yield node
    if isinstance(node, ast.Raise | ast.JoinedStr):  # before 3.12, positions inside an f-string are unreliable
        return
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _walk(child)


def _changes(node: ast.AST, source: str) -> Iterator[str]:
    if isinstance(node, DROPPABLE):
        yield "pass"
    match node:
        case ast.Return(ast.Call() as call):
            yield ast.get_source_segment(source, call) or "pass"
        case ast.Compare(_, operators):
            for index, operator in enumerate(operators):
                for other in SWAPS[type(operator)]:
                    yield _with(node, ops=[*operators[:index], other(), *operators[index + 1 :]])
        case ast.BoolOp(operator, values):
            yield _with(node, op=SWAPS[type(operator)][0]())
            yield from (_with(node, values=values[:index] + values[index + 1 :]) for index in range(len(values)))
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator):
            yield from (_with(node, op=other()) for other in SWAPS.get(type(operator), ()))
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield ast.unparse(operand)
        case ast.Constant(bool(value)):
            yield str(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (str(value + 1), str(value - 1))
        case ast.Constant(str(value)):
            yield '""' if value else '"x"'
        case ast.Call():
            yield from _call_changes(node)
        case ast.Slice(lower, upper):
            if lower and not _has_number(lower):
                yield _with(node, lower=_plus(lower, 1))
            if upper and not _has_number(upper):
                yield _with(node, upper=_plus(upper, -1))


def _call_changes(call: ast.Call) -> Iterator[str]:
    name = call.func.id if isinstance(call.func, ast.Name) else ""
    if name in OPPOSITES:
        yield _with(call, func=ast.Name(OPPOSITES[name]))
    if name == "range" and call.args:
        for index, bound in enumerate(call.args[:2]):
            for step in () if _has_number(bound) else (1, -1):
                yield _with(call, args=[*call.args[:index], _plus(bound, step), *call.args[index + 1 :]])
    elif name == "len":
        yield f"({ast.unparse(_plus(call, -1))})"
    elif isinstance(call.func, ast.Attribute):  # the call is dropped: text.lower() becomes text
        yield ast.unparse(call.func.value)
    elif call.args and not isinstance(call.args[0], ast.Starred):
        yield ast.unparse(call.args[0])


def _has_number(node: ast.AST) -> bool:
    """Whether it has a constant. Mutating that constant already makes the expression off by one."""
    return any(isinstance(each, ast.Constant) for each in ast.walk(node))


def _plus(node: ast.expr, step: int) -> ast.expr:
    return ast.BinOp(node, ast.Add() if step > 0 else ast.Sub(), ast.Constant(abs(step)))


def _with(node: ast.AST, **fields: Any) -> str:
    changed = copy(node)
    vars(changed).update(fields)
    return ast.unparse(changed)


def _spliced(source: str, node: ast.expr | ast.stmt, text: str) -> str:
    lines = source.encode().split(b"\n")  # columns count UTF-8 bytes
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    lines[first : last + 1] = [lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]]
    return b"\n".join(lines).decode()
