"""A parsed file that can describe a change to any of its nodes as an Edit."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from grader import Edit
from grader.languages.python.parsing import try_parse

Change = tuple[str, Edit.Kind, float]
"""The new text of a node, with the edit's kind and cost."""
Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.For | ast.While
ATOM = 15
PRECEDENCE: dict[type, int] = {
    ast.NamedExpr: 0, ast.Lambda: 1, ast.IfExp: 2, ast.Or: 3, ast.And: 4, ast.Not: 5, ast.Compare: 6, ast.BitOr: 7,
    ast.BitXor: 8, ast.BitAnd: 9, ast.LShift: 10, ast.RShift: 10, ast.Add: 11, ast.Sub: 11, ast.Mult: 12, ast.Div: 12,
    ast.FloorDiv: 12, ast.Mod: 12, ast.MatMult: 12, ast.USub: 13, ast.UAdd: 13, ast.Invert: 13, ast.Pow: 14,
}  # fmt: skip
"""How tightly each operator binds."""


def precedence(node: ast.AST) -> int:
    return PRECEDENCE.get(type(getattr(node, "op", node)), ATOM)


@lru_cache(maxsize=4096)
def _precedence_of(text: str) -> int:
    tree = None if text.isidentifier() else try_parse(f"({text})")
    if not tree or not isinstance(statement := tree.body[0], ast.Expr) or statement.value.col_offset != 1:
        return ATOM
    return precedence(statement.value)


def names_in(node: ast.AST) -> list[str]:
    return list(dict.fromkeys(each.id for each in ast.walk(node) if isinstance(each, ast.Name)))


def called(node: ast.AST) -> str:
    """The plain name of the function or method, if the node is a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements directly inside a statement."""
    for holder in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        for field in ("body", "orelse", "finalbody"):
            if (block := getattr(holder, field, None)) and isinstance(block, list):
                yield block


class File:
    def __init__(self, source: str, tree: ast.Module) -> None:
        self.source, self.tree = source, tree
        self.lines = source.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parent: dict[ast.AST, Any] = {}
        self.field: dict[ast.AST, str] = {}
        """The attribute of its parent that holds each node."""
        for node in ast.walk(tree):
            for field, value in ast.iter_fields(node):
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST):
                        self.parent[child], self.field[child] = node, field

    def start(self, node: Any) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Any) -> int:
        return self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column: int) -> int:
        """A position in characters. The columns of `ast` count UTF-8 bytes."""
        text = self.lines[line - 1]
        return self._starts[line - 1] + (column if text.isascii() else len(text.encode()[:column].decode()))

    def text(self, node: ast.AST, level: int = 0) -> str:
        """A node's text, in brackets if its precedence is below `level`."""
        text = self.source[self.start(node) : self.end(node)]
        return f"({text})" if precedence(node) < level else text

    def around(self, node: ast.AST) -> Iterator[Any]:
        """The node, and then each node that contains it."""
        while node in self.parent:
            yield node
            node = self.parent[node]

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in self.around(node) if isinstance(each, ast.stmt))

    def block(self, node: ast.stmt) -> list[ast.stmt]:
        block: list[ast.stmt] = getattr(self.parent[node], self.field[node])
        return block

    def in_loop(self, node: ast.AST) -> bool:
        holders = (each for each in self.around(self.parent[node]) if isinstance(each, Loop | Function))
        return isinstance(next(holders, None), Loop)

    def indent(self, node: ast.stmt) -> str:
        line = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def is_elif(self, node: ast.AST) -> bool:
        return isinstance(node, ast.If) and self.source.startswith("elif", self.start(node))

    def stands_alone(self, node: ast.stmt) -> bool:
        """Whether it is a statement with its lines to itself, so that they can be moved."""
        before = self.source[self._starts[node.lineno - 1] : self.start(node)]
        after = self.source[self.end(node) : self._starts[node.end_lineno or 0]]
        return not before.strip() and not after.lstrip().startswith(";") and not self.is_elif(node)

    def rows(self, node: ast.stmt, indent: str) -> list[str]:
        """A statement's lines, with another indentation."""
        own = self.indent(node)
        lines = self.lines[node.lineno - 1 : node.end_lineno]
        return [indent + line.removeprefix(own) if line.strip() else line for line in lines]

    def replace(self, node: Any, text: str, kind: Edit.Kind, cost: float) -> Edit:
        """An Edit that replaces a node. A statement's `text` may have several lines, which are indented to match."""
        start, end = self.start(node), self.end(node)
        if isinstance(node, ast.stmt):
            text = text.replace("\n    ", "\n\t") if "\t" in self.indent(node) else text
            text = text.replace("\n", "\n" + self.indent(node))
        elif self.source[start - 1] + self.source[end : end + 1] != "()" and _precedence_of(
            text
        ) < self._precedence_needed(node):
            text = f"({text})"
        return Edit(start, end, text, node.lineno, kind, cost)

    def _precedence_needed(self, node: ast.AST) -> int:
        """The precedence that an expression needs to stand in the node's place without brackets."""
        parent, field = self.parent[node], self.field[node]
        if isinstance(parent, ast.Attribute | ast.Subscript | ast.Call):
            return ATOM if field in ("value", "func") else 0
        if isinstance(parent, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare | ast.IfExp):
            return precedence(parent) + (field == "right" or isinstance(parent, ast.Compare | ast.IfExp))
        return 0

    def replace_operator(self, left: ast.AST, right: ast.AST, text: str, kind: Edit.Kind, cost: float) -> Edit:
        start = self.end(left)
        gap = re.sub(r"#.*", lambda comment: " " * len(comment[0]), self.source[start : self.start(right)])
        found = re.search(r"[^\s()\\]+(?: +(?:in|not)\b)?", gap)
        assert found
        line = self.source.count("\n", 0, start + found.start()) + 1
        return Edit(start + found.start(), start + found.end(), text, line, kind, cost)

    def replace_rows(self, first: int, last: int, rows: list[str], line: int, kind: Edit.Kind, cost: float) -> Edit:
        """An Edit that replaces lines `first` to `last`. If `last` is before `first`, the rows are inserted."""
        text = "".join(row + "\n" for row in rows)
        return Edit(self._starts[first - 1], self._starts[last], text, line, kind, cost)

    def insert(self, block: list[ast.stmt], index: int, text: str, kind: Edit.Kind, cost: float) -> Iterator[Edit]:
        """The Edit that inserts a statement before `block[index]`, or at the block's end.

        It replaces a `pass` in that place.
        """
        neighbour = block[min(index, len(block) - 1)]
        if not self.stands_alone(neighbour):
            return
        indent = self.indent(neighbour)
        rows = [indent + row.replace("    ", "\t" if "\t" in indent else "    ") for row in text.split("\n")]
        if isinstance(neighbour, ast.Pass):
            yield self.replace_rows(neighbour.lineno, neighbour.lineno, rows, neighbour.lineno, kind, cost - 0.5)
        elif index < len(block):
            yield self.replace_rows(neighbour.lineno, neighbour.lineno - 1, rows, neighbour.lineno, kind, cost)
        else:
            last = neighbour.end_lineno or 0
            yield self.replace_rows(last + 1, last, rows, last, kind, cost)
