"""Changes to an expression that depend on what its value is used for."""

import ast
from collections.abc import Iterator
from typing import TypeGuard

from grader.languages.python.edits.file import ATOM, PRECEDENCE, Change, called, precedence
from grader.languages.python.edits.scope import Scope


def value_changes(scope: Scope, node: ast.expr) -> list[Change]:
    return [*_conditions(scope, node), *_bounds(scope, node), *_conversions(scope, node)]


def _conditions(scope: Scope, node: ast.expr) -> Iterator[Change]:
    file = scope.file
    match node:
        case ast.Compare(left, [operator], [ast.List([]) | ast.Tuple([]) | ast.Constant(None | "")]):
            equal = isinstance(operator, ast.Eq | ast.Is)
            yield f"len({file.text(left)}) {'==' if equal else '>'} 0", "condition", 1
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()]) as first, other]) if precedence(other) == ATOM:
            yield f"{file.text(first)} or {file.text(left)} == {file.text(other)}", "condition", 1
    match node:
        case ast.Compare(left, [ast.Eq()], [ast.Constant(0)]):
            yield f"{file.text(left, 7)} <= 1", "bound", 2.5
        case ast.Compare(left, [_], [right]) if not isinstance(right, ast.Constant):
            # Both sides look at the wrong part of a record.
            between = file.source[file.end(left) : file.start(right)]
            sides = [each.value if _has_fixed_index(each) else each for each in (left, right)]
            if "number" not in map(scope.shape, sides) and between.count("(") == between.count(")") == 0:
                for form in ("{}[1]", "{}[0]", "len({})"):
                    yield between.join(form.format(file.text(each, ATOM)) for each in sides), "condition", 3
    is_test = file.field[node] in ("test", "ifs")
    if (is_test or isinstance(file.parent[node], ast.BoolOp)) and not isinstance(node, ast.Compare | ast.UnaryOp):
        yield f"not {file.text(node, PRECEDENCE[ast.Not])}", "condition", 2
    if not is_test:
        return
    test = file.text(node, PRECEDENCE[ast.And])
    for access in (each for each in ast.walk(node) if isinstance(each, ast.Subscript)):
        items, index = file.text(access.value), file.text(access.slice)
        if isinstance(access.slice, ast.Constant | ast.UnaryOp):
            yield from ((f"{items} and {test}", "condition", 3), (f"not {items} or {test}", "condition", 3))
        elif not isinstance(access.slice, ast.Slice):
            for guard in (f"{index} < len({items}) and", f"{index} >= len({items}) or", f"{index} >= 0 and"):
                yield f"{guard} {test}", "condition", 3.5


def _has_fixed_index(node: ast.AST) -> TypeGuard[ast.Subscript]:
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)


def _bounds(scope: Scope, node: ast.expr) -> Iterator[Change]:
    file, shape = scope.file, scope.shape(node)
    parent, field = file.parent[node], file.field[node]
    has_number = isinstance(getattr(node, "right", node), ast.Constant | ast.UnaryOp)
    if shape == "collection" or has_number or not isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript):
        return
    if field in ("slice", "lower", "upper") or called(parent) == "range":
        cost = 1.5
    elif isinstance(parent, ast.Return | ast.Assign | ast.Compare) or called(parent) in scope.definitions:
        cost = 2.2 if shape else 3.5
    elif isinstance(parent, ast.BinOp | ast.AugAssign | ast.Call | ast.Tuple | ast.List):
        cost = 3.5 if shape else 4.5
    else:
        return
    yield from ((f"{file.text(node, PRECEDENCE[ast.Add])} {step}", "bound", cost) for step in ("+ 1", "- 1"))
    if isinstance(node, ast.Name) and cost > 1.5 and not isinstance(parent, ast.BinOp | ast.AugAssign | ast.Compare):
        yield f"-{node.id}", "operator", 4.5
    if isinstance(parent, ast.Return | ast.Assign | ast.Tuple) and isinstance(node, ast.Name | ast.Call):
        others = [name for name in scope.variables(node.lineno) if scope.shape_of(name) != "collection"]
        term = file.text(node, PRECEDENCE[ast.Mult])
        yield from ((f"{name} {sign} {term}", "expression", cost + 2) for name in others for sign in "+*")


def _conversions(scope: Scope, node: ast.expr) -> Iterator[Change]:
    """Changes for a value of the wrong type, an index used for its item, or a shared list that should be a copy."""
    file, shape = scope.file, scope.shape(node)
    parent, field, text = file.parent[node], file.field[node], file.text(node)
    if not isinstance(node, ast.Name | ast.Call | ast.Subscript | ast.Attribute | ast.BinOp):
        return
    is_kept = isinstance(parent, ast.Assign | ast.Return | ast.List) or (field == "args" and called(parent) != "len")
    is_added = isinstance(parent, ast.AugAssign | ast.BinOp) and isinstance(parent.op, ast.Add)
    if is_added and shape != "number":
        yield from ((each, "type", 2.5) for each in (f"[{text}]", f"({text},)"))
        yield f"str({text})", "type", 4
    if field == "iter":
        yield f"range({text})" if shape == "number" else f"range(len({text}))", "type", 2.5
        yield f"enumerate({text})", "type", 2 if isinstance(parent.target, ast.Tuple) else 8
        if isinstance(node, ast.Name | ast.Call) and called(node) not in ("range", "enumerate", "zip"):
            yield f"{text}.items()", "type", 2 if isinstance(parent.target, ast.Tuple) else 8
            yield f"{text}.values()", "type", 4
        yield f"reversed({text})", "order", 3.5
    if shape != "number" and (is_kept or field == "iter") and isinstance(node, ast.Name | ast.Attribute):
        yield f"list({text})", "copy", 1 if called(parent) == "append" and shape else 2.5 if shape else 3.5
    if shape != "number" and isinstance(parent, ast.Return | ast.Assign):
        yield from ((f"{name}({text})", "type", 3.5) for name in ("list", "tuple"))
        yield from ((each, "order", 4) for each in (f"{file.text(node, ATOM)}[::-1]", f"sorted({text})"))
        yield f"[{text}]", "type", 4
        for name in (name for name in scope.parameters if scope.shape_of(name) != "collection" and name != text):
            yield f"{file.text(node, ATOM)}[:{name}]", "bound", 4
    if shape == "collection" and (isinstance(parent, ast.Compare | ast.Return) or called(parent) == "range"):
        yield f"len({text})", "type", 1.5 if called(parent) == "range" else 3.5
    if (
        shape != "number"
        and isinstance(node, ast.Name)
        and (field == "args" or isinstance(parent, ast.Compare | ast.Assign))
    ):
        yield from ((f"{text}.{method}()", "type", 5) for method in ("lower", "strip"))
        yield f"set({text})", "type", 5
    if called(node) == "input" or isinstance(getattr(node, "op", None), ast.Div | ast.Pow):
        yield f"int({text})", "type", 2.5
    if isinstance(getattr(node, "op", None), ast.Sub):
        yield f"abs({text})", "expression", 3.5
    if isinstance(node, ast.Name) and isinstance(
        parent, ast.Compare | ast.Return | ast.Call | ast.BinOp | ast.AugAssign
    ):
        for items in scope.collections(node.lineno) if shape != "collection" else ():
            yield f"{items}[{text}]", "expression", 4 if shape else 5.5
        if shape != "number":
            yield from ((f"{text}[{index}]", "expression", 5) for index in (0, 1, -1))
