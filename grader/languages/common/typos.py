"""Edits for a file that cannot be parsed. They change single tokens, near the line where the parser gave up."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from itertools import accumulate, islice, pairwise

from msgspec.structs import replace

from grader import Edit
from grader.languages.common.dialect import Dialect

LITERAL = r"""("{3}|'{3})[\s\S]*?\1|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*[']"""
TOKEN = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|else +if\b|\w+|[<>=!]=|=[<>]|<>|&&|\|\||\+\+|--|\S"""
MISTYPED = {"=": "==", "==": "=", "=<": "<=", "=>": ">=", "<>": "!=", ";": ": ,", ":": ";", ",": "; .", ".": ","}
MISTYPED |= {wrong: " ".join(kind.replace(wrong, "")) for kind in ("([{", ")]}", "'\"") for wrong in kind}
PASTED = str.maketrans("“”‘’–−（）：；，\xa0\u3000", "\"\"''--():;,  ", "\u200b")  # noqa: RUF001
"""What a word processor, or a keyboard for another script, puts in place of plain signs."""
PARSED_CHARACTERS = 300_000
"""Of all the candidates that are checked here together."""
MOST_TOKENS, MOST_OFFERED = 60, 12
Typo = tuple[int, int, str, float]
"""A range of one line, its new text, and the cost."""


def typo_edits(source: str, dialect: Dialect, error_line: Callable[[str], int]) -> list[Edit]:
    """Those after which the error is gone, or is on a later line. `error_line` gives 0 for source that is sound."""
    if not (line := error_line(source)):
        return []
    excess = _excess(re.sub(f"{LITERAL}|{dialect.comment}", "", source))
    priced = (_priced(edit, source, excess) for edit in _Lines(source, dialect).edits(line))
    candidates = sorted(priced, key=lambda edit: edit.cost)
    found, seen = list[Edit](), {source}
    for edit in islice(candidates, min(600, max(8, PARSED_CHARACTERS // len(source)))):
        if (changed := edit.apply(source)) not in seen and len(found) < MOST_OFFERED:
            seen.add(changed)
            # A parser may report an unclosed quote or bracket before an earlier error.
            if not (after := error_line(changed)) or after > line or (after < edit.line - 1 and edit.cost <= 1):
                found.append(replace(edit, cost=edit.cost + 2 * bool(after)))
    return found


def _excess(code: str) -> list[int]:
    """Counts how many more brackets of each kind open than close."""
    return [code.count(opening) - code.count(closing) for opening, closing in zip("([{", ")]}", strict=True)]


def _priced(edit: Edit, source: str, excess: list[int]) -> Edit:
    """An edit is likelier if it evens out the file's brackets, and less likely if it does the opposite."""
    after = zip(excess, _excess(edit.text), _excess(source[edit.start : edit.end]), strict=True)
    gain = sum(abs(before) - abs(before + added - removed) for before, added, removed in after)
    return replace(edit, cost=edit.cost / 2 if gain > 0 else edit.cost + 2) if gain else edit


class _Lines:
    def __init__(self, source: str, dialect: Dialect) -> None:
        self._source, self._dialect, self._rows = source, dialect, source.split("\n")
        self._starts = [0, *accumulate(len(row) + 1 for row in self._rows)]
        self._token = re.compile(f"(?P<comment>{dialect.comment})|{TOKEN}")
        self._tokens = [[t for t in self._token.finditer(row) if not t["comment"]] for row in self._rows]
        self._written = [index for index, tokens in enumerate(self._tokens) if tokens]

    def _edit(self, index: int, typo: Typo, kind: Edit.Kind = "syntax") -> Edit:
        start, end, text, cost = typo
        return Edit(self._starts[index] + start, self._starts[index] + end, text, index + 1, kind, cost)

    def _indent(self, index: int) -> str:
        return self._rows[index][: self._tokens[index][0].start()]

    def edits(self, line: int) -> Iterator[Edit]:
        near = [index for index in self._written if index < line][::-1][:3]
        for distance, index in enumerate([*near, *[index for index in self._written if index >= line][:1]]):
            for start, end, text, cost in (*self._line_ends(index), *self._words(index), *self._gaps(index)):
                yield self._edit(index, (start, end, text, cost + 0.4 * distance))
        if self._dialect.braces:
            yield from self._braces()
        else:
            yield from (edit for index in near[:2] for edit in self._indents(index))

    def _line_ends(self, index: int) -> Iterator[Typo]:
        row, tokens, braces = self._rows[index], self._tokens[index], self._dialect.braces
        end, ending, last = tokens[-1].end(), ";" if braces else ":", tokens[-1]
        if (plain := row.translate(PASTED)) != row:
            yield 0, len(row), plain, 0.5
        opened: list[str] = []
        for token in (token[0] for token in tokens):
            if token in ("(", "[") or (token == "{" and not braces):
                opened.append({"(": ")", "[": "]", "{": "}"}[token])
            elif opened and token == opened[-1]:
                opened.pop()
        closers = "".join(reversed(opened))
        yield end, end, closers + ending, 0.6 + 0.3 * bool(closers)
        before = tokens[-2].end() if last[0] in ";:{" and len(tokens) > 1 else end
        yield before, before, closers, 0.7
        for quote in (token for token in tokens if token[0] in ("'", '"')):  # it is never closed
            place = quote.end() + len(row[quote.end() : end].rstrip(")]};:{ "))
            yield from ((at, at, quote[0], 0.7 + (at - place) / 10) for at in range(place, end + 1))
        if not braces and len(tokens) > 1 and tokens[0][0] == "print" and tokens[1][0] != "(":
            yield tokens[0].end(), end, f"({row[tokens[1].start() : end]})", 0.6
        if not braces and tokens[0][0] == "def" and "(" not in row:
            yield before, before, "()", 0.8
        if braces and last[0] == ")":
            yield end, end, " {", 1.6
        if braces and (head := re.match(r"(.*\b(?:if|while) +)([^(].*?)\s*[{:]?$", row[:end])):
            yield *head.span(2), f"({head[2]})", 0.8

    def _words(self, index: int) -> Iterator[Typo]:
        dialect, tokens = self._dialect, self._tokens[index][:MOST_TOKENS]
        for token in tokens:
            word = " ".join(token[0].split())
            if word in dialect.foreign:
                yield *token.span(), dialect.foreign[word], 0.5
            yield from ((*token.span(), other, 1 if word == "=" else 1.6) for other in MISTYPED.get(word, "").split())
            if word.isalpha() and word not in dialect.keywords:
                yield from (
                    (*token.span(), other, 0.9) for other in get_close_matches(word.lower(), dialect.keywords, 2)
                )
            if not word[0].isalnum() and (len(word) == 1 or word[0] not in "'\""):
                yield *token.span(), "", 1.4 if word in ")]}" else 2.2
            if word == "else" and not dialect.braces:
                yield *token.span(), dialect.else_if, 1.1
                yield token.end(), tokens[-1].start(), "", 1.2
        for word in {token[0] for token in tokens} & {"=", *dialect.foreign}:  # the same slip, twice in a line
            same = [token for token in tokens if token[0] == word]
            gaps = [self._rows[index][one.end() : other.start()] for one, other in pairwise(same)]
            yield same[0].start(), same[-1].end(), dialect.foreign.get(word, "==").join(["", *gaps, ""]), 1.3
        if not dialect.braces and re.match(r"\s*\w+\(.*\):", self._rows[index]):
            yield tokens[0].start(), tokens[0].start(), "def ", 1.2

    def _gaps(self, index: int) -> Iterator[Typo]:
        for before, after in pairwise(self._tokens[index][:MOST_TOKENS]):
            for sign, cost in {",": 1.8, " +": 1.9, ")": 2, "]": 2, ";": 2.1, " *": 2.4, " }": 2.5}.items():
                if sign != ";" or self._dialect.braces:
                    yield before.end(), before.end(), sign, cost
            yield from ((after.start(), after.start(), sign, 2.3) for sign in "([\"'")

    def _indents(self, index: int) -> Iterator[Edit]:
        """Gives a line, or the lines that go with it, an indentation that an earlier line makes possible."""
        position, own = self._written.index(index), self._indent(index)
        earlier = [self._indent(other) for other in self._written[:position]][::-1] or [""]
        step = next((indent for indent in reversed(earlier) if indent), "    ")
        block = [index]
        for other in self._written[position + 1 : position + 4]:
            if not self._indent(other).startswith(own):
                break
            block.append(other)
        for indent in dict.fromkeys([earlier[0] + step, *earlier]):
            distance = abs(len(indent.expandtabs(4)) - len(own.expandtabs(4))) / 10
            for count, last in enumerate(block):
                rows = [indent + row.removeprefix(own) if row.strip() else row for row in self._rows[index : last + 1]]
                end = self._starts[last] + len(self._rows[last]) - self._starts[index]
                edit = self._edit(index, (0, end, "\n".join(rows), 0.8 + distance + count / 3), "indent")
                yield replace(edit, other_lines=tuple(other + 1 for other in block[1 : count + 1]))

    def _braces(self) -> Iterator[Edit]:
        """The indentation shows where a brace is missing, or is one too many."""
        opened: list[str] = []
        for previous, index in pairwise(self._written):
            last, indent, first = self._tokens[previous][-1], self._indent(index), self._tokens[index][0][0]
            for token in self._tokens[previous]:
                if token[0] == "{":
                    opened.append(self._indent(previous))
                elif token[0] == "}" and opened:
                    opened.pop()
            end = len(self._rows[previous])
            if opened and len(indent) - (first != "}") < len(opened[-1]):
                yield self._edit(previous, (end, end, f"\n{opened[-1]}}}", 0.8 + previous / 1000))
            if len(indent) > len(self._indent(previous)) and last[0] not in "{;,":
                yield self._edit(previous, (last.start() if last[0] == ":" else last.end(), last.end(), " {", 1))
            if first == "}" and (not opened or len(indent) > len(opened[-1])):
                yield self._edit(index, (len(indent), len(indent) + 1, "", 1.1 + index / 1000))
        for index in self._written[-1:]:
            yield self._edit(index, (len(self._rows[index]), len(self._rows[index]), "\n}", 1.5))
