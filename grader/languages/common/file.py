"""A parsed file, which turns changes to its nodes into Edits."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

from grader import Edit
from grader.languages.common.dialect import Dialect
from grader.languages.common.tree import OPERATIONS, STATEMENTS, Node

Splice = tuple[int, int, str]
"""A range of the source, and its new text."""
TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w.]+|->|<>|\+\+|--|[<>=!:]=|([<>&|*/])\1|\S""")
OR, AND, COMPARISON, SUM, PRODUCT, PREFIX, ATOM = 3, 4, 6, 11, 12, 13, 15
LEVELS = {
    0: ", = := for", 1: "lambda", 2: "if ? & | ^ << >>", OR: "or ||", AND: "and &&", 5: "not",
    COMPARISON: "< <= > >= == != in is instanceof", SUM: "+ -", PRODUCT: "* / // % @", PREFIX: "! ~", 14: "**",
}  # fmt: skip
"""How tightly operators bind. Languages disagree on those for bits, so these always get brackets."""
LEVEL_OF = {symbol: level for level, symbols in LEVELS.items() for symbol in symbols.split()}


@lru_cache(maxsize=4096)
def precedence(code: str) -> int:
    """That of an expression's loosest operator."""
    level, depth, before = ATOM, 0, ","
    for token in (match[0] for match in TOKEN.finditer(code)):
        if not depth and token in LEVEL_OF:
            level = min(level, PREFIX if before in LEVEL_OF and token in "+-*&" else LEVEL_OF[token])
        elif not depth and before == ")" and token[0].isalnum():  # a cast
            level = min(level, PREFIX)
        depth += (token in "([{") - (token in ")]}")
        before = token
    return level


def bracketed(code: str, level: int) -> str:
    return f"({code})" if level and precedence(code) < level else code


class File:
    def __init__(self, source: str, root: Node, dialect: Dialect) -> None:
        self.source, self.root, self.dialect = source, root, dialect
        self._starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]

    @cached_property
    def nodes(self) -> list[Node]:
        return list(self.root.walk())

    @cached_property
    def definitions(self) -> dict[str, Node]:
        return {node.name: node for node in self.nodes if node.kind in ("function", "class")}

    @cached_property
    def calls(self) -> dict[str, set[str]]:
        """The names that each function calls."""
        return {
            name: {call.name for call in node.walk(without=("function",)) if call.kind == "call"}
            for name, node in self.definitions.items()
            if node.kind == "function"
        }

    def text(self, node: Node, level: int = 0) -> str:
        """A node's text, in brackets if its precedence is below `level`."""
        return bracketed(self.source[node.start : node.end], level)

    def line(self, node: Node, *, last: bool = False) -> int:
        return self.line_at(node.end - 1 if last else node.start)

    def line_at(self, place: int) -> int:
        return bisect_right(self._starts, place)

    def rows(self, node: Node) -> tuple[int, int]:
        """Where the node's first line starts, and where the line after its last one does."""
        return self._starts[self.line(node) - 1], self._starts[self.line(node, last=True)]

    def indent(self, node: Node) -> str:
        before = self.source[self.rows(node)[0] : node.start]
        return before[: len(before) - len(before.lstrip())]

    def stands_alone(self, node: Node) -> bool:
        """Whether a statement has its lines to itself."""
        start, end = self.rows(node)
        beside = self.source[start : node.start] + re.sub(self.dialect.comment, "", self.source[node.end : end])
        return not beside.strip()

    def code(self, statement: Node) -> str:
        """A statement's text without its indentation, ready to be put elsewhere."""
        return self.text(statement).replace("\n" + self.indent(statement), "\n")

    def operators(self, node: Node) -> list[Splice]:
        """The operators between a node's children, each with its range."""
        found = []
        for left, right in pairwise(node.children):
            gap = re.sub(
                self.dialect.comment, lambda comment: " " * len(comment[0]), self.source[left.end : right.start]
            )
            if symbol := re.search(r"[^\s()\\]+(?: +(?:in|not)\b)?", gap):
                found.append((left.end + symbol.start(), left.end + symbol.end(), " ".join(symbol[0].split())))
        return found

    def replacement(self, node: Node, code: str) -> list[Splice]:
        """The new code gets the brackets or the indentation that its place needs."""
        if node.kind in STATEMENTS:
            return [(node.start, node.end, self._indented(code, node))]
        if self.source[node.start - 1] + self.source[node.end : node.end + 1] != "()":
            code = bracketed(code, self._level_needed(node))
        return [(node.start, node.end, code)]

    def _indented(self, code: str, like: Node) -> str:
        indent = self.indent(like)
        return (code.replace("\n    ", "\n\t") if "\t" in indent else code).replace("\n", "\n" + indent)

    def _level_needed(self, node: Node) -> int:
        parent = node.parent
        if node.role in ("owner", "function"):
            return ATOM
        if parent.kind == "cast" or (parent.kind == "unary" and parent.name != "not"):
            return PREFIX
        if parent.kind in OPERATIONS:
            level = LEVEL_OF.get(parent.name.split()[-1], ATOM)
            return SUM if level < OR else level + (parent.kind == "compare" or (level > AND and node.position > 0))
        return OR if parent.kind == "choice" else 0

    def removal(self, statement: Node) -> list[Splice]:
        block, is_alone = statement.parent, self.stands_alone(statement)
        if not self.dialect.braces and (len(block.children) == 1 or not is_alone):
            return [(statement.start, statement.end, "pass")]
        if self.dialect.braces and not block.name:
            return [(statement.start, statement.end, "{ }")]
        return [(*self.rows(statement), "") if is_alone else (statement.start, statement.end, "")]

    def insertion(self, neighbour: Node, code: str, *, after: bool) -> list[Splice]:
        """Puts a statement beside another, or in place of a `pass`. Empty if the layout leaves no room for it."""
        is_alone, indent, code = self.stands_alone(neighbour), self.indent(neighbour), self._indented(code, neighbour)
        if neighbour.name == "else if" or not (is_alone or self.dialect.braces):
            return []
        if neighbour.kind == "pass":
            return [(neighbour.start, neighbour.end, code)]
        if self.dialect.braces and not neighbour.parent.name:
            opening, closing = ("{ ", f" {code} }}") if after else (f"{{ {code} ", " }")
            return [(neighbour.start, neighbour.start, opening), (neighbour.end, neighbour.end, closing)]
        if is_alone:
            place = self.rows(neighbour)[after]
            return [(place, place, f"{indent}{code}\n")]
        place = neighbour.end if after else neighbour.start
        return [(place, place, f" {code}" if after else f"{code} ")]

    def edit(self, splices: Iterable[Splice], kind: Edit.Kind, cost: float, *, line: int = 0, why: str = "") -> Edit:
        """One Edit that makes all the splices. Without a `line`, the line of each is at fault."""
        ordered = sorted(splices, key=lambda splice: splice[:2])
        text = ordered[0][2] + "".join(
            self.source[one[1] : start] + new for one, (start, _end, new) in pairwise(ordered)
        )
        first, *others = [line] if line else dict.fromkeys(self.line_at(splice[0]) for splice in ordered)
        return Edit(ordered[0][0], ordered[-1][1], text, first, kind, cost, other_lines=tuple(others), why=why)

    def insert(self, block: Node, index: int, code: str, kind: Edit.Kind, cost: float) -> list[Edit]:
        """The Edit, if there is one, that puts a statement before a block's child, or after the last."""
        if not block.children:
            place = block.start + 1
            return [self.edit([(place, place, f" {code}")], kind, cost)] if block.name == "{" else []
        after, neighbour = index >= len(block.children), block.children[min(index, len(block.children) - 1)]
        splices, cost = self.insertion(neighbour, code, after=after), cost - 0.5 * (neighbour.kind == "pass")
        return [self.edit(splices, kind, cost, line=self.line(neighbour, last=after))] if splices else []

    def renaming(self, nodes: Sequence[Node], code: str, kind: Edit.Kind, cost: float, why: str = "") -> Edit:
        return self.edit([(node.start, node.end, code) for node in nodes], kind, cost, why=why)
