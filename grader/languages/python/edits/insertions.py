"""Edits that add a statement which a function may lack."""

import ast
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from grader import Edit
from grader.languages.python.edits.file import is_docstring, last_line, names_in
from grader.languages.python.edits.scope import JUMPS, Scope, can_finish

UNDO = {"append": "{}.pop()", "add": "{}.remove({})"}
MODULES = {
    "collections": "OrderedDict Counter defaultdict deque", "math": "sqrt floor ceil inf pi",
    "functools": "reduce lru_cache", "copy": "deepcopy", "heapq": "heappush heappop heapify",
}  # fmt: skip


def answers(scope: Scope, line: int) -> list[tuple[str, float]]:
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
            for answer, cost in answers(scope, last_line(block[-1])):
                yield from file.insert(block, end, f"return {answer}", "return", cost + (0 if block is body else 2.5))
        if file.in_loop(block[0]) and can_finish(block) and isinstance(file.parent[block[0]], ast.If):
            yield from file.insert(block, end, "break", "insert", 2.5)
            yield from file.insert(block, end, "continue", "insert", 4)
        yield from _records(scope, block)
        yield from _steps(scope, block)
        yield from _undoing(scope, block)


def _guards(scope: Scope, top: int) -> Iterator[Edit]:
    """Edits that add a base case, or an answer for empty input.

    They test no other value, so a fix cannot hard-code a case.
    """
    tests: dict[str, float] = {}
    for name in (name for name in scope.parameters if name != "self"):
        if scope.shape_of(name) == "collection":
            tests |= {f"not {name}": 1, f"len({name}) == 1": 3.5}
        else:
            extra = 0 if scope.inner_calls else 2
            tests |= {f"{name} == 0": 1 + extra, f"{name} == 1": 2 + extra, f"{name} < 0": 2.5 + extra}
    given = answers(scope, scope.node.body[0].lineno - 1)
    for test, cost in tests.items():
        for answer, more in given:
            text = f"if {test}:\n    return {answer}".removesuffix(" None")
            for edit in scope.file.insert(scope.node.body, top, text, "guard", cost + more):
                yield replace(edit, part="base-case" if scope.inner_calls else "")


def _definitions(scope: Scope, top: int) -> Iterator[Edit]:
    """Edits that define a name which is read before anything gives it a value."""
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
    """Edits that update a value which a test in a loop depends on, such as the best so far or the items seen."""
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
    """Edits that add a step to a `while` loop that makes no progress."""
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
    """Edits that undo, after a recursive call, a change that was made before it."""
    text = scope.file.text
    calls = [index for index, node in enumerate(block) if scope.recurses_in(node)]
    for node in block[: calls[-1]] if calls else ():
        undoing = []
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner, method), [item])) if method in UNDO:
                undoing = [UNDO[method].format(text(owner), text(item))]
            case ast.Assign([ast.Tuple()]):
                undoing = [text(node)]
            case ast.Assign([ast.Subscript() as target], mark):
                # False equals 0, so only the one that suits the mark is tried.
                blank = "False" if text(mark) in ("True", "False") else "0"
                undoing = [f"{text(target)} = {value}" for value in (blank, "None")]
            case ast.AugAssign(target, ast.Add(), value):
                undoing = [f"{text(target)} -= {text(value)}"]
        for each in undoing:
            for index in {calls[0] + 1, calls[-1] + 1}:
                yield from (replace(edit, part="undo") for edit in scope.file.insert(block, index, each, "insert", 1.5))
