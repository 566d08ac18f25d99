"""Turns an alignment into edits, each of which makes the student's function more like the correct one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.explain.alignment import Alignment, OutlinedFunction, OutlinedStatement, likeness, renamed
from grader.explain.changes import TOKEN, hunks, is_balanced
from grader.model.edits import Edit

BOUNDS = ({"<", "<="}, {">", ">="}, {"+", "1"}, {"-", "1"})


def differences(alignment: Alignment) -> Iterator[Edit]:
    """Whole statements that are replaced, indented, dropped or added."""
    own, rows = alignment.own, alignment.rows
    ends = [(-1, -1), *alignment.pairs, (len(own.rows), len(rows))]
    for around in pairwise(ends):
        (i, j), (next_i, next_j) = around
        if i >= 0:
            yield from _replaced(own, own.rows[i], rows[j])
        while (i := i + 1) < next_i:
            is_whole = own.block_end(i) <= next_i
            if is_whole or not own.has_braces:
                yield dropped(own, i) if is_whole else _unwrapped(own, i)
            if not is_whole and not own.has_braces and own.block_end(i) == i + 2:
                yield _taken_out(own, i, rows[next_j])
            i = own.block_end(i) - 1 if is_whole else i
        first = j + 1
        while first < next_j:
            last = min(alignment.other.block_end(first), next_j)
            yield from _added(alignment, first, last, around)
            first = last


def partial_differences(alignment: Alignment) -> Iterator[Edit]:
    """Each difference alone, of a statement that has several."""
    for i, j in alignment.pairs:
        row = alignment.own.rows[i]
        splices = _splices(row, alignment.rows[j])
        for start, end, text in splices if len(splices) > 1 else ():
            if is_balanced(row.text[start:end]) and is_balanced(text):
                yield _spliced(row, [(start, end, text)], 3.5)


def _splices(row: OutlinedStatement, other: OutlinedStatement) -> list[tuple[int, int, str]]:
    """The stretches of a row's text that differ, each with the other's text."""
    if row.tokens == other.tokens:
        return []
    old, new = (
        list(TOKEN.finditer(statement.text))[statement.keywords * (row.kind == other.kind) :]
        for statement in (row, other)
    )
    found = []
    for _tag, a, b, c, d in hunks(*([token[0].replace("'", '"') for token in tokens] for tokens in (old, new))):
        # Each stretch takes in the spaces around it.
        start, end = old[a - 1].end() if a else old[0].start(), old[b].start() if b < len(old) else len(row.text)
        first, last = new[c - 1].end() if c else new[0].start(), new[d].start() if d < len(new) else len(other.text)
        found.append((start, end, other.text[first:last]))
    return found


def _spliced(row: OutlinedStatement, splices: Sequence[tuple[int, int, str]], cost: float) -> Edit:
    text = row.text
    for start, end, new in reversed(splices):
        text = text[:start] + new + text[end:]
    line = row.line + row.text.count("\n", 0, splices[0][1] if len(splices) == 1 else splices[0][0])
    return Edit(row.start, row.end, text, line, _kind(row, TOKEN.findall(text)), cost)


def dropped(function: OutlinedFunction, index: int) -> Edit:
    """Takes a row away, with all that stands under it."""
    source, rows = function.source, function.rows[index : function.block_end(index)]
    start, end = rows[0].start, _closed(function, rows[0].start, rows[-1].end)
    if _stands_first(source, start) and not source[end : _line_end(source, end)].strip().partition("#")[0]:
        start, end = _line_start(source, start), _line_end(source, end) + 1
    return Edit(start, end, "", rows[0].line, "drop", 1.5 + len(rows), other_lines=tuple(row.line for row in rows[1:]))


def _replaced(own: OutlinedFunction, row: OutlinedStatement, other: OutlinedStatement) -> Iterator[Edit]:
    declares_others = row.kind == "declaration" and row.tokens.count("=") != other.tokens.count("=")
    if (splices := _splices(row, other)) and not declares_others:
        yield _spliced(row, splices, 1.5 + 2 * (1 - likeness(row.words, other.words)))
    if row.depth != other.depth and not (own.has_braces or row.is_head) and _stands_first(own.source, row.start):
        margin = _margin(own, other.depth, row)
        yield Edit(_line_start(own.source, row.start), row.start, margin, row.line, "indent", 2)


def _kind(row: OutlinedStatement, new: list[str]) -> Edit.Kind:
    old = TOKEN.findall(row.text)
    changed = {token for _tag, a, b, c, d in hunks(old, new) for token in (*old[a:b], *new[c:d])}
    if sorted(old) == sorted(new):
        return "order"
    if "return" in new and "return" not in old:
        return "return"
    if changed in BOUNDS:
        return "bound"
    patterns: dict[Edit.Kind, str] = {"operator": r"[<>=!+\-*/%&|]+|and|or|not", "constant": r"""[\d'"].*"""}
    for kind, pattern in patterns.items():
        if all(re.fullmatch(pattern, token) for token in changed):
            return kind
    if len(old) == len(new) and len(changed) == 2 and all(map(str.isidentifier, changed)):
        return "name"
    return "condition" if row.kind in ("if", "while") else "expression"


def _unwrapped(own: OutlinedFunction, index: int) -> Edit:
    """Takes a head away, and keeps what stands under it."""
    source, head, first = own.source, own.rows[index], own.rows[index + 1]
    end, inner = own.rows[own.block_end(index) - 1].end, _indentation(source, first.start)
    body = source[first.start : end].replace("\n" + inner, "\n" + _indentation(source, head.start))
    return Edit(head.start, end, body, head.line, "drop", 3)


def _taken_out(own: OutlinedFunction, index: int, other: OutlinedStatement) -> Edit:
    """Puts the other's row, at its own depth, in place of a head and the one row under it."""
    head, row = own.rows[index : index + 2]
    kind: Edit.Kind = "indent" if row.tokens == other.tokens else "expression"
    text = _margin(own, other.depth, row) + (row.text if kind == "indent" else other.text)
    return Edit(_line_start(own.source, head.start), row.end, text, row.line, kind, 2.5 if kind == "indent" else 4.5)


def _added(alignment: Alignment, first: int, last: int, around: Sequence[tuple[int, int]]) -> Iterator[Edit]:
    """Adds some rows of the other function. They go after the pair before them, or before the pair after them."""
    own, other, rows = alignment.own, alignment.other, alignment.rows[first:last]
    (i, j), (next_i, next_j) = around
    source, head, cost = own.source, rows[0], 1.5 + len(rows)
    follows_a_branch = any(row.kind == "if" for row in own.rows[: max(i, 0)])
    returns = rows[-1].kind == "return"
    kind: Edit.Kind = "guard" if head.kind == "if" and returns else "return" if returns else "insert"

    def text(margin: str) -> str:
        if own.has_braces:
            code = renamed(other.source[head.start : _closed(other, head.start, rows[-1].end)], alignment.names)
            return margin + code.replace("\n" + _indentation(other.source, head.start), "\n" + margin)
        code = "\n".join(margin + _unit(own) * (row.depth - head.depth) + row.text for row in rows)
        return code if follows_a_branch else code.replace("elif", "if", head.text.startswith("elif"))

    if other.block_end(first) > last:  # it is a head over rows that the student has
        under = [mine for mine, theirs in alignment.pairs if next_j <= theirs < other.block_end(first)]
        start, end = own.rows[under[0]].start, own.rows[own.block_end(under[-1]) - 1].end
        margin, body = _indentation(source, start), source[start:end].replace("\n", "\n" + _unit(own))
        if len(rows) == 1 and (not own.has_braces or len(under) == 1):
            wrapped = f"{rows[0].text}\n{margin}{_unit(own)}{body}"
            yield Edit(start, end, wrapped, own.rows[under[0]].line, "condition", cost + 0.5)
        return
    places: dict[tuple[int, str], int] = {}
    if next_i < len(own.rows) and _stands_first(source, (after := own.rows[next_i]).start):
        depth = after.depth + head.depth - alignment.rows[next_j].depth
        if depth == after.depth or (depth >= 0 and not own.has_braces):
            places[_line_start(source, after.start), _margin(own, depth, after)] = after.line
    if not places or next_i - i > 1:
        before = own.rows[max(i, 0)]
        depth = max(before.depth + head.depth - alignment.rows[j].depth, 0)
        if i < 0:
            places[_line_start(source, before.start), _margin(own, 0, before)] = before.line
        else:
            holder = next((at for at in range(i, -1, -1) if own.rows[at].depth <= depth), i)
            final = before if depth > before.depth else own.rows[own.block_end(holder) - 1]
            end = _line_end(
                source, _closed(own, own.rows[holder].start, final.end) if depth <= before.depth else final.end
            )
            places[end + 1, _margin(own, depth, before)] = final.line
    for (at, margin), line in places.items():
        yield Edit(at, at, text(margin) + "\n", line, kind, cost)


def _closed(function: OutlinedFunction, start: int, end: int) -> int:
    """The end of some code, moved past the braces that close what it opens."""
    code = TOKEN.findall(function.source, start, end) if function.has_braces else []
    for _open in range(code.count("{") - code.count("}")):
        end = function.source.find("}", end) + 1 or end
    return end


def _margin(function: OutlinedFunction, depth: int, near: OutlinedStatement) -> str:
    """The indentation of the nearest row at this depth."""
    rows = sorted(
        function.rows, key=lambda row: (abs(row.depth - depth), row.start > near.start, abs(row.line - near.line))
    )
    return _indentation(function.source, rows[0].start) + _unit(function) * (depth - rows[0].depth)


def _unit(function: OutlinedFunction) -> str:
    return "\t" if "\n\t" in function.source else "    "


def _indentation(source: str, at: int) -> str:
    line = source[_line_start(source, at) : at]
    return line[: len(line) - len(line.lstrip())]


def _stands_first(source: str, at: int) -> bool:
    return not source[_line_start(source, at) : at].strip()


def _line_start(source: str, at: int) -> int:
    return source.rfind("\n", 0, at) + 1


def _line_end(source: str, at: int) -> int:
    return source.index("\n", at)
