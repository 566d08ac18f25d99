"""Lines up the statements of a student's function with those of a correct one, in the student's names."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise, takewhile

from msgspec import Struct

from grader.explain.changes import TOKEN
from grader.model.edits import FunctionOutline
from grader.plugins.language import Language

VARIABLE = "$"
LOOPS = ("while", "for", "each")
LEAST_LIKENESS = 0.45


class OutlinedStatement(Struct, frozen=True, dict=True):
    """A simple statement, or the head of a compound one."""

    start: int
    end: int
    line: int
    depth: int
    kind: str
    text: str
    is_head: bool

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """Splits the statement into tokens.

        A branch reads the same wherever it stands in its chain, and a text whichever quotes it has.
        """
        return tuple(token.replace("'", '"') for token in TOKEN.findall(self.text))[self.keywords :]

    @property
    def keywords(self) -> int:
        """How many words stand before a branch's test."""
        return (self.kind == "if") * (1 + self.text.startswith("else"))

    @cached_property
    def words(self) -> frozenset[object]:
        return frozenset([*self.tokens, *pairwise(self.tokens)])


class OutlinedFunction(Struct, frozen=True, dict=True, eq=False):
    source: str
    """The whole file."""
    definition: FunctionOutline

    @cached_property
    def rows(self) -> list[OutlinedStatement]:
        statements = self.definition.statements
        depths = [*(statement.depth for statement in statements[1:]), 0]
        return [
            OutlinedStatement(
                statement.start,
                statement.end,
                statement.line,
                statement.depth,
                statement.kind,
                self.source[statement.start : statement.end],
                below > statement.depth,
            )
            for statement, below in zip(statements, depths, strict=False)
        ]

    @cached_property
    def text(self) -> str:
        """Returns the function's whole lines."""
        return "".join(_lines_of(self.source)[self.definition.first - 1 : self.definition.last])

    @cached_property
    def variables(self) -> list[str]:
        """Lists its parameters and variables, and the names that a statement works on though nothing sets them."""
        starts = (re.match(r"[a-z_]\w*(?= *[.\[=+-])", row.text) for row in self.rows if row.kind == "expression")
        used = (start[0] for start in starts if start)
        return list(dict.fromkeys([*self.definition.parameters, *self.definition.variables, *used]))

    @cached_property
    def shapes(self) -> list[OutlinedStatement]:
        """The rows with every variable made the same."""
        return self.renamed(dict.fromkeys(self.variables, VARIABLE))

    @cached_property
    def features(self) -> frozenset[object]:
        """Functions that work alike share many of these, whatever their names."""
        counts = Counter(word for row in self.shapes for word in (*row.words, (row.depth, row.kind), row.tokens))
        return frozenset((word, number) for word, count in counts.items() for number in range(count))

    @cached_property
    def has_braces(self) -> bool:
        return bool(re.search(r";\s*\}", self.source))

    def renamed(self, names: dict[str, str]) -> list[OutlinedStatement]:
        return [
            OutlinedStatement(row.start, row.end, row.line, row.depth, row.kind, renamed(row.text, names), row.is_head)
            for row in self.rows
        ]

    def block_end(self, index: int) -> int:
        """The index after the last row that stands under this one."""
        rows = self.rows
        return next((at for at in range(index + 1, len(rows)) if rows[at].depth <= rows[index].depth), len(rows))


class Alignment(Struct, frozen=True, eq=False):
    own: OutlinedFunction
    other: OutlinedFunction
    names: dict[str, str]
    """The student's name, or text, for each of the other's."""
    rows: list[OutlinedStatement]
    """The other's rows, in those names."""
    pairs: list[tuple[int, int]]
    """The indexes of the student's row and the other's that stand for each other."""


@lru_cache(maxsize=512)
def functions_of(language: Language, source: str) -> list[OutlinedFunction]:
    return [OutlinedFunction(source, definition) for definition in language.outline(source)]


@lru_cache(maxsize=1)
def _lines_of(source: str) -> list[str]:
    return [line + "\n" for line in source.split("\n")]


def likeness(one: frozenset[object], other: frozenset[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def renamed(text: str, names: dict[str, str]) -> str:
    def new(token: re.Match[str]) -> str:
        is_member = text[token.start() - 1 : token.start()] == "."
        return token[0] if is_member else names.get(token[0], token[0])

    return TOKEN.sub(new, text)


def align(own: OutlinedFunction, other: OutlinedFunction, *, in_own_texts: bool = True) -> Alignment:
    names = _names(own, other, _pairs(own.shapes, other.shapes)) | (_texts(own, other) if in_own_texts else {})
    rows = other.renamed(names)
    return Alignment(own, other, names, rows, _pairs(own.rows, rows))


def _pairs(own: Sequence[OutlinedStatement], other: Sequence[OutlinedStatement]) -> list[tuple[int, int]]:
    """The pairs, in order, that are most alike in total."""
    best = [[0.0] * (len(other) + 1) for _row in range(len(own) + 1)]
    for i in reversed(range(len(own))):
        for j in reversed(range(len(other))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + _gain(own[i], other[j]))
    pairs, i, j = [], 0, 0
    while i < len(own) and j < len(other):
        if best[i][j] == best[i + 1][j]:
            i += 1
        elif best[i][j] == best[i][j + 1]:
            j += 1
        else:
            pairs.append((i, j))
            i, j = i + 1, j + 1
    return pairs


def _gain(one: OutlinedStatement, other: OutlinedStatement) -> float:
    if one.is_head != other.is_head:
        return -1
    placing = 0.4 * (one.kind == other.kind) + 0.2 * (one.depth == other.depth)
    return likeness(one.words, other.words) + placing - LEAST_LIKENESS


def _names(own: OutlinedFunction, other: OutlinedFunction, pairs: Sequence[tuple[int, int]]) -> dict[str, str]:
    """Two variables get a vote each time that they stand in the same place."""
    votes = Counter({(name, name): 1 for name in other.variables if name in own.variables})
    votes.update(dict.fromkeys(zip(other.definition.parameters, own.definition.parameters, strict=False), 100))
    for i, j in pairs:
        mine, theirs = own.shapes[i].tokens, other.shapes[j].tokens
        blocks = [(0, 0, len(mine))] if mine == theirs else SequenceMatcher(None, mine, theirs).get_matching_blocks()
        for a, b, size in blocks:
            for at in range(size):
                if mine[a + at] == VARIABLE:
                    votes[other.rows[j].tokens[b + at], own.rows[i].tokens[a + at]] += 4 if mine == theirs else 2
    names: dict[str, str] = {}
    for (their, my), _count in votes.most_common():
        if their not in names and my not in names.values():
            names[their] = my
    unmatched = {name: f"{name}2" for name in other.variables if name not in names and name in own.variables}
    return names | unmatched | {other.definition.name: own.definition.name}


def _texts(own: OutlinedFunction, other: OutlinedFunction) -> dict[str, str]:
    """The student's text for each of the other's that differs only in whether a line break starts or ends it."""

    def bare_tokens(function: OutlinedFunction) -> dict[str, str]:
        return {token: bare for row in function.rows for token in TOKEN.findall(row.text) if (bare := _unbroken(token))}

    mine, theirs = bare_tokens(own), bare_tokens(other)
    by_words = {bare: token for token, bare in mine.items()}
    return {token: by_words[bare] for token, bare in theirs.items() if bare in by_words and token not in mine}


def _unbroken(token: str) -> str:
    return token[1:-1].removeprefix(r"\n").removesuffix(r"\n") if token[0] in "'\"" else ""


def inner_calls(text: str, name: str) -> list[list[str]]:
    """The tokens of each call of this function."""
    tokens, calls = TOKEN.findall(text), []
    for start in (at for at, pair in enumerate(pairwise(tokens)) if pair == (name, "(")):
        depths = accumulate((token == "(") - (token == ")") for token in tokens[start + 1 :])
        calls.append(tokens[start : start + 2 + sum(1 for _depth in takewhile(bool, depths))])
    return calls
