"""Edits for the usual slips of a first course that no change of one operator or name undoes."""

import ast
import re
from collections.abc import Iterator

from grader import Edit
from grader.languages.python.edits.file import ATOM, Change, Function, called, last_line, names_in
from grader.languages.python.edits.scope import JUMPS, Scope


def habit_edits(scope: Scope) -> Iterator[Edit]:
    file = scope.file
    for node in scope.expressions:
        yield from (file.replace(node, *change) for change in _expression(scope, node))
    for statement in scope.statements:
        yield from (file.replace(statement, *change) for change in _statement(scope, statement))
        if isinstance(statement, ast.While):
            yield from _next_values(scope, statement)
        elif isinstance(statement, ast.If):
            yield from _branch_order(scope, statement)


def _expression(scope: Scope, node: ast.expr) -> Iterator[Change]:
    file, parent, text = scope.file, scope.file.parent[node], scope.file.text
    name = getattr(node, "id", "") or getattr(node, "attr", "")
    if file.field[node] != "func" and isinstance(getattr(node, "ctx", None), ast.Load) and name not in scope.bound_on:
        is_method = isinstance(node, ast.Attribute) and (hasattr("", name) or hasattr({}, name))
        if is_method or isinstance(scope.definitions.get(name), Function):
            yield f"{text(node)}()", "expression", 1.2
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [first]), *rest]) if len(rest) > 1:
            yield f"{text(left)} in ({', '.join(map(text, [first, *rest]))})", "condition", 1
        case ast.BoolOp(_, [ast.Compare(left, [ast.NotEq()], [first]), ast.Constant(), *_]):
            yield f"{text(left)} not in ({', '.join(map(text, [first, *node.values[1:]]))})", "condition", 1
        case ast.Constant(str(value)) if re.search(r"\{[^\W\d]", value) and text(node)[0] in "'\"":
            yield f"f{text(node)}", "type", 1
        case ast.Constant(int()) if isinstance(parent, ast.Assign) and _is_compared(scope, parent):
            yield from ((f"{items}[0]", "constant", 2) for items in scope.collections(node.lineno))
            yield from ((f'float("{sign}inf")', "constant", 2.5) for sign in ("-", ""))
        case ast.Call(ast.Name("range"), [start, end], []):
            yield f"range({text(start)}, {text(end)}, -1)", "bound", 3
        case ast.Call(ast.Name("input")) if called(parent) not in ("int", "float"):
            yield f"float({text(node)})", "type", 3
        case ast.Call(ast.Name("print"), [_, *_], []) if file.in_loop(node):
            yield from ((f'{text(node)[:-1]}, end="{end}")', "expression", 3.5) for end in ("", " "))
        case ast.Call(ast.Name("len"), [ast.Name(items)]) if called(parent) == "range":
            outer = [loop for loop in file.around(file.parent[file.statement(node)]) if isinstance(loop, ast.For)]
            yield from ((f"len({items}[{text(loop.target)}])", "bound", 2) for loop in outer)
        case ast.Name() if not scope.knows(name):
            modules = (each.asname or each.name for each in file.parent if isinstance(each, ast.alias))
            yield from ((f"{module}.{name}", "name", 1.5) for module in modules)
    if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add) and not _has_text(node) and _has_text(parent):
        yield f"str({text(node)})", "type", 2


def _has_text(node: ast.AST) -> bool:
    """Whether it is a string, or a sum with one."""
    if isinstance(node, ast.BinOp):
        return _has_text(node.left) or _has_text(node.right)
    return isinstance(getattr(node, "value", None), str)


def _is_compared(scope: Scope, assignment: ast.Assign) -> bool:
    """Whether a loop assigns and compares the variable, as it does the best value so far."""
    name = getattr(assignment.targets[0], "id", "")
    uses = [node for node in scope.expressions if getattr(node, "id", "") == name and scope.file.in_loop(node)]
    return {ast.Compare, ast.Assign} <= {type(scope.file.parent[use]) for use in uses}


def _statement(scope: Scope, node: ast.stmt) -> Iterator[Change]:
    text = scope.file.text
    match node:
        case ast.AugAssign(ast.Subscript(table, key) as target, ast.Add(), value):
            yield f"{text(target)} = {text(table, ATOM)}.get({text(key)}, 0) + {text(value, 12)}", "expression", 2
        case ast.Expr(ast.Call(ast.Attribute(ast.Subscript(table, key), "append"), [item])):
            yield f"{text(table, ATOM)}.setdefault({text(key)}, []).append({text(item)})", "expression", 2.5


def _next_values(scope: Scope, loop: ast.While) -> Iterator[Edit]:
    """Edits that end a loop's body by reading the next value, or by moving on to it."""
    file, end = scope.file, len(loop.body) - isinstance(loop.body[-1], JUMPS)
    changed = {node.id for node in ast.walk(loop) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    block = file.block(loop)
    for name in (name for name in names_in(loop.test) if name in scope.bound_on and name not in changed):
        earlier = (node for node in block[: block.index(loop)] if isinstance(node, ast.Assign))
        texts = [file.text(node) for node in earlier if name in names_in(node.targets[0]) and called(node.value)]
        for node in ast.walk(loop):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and file.text(node.left) == name:
                texts.append(f"{name} //= {file.text(node.right)}")
        fields = {node.attr for node in file.parent if isinstance(node, ast.Attribute)}
        texts += [f"{name} = {name}.{field}" for field in ("next", "rest") if field in fields]
        for text in texts:
            yield from file.insert(loop.body, end, text, "insert", 1.5)


def _branch_order(scope: Scope, node: ast.If) -> Iterator[Edit]:
    """Edits that make an `elif` come before the first test, which may cover its case too."""
    file, later = scope.file, node
    while not file.is_elif(node) and later.orelse and isinstance(branch := later.orelse[0], ast.If):
        if not file.is_elif(branch):
            return
        later, end = branch, last_line(branch.body[-1])
        moved, others = file.lines[branch.lineno - 1 : end], file.lines[node.lineno - 1 : branch.lineno - 1]
        rows = [moved[0].replace("elif", "if", 1), *moved[1:], others[0].replace("if", "elif", 1), *others[1:]]
        yield file.replace_rows(node.lineno, end, rows, branch.lineno, "move", 2.5)
