"""Tells driver code, which only tries the solution out, from top-level code that sets the solution up."""

import ast
from collections.abc import Iterable
from itertools import groupby
from types import CodeType


def top_level(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements of a main file. Those under the `__main__` guard are listed one by one, like the rest."""
    return [each for node in body for each in (top_level(node.body) if _is_guard(node) else [node])]  # type: ignore[attr-defined]


def _is_guard(node: ast.stmt) -> bool:
    test = node.test if isinstance(node, ast.If) else None
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    sides = [getattr(side, "id", None) or getattr(side, "value", None) for side in (test.left, *test.comparators)]
    return sides in (["__name__", "__main__"], ["__main__", "__name__"])


def grouped(nodes: list[ast.stmt]) -> list[list[ast.stmt]]:
    """Groups neighbouring statements that cannot fail or call anything. Loading them as one is quicker."""
    groups: list[list[ast.stmt]] = []
    for inert, run in groupby(nodes, _is_inert):
        neighbours = list(run)
        groups += [neighbours] if inert else [[node] for node in neighbours]
    return groups


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        simple = all(isinstance(part, ast.arguments | ast.arg) for part in ast.walk(node.args))
        return simple and not node.decorator_list and not node.returns
    names_only = isinstance(node, ast.Assign) and all(isinstance(target, ast.Name) for target in node.targets)
    return names_only and _is_literal(node.value)  # type: ignore[attr-defined]


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) or (
        isinstance(node, ast.List | ast.Tuple) and all(map(_is_literal, node.elts))
    )


def is_pause(node: ast.stmt) -> bool:
    """Whether the statement only waits for a key, as `input("Press Enter to exit")` does."""
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and getattr(call.func, "id", "") == "input"


def names_changed(statement: ast.stmt) -> set[str]:
    """The globals that a statement itself assigns to, stores into or calls a method of."""
    found = set()
    for node in () if isinstance(statement, ast.FunctionDef) else ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(node, ast.Attribute):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            found.add(getattr(node, "id", ""))
    return found


class CallGraph:
    """Which names each function and class mentions."""

    def __init__(self) -> None:
        self._mentions: dict[str, set[str]] = {}
        self._known: dict[tuple[str, ...], tuple[set[str], tuple[str, ...]]] = {}

    def add(self, statements: Iterable[CodeType]) -> None:
        self._known.clear()
        pending = [inner for statement in statements for inner in _inner(statement)]
        for code in pending:
            pending += _inner(code)
            if not code.co_name.startswith("<"):
                self._mentions.setdefault(code.co_name, set()).update(_names(code))

    def dependencies(self, graded: tuple[str, ...]) -> tuple[set[str], tuple[str, ...]]:
        """The data that the graded function depends on, and the recursive functions that do its work."""
        if graded not in self._known:
            needed = self._reach(graded)
            workers = tuple(name for name in needed if name in self._reach([name]))
            self._known[graded] = needed - set(self._mentions), workers
        return self._known[graded]

    def _reach(self, starts: Iterable[str]) -> set[str]:
        reached: set[str] = set()
        pending = list(starts)
        while pending:
            new = self._mentions.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return reached


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _names(code: CodeType) -> set[str]:
    """Lambdas and comprehensions count as part of the function around them."""
    names = {*code.co_names, *code.co_freevars}
    for inner in _inner(code):
        names |= _names(inner) if inner.co_name.startswith("<") else {inner.co_name}
    return names
