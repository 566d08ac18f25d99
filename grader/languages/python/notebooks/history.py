"""Picks, from all the cells that a kernel has run, those that its current definitions came from."""

import ast
import builtins
from collections.abc import Collection, Iterator, Mapping

from grader.languages.python.harness.driver_code import names_changed, top_level
from grader.languages.python.notebooks.commands import CELL_COMMAND, RUNS_ITS_CELL, as_python
from grader.languages.python.parsing import compiles, parse


def current(history: Mapping[str, str], graded: Collection[str]) -> dict[str, str]:
    """The cells that still matter.

    Going backwards, a cell is dropped if later cells defined all its names again before anything read them. For a whole
    program, the last cell is kept, with the cells that it needs.
    """
    kept: list[str] = []
    replaced: set[str] = set()
    mentioned: set[str] = set()
    for number, text in reversed(list(history.items())):
        if (command := CELL_COMMAND.match(text)) and command[1] not in RUNS_ITS_CELL:
            kept.append(number)  # it may write a file
            continue
        code = as_python(text)
        body = top_level(parse(code).body) if compiles(code) else []  # the kernel ran none of a broken cell
        made = {name for node in body for name in _made(node)}
        changed = made.union(*map(names_changed, body)) - {""}
        if graded:
            counts = bool(changed - replaced) if changed else _calls_a_helper(body, graded)
        else:
            counts = bool(mentioned & changed - replaced) if mentioned else bool(body)
        if counts:
            kept.append(number)
            mentioned |= {inner.id for node in body for inner in ast.walk(node) if isinstance(inner, ast.Name)}
            for node in reversed(body):
                replaced = (replaced | set(_made(node))) - set(_read_at_once(node))
    return {number: history[number] for number in reversed(kept)}


def _made(node: ast.stmt) -> Iterator[str]:
    """The names that a statement gives a new value that does not depend on their old one."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            for alias in aliases:
                is_plain = alias.name.isidentifier()  # `*` and `os.path` add to what is there
                yield alias.asname or (alias.name if is_plain else ast.unparse(node))
        case ast.Assign() | ast.AnnAssign(value=ast.expr()):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = (part for target in targets for part in getattr(target, "elts", [target]))
            yield from (part.id for part in parts if isinstance(part, ast.Name))


def _read_at_once(node: ast.AST) -> Iterator[str]:
    """The names that a statement reads when it runs. A function's body runs later, so its names are left out."""
    later = node.body if isinstance(node, ast.FunctionDef) else []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Name) and (not isinstance(child.ctx, ast.Store) or isinstance(node, ast.AugAssign)):
            yield child.id
        elif child not in later:
            yield from _read_at_once(child)


def _calls_a_helper(body: list[ast.stmt], graded: Collection[str]) -> bool:
    """Whether the cell calls one of the student's helpers, such as `fill_table()`, which may change a global."""
    called = (inner.func for node in body for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(isinstance(callee, ast.Name) and callee.id not in (*graded, *dir(builtins)) for callee in called)
