"""Changes to whole statements: rewritten, dropped, moved or added."""

import ast
import re
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from grader.languages.python.edits.expressions import Change, operator_edits
from grader.languages.python.edits.file import File, Function, Loop, blocks, called, is_docstring, names_in
from grader.languages.python.edits.scope import JUMPS, Scope, can_finish
from grader.model.edits import Edit

IN_PLACE = {"append", "extend", "sort", "reverse", "remove", "insert", "add", "update", "clear"}
"""Methods that return None."""
UNDO = {"append": "{}.pop()", "add": "{}.remove({})"}
MODULES = {
    "collections": "OrderedDict Counter defaultdict deque", "math": "sqrt floor ceil inf pi",
    "functools": "reduce lru_cache", "copy": "deepcopy", "heapq": "heappush heappop heapify",
}  # fmt: skip
LONGEST_MOVE = 4


def statement_edits(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    file = scope.file
    if isinstance(node, ast.Pass | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Global | ast.Nonlocal):
        return
    yield from operator_edits(file, node)
    yield from (file.replace(node, *change) for change in _rewritten(scope, node))
    yield from _keywords(file, node)
    if file.stands_alone(node):
        rows = [] if len(file.block(node)) > 1 else [file.indent(node) + "pass"]
        yield file.replace_rows(
            node.lineno, _last(node), rows, node.lineno, "drop", 1.8 if isinstance(node, ast.Expr) else 2.5
        )
        yield from _moves(file, node)


def _last(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _rewritten(scope: Scope, node: ast.stmt) -> Iterator[Change]:
    file, text = scope.file, scope.file.text
    value = getattr(node, "value", None)
    if value and called(value) in IN_PLACE and isinstance(value.func, ast.Attribute) and not isinstance(node, ast.Expr):
        owner = text(value.func.value)
        if isinstance(node, ast.Return):
            yield f"{text(value)}\nreturn {owner}", "return", 1
        else:
            yield text(value), "expression", 1
            yield f"{text(value)}\n{text(node).replace(text(value), owner)}", "expression", 2
    match node:
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield f"{text(left)} = {text(right)}", "operator", 0.5
        case ast.Expr(ast.Call(ast.Name("print"), [printed])) if scope.name:
            yield f"return {text(printed)}", "return", 2
        case ast.Expr(value) if called(value) not in IN_PLACE | {"print"}:
            yield f"return {text(value)}", "return", 1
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
            yield from ((f"return {each}", "expression", cost + 2) for each, cost in _answers(scope, node.lineno))
            if value and file.in_loop(node):
                yield f"if {text(value)}:\n    return True", "return", 1.5
                yield f"if not {text(value, 5)}:\n    return False", "return", 2.5
                yield from ((f"{name} += {text(value)}", "return", 4) for name in scope.variables(node.lineno))
    if isinstance(node, JUMPS) and file.in_loop(node):
        yield from ((word, "operator", 3.5 if isinstance(node, ast.Return) else 2) for word in ("break", "continue"))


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
            yield reworded("if", "elif", 2.5)
    elif isinstance(node, ast.While):
        yield reworded("while", "if", 3.5)
    if isinstance(node, ast.If) and file.is_elif(node) and not node.orelse:
        yield Edit(start, file.end(node.test), "else", node.lineno, "condition", 3)


def _moves(file: File, node: ast.stmt) -> Iterator[Edit]:
    block, holder = file.block(node), file.parent[node]
    index, first, last = block.index(node), node.lineno, _last(node)
    if last - first >= LONGEST_MOVE:
        return

    def before(other: ast.stmt, cost: float) -> Edit:
        rows = file.rows(node, file.indent(other)) + file.lines[other.lineno - 1 : first - 1]
        return file.replace_rows(other.lineno, last, rows, first, "move", cost)

    def after(other: ast.stmt, cost: float) -> Edit:
        between = file.lines[last : _last(other)]
        rows = between + file.rows(node, file.indent(other))
        return file.replace_rows(first, max(last, _last(other)), rows, first, "move" if between else "indent", cost)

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
        yield after(other, (1.5 if _last(other) == last else 4) + depth)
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
        for other in (each for each in holders[:3] if _last(each) == last and not isinstance(each, Function)):
            yield file.replace_rows(first - 1, last, file.rows(node, file.indent(other)), first, "indent", 2)


def _shifts(file: File, block: list[ast.stmt]) -> Iterator[Edit]:
    """A few neighbours that are all one level too far in or out."""

    def shifted(nodes: list[ast.stmt], like: ast.stmt) -> Edit:
        rows = [row for node in nodes for row in file.rows(node, file.indent(like))]
        edit = file.replace_rows(nodes[0].lineno, _last(nodes[-1]), rows, nodes[0].lineno, "indent", 1 + len(nodes) / 2)
        return replace(edit, other_lines=tuple(node.lineno for node in nodes[1:]))

    holder = file.parent[block[0]]
    for count in (2, 3) if all(map(file.stands_alone, block)) else ():
        if count < len(block) and isinstance(holder, Loop | ast.If) and _last(holder) == _last(block[-1]):
            yield shifted(block[-count:], holder)
        for index, node in enumerate(block[:-count]):
            if isinstance(node, Loop | ast.If):
                yield shifted(block[index + 1 : index + 1 + count], (node.orelse or node.body)[-1])


def _answers(scope: Scope, line: int) -> list[tuple[str, float]]:
    """What a `return` on this line might give, each with a cost."""
    returned = [each.value for each in scope.statements if isinstance(each, ast.Return) and each.value]
    variables = scope.variables(line)
    costs = dict.fromkeys(["0", "1", "True", "False", "[]", "-1", "None", '""', "()", "[[]]"], 2.5)
    costs |= dict.fromkeys(variables, 1.5)
    costs |= {f"len({name})": 2 for name in scope.collections(line)}
    costs |= {f"{name} + 1": 2.5 for name in variables if scope.shape_of(name) == "number"}
    shapes = {scope.shape(each) for each in returned}
    if any(isinstance(getattr(each, "value", None), bool) for each in returned):
        costs |= {"True": 0.5, "False": 0.5}
        for name in (name for name in variables if name not in scope.parameters and scope.shape_of(name)):
            size = name if scope.shape_of(name) == "number" else f"len({name})"
            costs |= {f"{size} {test}": 1.5 for test in ("== 0", "== 1", "> 0")}
    elif "collection" in shapes:
        costs |= {"[]": 1, '""': 1.5}
    else:
        costs |= {"0": 1, "1": 1.5}
    simple = [each for each in returned if not scope.recurses_in(each) and each.lineno == each.end_lineno]
    return list(({scope.file.text(each): 2.0 for each in simple} | costs).items())


def insertions(scope: Scope) -> Iterator[Edit]:
    file, body = scope.file, scope.node.body
    top = int(is_docstring(body[0]) and len(body) > 1)
    yield from _definitions(scope, top)
    if scope.name:
        yield from _guards(scope, top)
        for name in (name for name in scope.parameters if scope.shape_of(name) == "collection" and name != "self"):
            yield from file.insert(body, top, f"{name} = list({name})", "copy", 2.5)
    for block in scope.blocks:
        end = len(block) - (is_docstring(block[-1]) and len(block) > 1)
        if scope.name and can_finish(block):
            for answer, cost in _answers(scope, _last(block[-1])):
                yield from file.insert(block, end, f"return {answer}", "return", cost + (0 if block is body else 2.5))
        if file.in_loop(block[0]) and can_finish(block) and isinstance(file.parent[block[0]], ast.If):
            yield from file.insert(block, end, "break", "insert", 2.5)
            yield from file.insert(block, end, "continue", "insert", 4)
        yield from _shifts(file, block)
        yield from _records(scope, block)
        yield from _steps(scope, block)
        yield from _undoing(scope, block)


def _guards(scope: Scope, top: int) -> Iterator[Edit]:
    """A base case, or an answer for empty input. Never a test of any other value."""
    tests: dict[str, float] = {}
    for name in (name for name in scope.parameters if name != "self"):
        if scope.shape_of(name) == "collection":
            tests |= {f"not {name}": 1, f"len({name}) == 1": 3.5}
        else:
            extra = 0 if scope.inner_calls else 2
            tests |= {f"{name} == 0": 1 + extra, f"{name} == 1": 2 + extra, f"{name} < 0": 2.5 + extra}
    answers = _answers(scope, scope.node.body[0].lineno - 1)
    for test, cost in tests.items():
        for answer, more in answers:
            text = f"if {test}:\n    return {answer}".removesuffix(" None")
            for edit in scope.file.insert(scope.node.body, top, text, "guard", cost + more):
                yield replace(edit, part="base-case" if scope.inner_calls else "")


def _definitions(scope: Scope, top: int) -> Iterator[Edit]:
    """For names that are read before anything gives them a value."""
    file, body = scope.file, scope.node.body
    seen = set(scope.parameters)
    for node in (each for each in scope.expressions if isinstance(each, ast.Name)):
        statement, name = file.statement(node), node.id
        assigned = isinstance(node.ctx, ast.Store) and not isinstance(statement, ast.AugAssign)
        reads_itself = isinstance(statement, ast.Assign) and name in names_in(statement.value)
        is_new = name not in seen and (name in scope.bound_on or not scope.knows(name))
        seen.add(name)
        if not is_new:
            continue
        if scope.outer and name in scope.outer.bound_on:
            yield from file.insert(body, top, f"{'nonlocal' if scope.outer.name else 'global'} {name}", "insert", 2)
        modules = [module for module, names in MODULES.items() if name in names.split()]
        if not scope.knows(name) and (modules or name in sys.stdlib_module_names):
            text = f"from {modules[0]} import {name}" if modules else f"import {name}"
            yield from file.insert(body, top, text, "insert", 1)
        if (not assigned or reads_itself or statement not in body) and not isinstance(statement, ast.For):
            for value in ("0", "[]", "1", '""', "False"):
                yield from file.insert(
                    body, top, f"{name} = {value}", "insert", 4 if assigned and not reads_itself else 2
                )


def _records(scope: Scope, block: list[ast.stmt]) -> Iterator[Edit]:
    """A test in a loop that nothing keeps up to date: the best so far, or what has been seen."""
    file = scope.file
    for index, node in enumerate(block):
        if not isinstance(node, ast.If) or not (file.in_loop(node) or scope.inner_calls):
            continue
        place = (node.body, 0) if can_finish(node.body) else (block, index + 1)
        for test in (each for each in ast.walk(node.test) if isinstance(each, ast.Compare)):
            left, right = test.left, test.comparators[0]
            if isinstance(test.ops[0], ast.In | ast.NotIn):
                texts = [f"{file.text(right)}.{method}({file.text(left)})" for method in UNDO]
            else:
                pairs = [(one, other) for one, other in ((left, right), (right, left)) if isinstance(one, ast.Name)]
                texts = [f"{file.text(one)} = {file.text(other)}" for one, other in pairs]
            for text in texts:
                yield from file.insert(*place, text, "insert", 3)


def _steps(scope: Scope, block: list[ast.stmt]) -> Iterator[Edit]:
    """A `while` loop that does not move on."""
    loop = next((each for each in scope.file.around(block[0]) if isinstance(each, ast.While)), None)
    if not loop or loop is block[0]:
        return
    changed = {getattr(each, "id", "") for each in ast.walk(loop) if isinstance(getattr(each, "ctx", 0), ast.Store)}
    end = len(block) - isinstance(block[-1], JUMPS)
    for name in names_in(loop.test):
        if name in scope.bound_on and scope.shape_of(name) != "collection":
            for step in ("+= 1", "-= 1"):
                yield from scope.file.insert(block, end, f"{name} {step}", "insert", 3.5 if name in changed else 2)


def _undoing(scope: Scope, block: list[ast.stmt]) -> Iterator[Edit]:
    """A change made before an inner call, taken back after it."""
    text = scope.file.text
    calls = [index for index, node in enumerate(block) if scope.recurses_in(node)]
    for node in block[: calls[-1]] if calls else ():
        undoing = []
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner, method), [item])) if method in UNDO:
                undoing = [UNDO[method].format(text(owner), text(item))]
            case ast.Assign([ast.Tuple()]):
                undoing = [text(node)]
            case ast.Assign([ast.Subscript() as target]):
                undoing = [f"{text(target)} = {value}" for value in ("False", "0", "None")]
            case ast.AugAssign(target, ast.Add(), value):
                undoing = [f"{text(target)} -= {text(value)}"]
        for each in undoing:
            for index in {calls[0] + 1, calls[-1] + 1}:
                yield from (replace(edit, part="undo") for edit in scope.file.insert(block, index, each, "insert", 1.5))
