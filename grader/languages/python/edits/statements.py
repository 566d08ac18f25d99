"""Changes to whole statements: rewritten, dropped, moved or added."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from grader import Edit, _
from grader.languages.python.edits.expressions import operator_edits
from grader.languages.python.edits.file import (
    Change,
    File,
    Function,
    Loop,
    blocks,
    called,
    is_docstring,
    last_line,
    names_in,
)
from grader.languages.python.edits.insertions import answers
from grader.languages.python.edits.scope import JUMPS, Scope, can_finish

IN_PLACE = {"append", "extend", "sort", "reverse", "remove", "insert", "add", "update", "clear"}
"""The methods that change their object and return None."""
LONGEST_MOVE = 4
DROP_COSTS: dict[type, float] = {ast.Expr: 1.8, ast.Raise: 5, ast.Assert: 5}
"""An error that is raised when it should not be usually has a wrong condition, and dropping it would only hide that."""


def statement_edits(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    file = scope.file
    if isinstance(node, ast.Pass | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Global | ast.Nonlocal):
        return
    yield from operator_edits(file, node)
    yield from (file.replace(node, *change) for change in _rewritten(scope, node))
    yield from _keywords(file, node)
    yield from _named_slips(scope, node)
    if file.stands_alone(node):
        rows = [] if len(file.block(node)) > 1 else [file.indent(node) + "pass"]
        yield file.replace_rows(
            node.lineno, last_line(node), rows, node.lineno, "drop", DROP_COSTS.get(type(node), 2.5)
        )
        yield from _moves(file, node)
        if isinstance(node, ast.If) and not node.orelse and all(map(file.stands_alone, node.body)):
            rows = [row for each in node.body for row in file.rows(each, file.indent(node))]
            yield file.replace_rows(node.lineno, last_line(node), rows, node.lineno, "condition", 3.5)


def _rewritten(scope: Scope, node: ast.stmt) -> Iterator[Change]:
    file, text = scope.file, scope.file.text
    value = getattr(node, "value", None)
    if value and called(value) in IN_PLACE and isinstance(value.func, ast.Attribute) and not isinstance(node, ast.Expr):
        changed = text(value.func.value)
        if isinstance(node, ast.Return):
            yield f"{text(value)}\nreturn {changed}", "return", 1
        else:
            yield text(value), "expression", 1
            yield f"{text(value)}\n{text(node).replace(text(value), changed)}", "expression", 2
    match node:
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield f"{text(left)} = {text(right)}", "operator", 0.5
        case ast.Expr(ast.Call(ast.Name("print"), [printed])) if scope.name:
            yield f"return {text(printed)}", "return", 2
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "remove" as method), [item])):
            test = f"{text(item, 7)} {'in' if method == 'remove' else 'not in'} {text(owner)}"
            yield f"if {test}:\n    {text(node)}", "guard", 3.5
            if method == "append":
                yield f"{text(owner)} = [{text(item)}]", "expression", 4
        case ast.Expr(ast.Yield(item)) if item:
            yield f"yield from {text(item)}", "operator", 1.5
        case ast.Expr(value) if called(value) not in IN_PLACE | {"print"}:
            yield f"return {text(value)}", "return", 1
            if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in scope.expressions):
                yield f"yield from {text(value)}", "return", 0.5
            for field in (each for each in getattr(value, "args", ()) if isinstance(each, ast.Attribute)):
                yield f"{text(field)} = {text(value)}", "return", 1.5
            used = names_in(value)
            for name in scope.variables(node.lineno):
                yield f"{name} = {text(value)}", "return", 2 if name in used else 3.5
                yield f"{name} += {text(value)}", "return", 4 if name in used else 2.5
            if called(value) in scope.definitions:
                yield f"if {text(value)}:\n    return True", "return", 2.5
        case ast.Assign([target], value):
            if not isinstance(target, ast.Tuple):
                yield f"{text(target)} += {text(value)}", "operator", 3
            if isinstance(value, ast.Name | ast.Subscript | ast.Attribute):
                yield f"{text(value)} = {text(target)}", "order", 3.5
            if file.in_loop(node):
                for name in ("max", "min"):
                    yield f"{text(target)} = {name}({text(target)}, {text(value)})", "expression", 4.5
        case ast.AugAssign(target, _, value):
            yield f"{text(target)} = {text(value)}", "operator", 3
            yield f"{text(target)} = {text(value, 11)} + {text(target)}", "order", 3.5
        case ast.Return(value):
            yield from ((f"return {each}", "expression", cost + 2) for each, cost in answers(scope, node.lineno))
            if value and file.in_loop(node):  # it returns too soon
                yield f"if {text(value)}:\n    return True", "expression", 1.5
                yield f"if not {text(value, 5)}:\n    return False", "expression", 2.5
                yield from ((f"{name} += {text(value)}", "expression", 4) for name in scope.variables(node.lineno))
    if isinstance(node, JUMPS) and file.in_loop(node):
        yield from ((word, "operator", 3.5 if isinstance(node, ast.Return) else 2) for word in ("break", "continue"))


def _named_slips(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    file, value = scope.file, getattr(node, "value", None)
    if not value or not isinstance(node, ast.Return | ast.Expr):
        return
    name = called(value) or getattr(value, "id", "")
    if name.endswith(("Error", "Exception")):
        why = _("This line makes a `{type}`, but does not raise it, so it is only a value.").format(type=name)
        yield replace(file.replace(node, f"raise {file.text(value)}", "raise", 0.5), why=why)
    elif name == "print" and isinstance(node, ast.Expr) and len(getattr(value, "args", ())) == 1:
        function = scope.definitions.get(called(value.args[0]))
        inside = list(ast.walk(function)) if isinstance(function, Function) else []
        if inside and not any(isinstance(each, ast.Return | ast.Yield) and each.value for each in inside):
            why = _("The value of `{name}(...)` is `None`.").format(name=called(value.args[0]))
            yield replace(file.replace(node, file.text(value.args[0]), "print", 0.5), why=why)


def _keywords(file: File, node: ast.stmt) -> Iterator[Edit]:
    start = file.start(node)

    def reworded(old: str, new: str, cost: float) -> Edit:
        return Edit(start, start + len(old), new, node.lineno, "operator", cost)

    if file.is_elif(node):
        yield reworded("elif", "if", 3)
    elif isinstance(node, ast.If):
        if not node.orelse:
            yield reworded("if", "while", 3)
        block = file.block(node)
        if node is not block[0] and isinstance(block[block.index(node) - 1], ast.If):
            yield reworded("if", "elif", 1.5 if node.orelse else 2.5)
    elif isinstance(node, ast.While):
        yield reworded("while", "if", 3.5)
    if isinstance(node, ast.If) and file.is_elif(node) and not node.orelse:
        yield Edit(start, file.end(node.test), "else", node.lineno, "condition", 3)


def _moves(file: File, node: ast.stmt) -> Iterator[Edit]:
    block, holder = file.block(node), file.parent[node]
    index, first, last = block.index(node), node.lineno, last_line(node)
    if last - first >= LONGEST_MOVE:
        return

    def before(other: ast.stmt, cost: float) -> Edit:
        rows = file.rows(node, file.indent(other)) + file.lines[other.lineno - 1 : first - 1]
        return file.replace_rows(other.lineno, last, rows, first, "move", cost)

    def after(other: ast.stmt, cost: float) -> Edit:
        between = file.lines[last : last_line(other)]
        rows = between + file.rows(node, file.indent(other))
        return file.replace_rows(first, max(last, last_line(other)), rows, first, "move" if between else "indent", cost)

    for distance, other in enumerate(reversed(block[:index])):
        if file.stands_alone(other) and not is_docstring(other) and not isinstance(node, JUMPS):
            yield before(other, 3 + distance * 0.5)
    for distance, other in enumerate(block[index + 1 :] if not isinstance(node, JUMPS) else ()):
        if file.stands_alone(other) and can_finish([other]):
            yield after(other, 3.2 + distance * 0.5)
    holders = [each for each in file.around(holder) if isinstance(each, ast.stmt) and not file.is_elif(each)]
    for depth, other in enumerate(holders[:3] if len(block) > 1 else ()):
        if isinstance(other, Function | ast.ClassDef):
            break
        yield after(other, (1.5 if last_line(other) == last else 4) + depth)
        if not isinstance(node, JUMPS):
            yield before(other, (2.5 if index == 0 else 4) + depth)
    inner = block[index - 1] if index else None
    while inner and not isinstance(inner, Function | ast.ClassDef) and (inside := list(blocks(inner))):
        inner = inside[-1][-1]
        if file.stands_alone(inner) and can_finish([inner]):
            yield file.replace_rows(first, last, file.rows(node, file.indent(inner)), first, "indent", 2.5)
    for loop in (each for each in block[index + 1 :] if isinstance(each, Loop) and isinstance(node, ast.Assign)):
        rows = file.lines[last : loop.body[0].lineno - 1] + file.rows(node, file.indent(loop.body[0]))
        yield file.replace_rows(first, loop.body[0].lineno - 1, rows, first, "move", 3.5)
    if file.field[node] == "orelse" and len(block) == 1 and re.match(r"\s*else\b", file.lines[first - 2]):
        # The statement was meant for every round of a loop, or for after the last one.
        for other in (each for each in holders[:3] if last_line(each) == last and not isinstance(each, Function)):
            yield file.replace_rows(first - 1, last, file.rows(node, file.indent(other)), first, "indent", 2)


def shifts(file: File, block: list[ast.stmt]) -> Iterator[Edit]:
    """Edits for two or three neighbouring statements that are all indented one level too much or too little."""

    def shifted(nodes: list[ast.stmt], like: ast.stmt) -> Edit:
        rows = [row for node in nodes for row in file.rows(node, file.indent(like))]
        edit = file.replace_rows(
            nodes[0].lineno, last_line(nodes[-1]), rows, nodes[0].lineno, "indent", 1 + len(nodes) / 2
        )
        return replace(edit, other_lines=tuple(node.lineno for node in nodes[1:]))

    holder = file.parent[block[0]]
    for count in (2, 3) if all(map(file.stands_alone, block)) else ():
        if count < len(block) and isinstance(holder, Loop | ast.If) and last_line(holder) == last_line(block[-1]):
            yield shifted(block[-count:], holder)
        for index, node in enumerate(block[:-count]):
            if isinstance(node, Loop | ast.If):
                yield shifted(block[index + 1 : index + 1 + count], (node.orelse or node.body)[-1])
