"""Hides from the parser what it cannot read, such as the syntax of a newer Java, so that the rest is still traced.

The masked copy is only parsed. Every byte keeps its place, so edits made from its tree fit the real file.
"""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

ROUNDS = 20
LITERALS_AND_COMMENTS = rb'//.*|/\*[\s\S]*?\*/|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\''
DELEGATIONS = ("$uper", "$his")
"""What stands for `super` and `this` in a constructor's call that comes after other statements."""


def readable(source: bytes, parse: Callable[[bytes], Node]) -> Node:
    """The tree of the least masked copy that has no error, if one is found."""
    root = parse(source)
    for _round in range(ROUNDS):
        errors = _errors(root)
        for masked in _masks(source, errors[0]) if errors else ():
            tree = parse(masked)
            if masked != source and (not (left := _errors(tree)) or left[0].start_byte >= errors[0].end_byte):
                source, root = masked, tree
                break
        else:
            break
    return root


def _errors(root: Node) -> list[Node]:
    """The innermost, in order."""
    found, pending = [], [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        found += [] if inner else [node]
        pending += reversed(inner)
    return found


def _masks(source: bytes, error: Node) -> Iterator[bytes]:
    """The smallest first."""
    code = re.sub(LITERALS_AND_COMMENTS, lambda match: b" " * len(match[0]), source)
    late = [match.start(1) for match in re.finditer(rb"[;}]\s*(super|this)\s*\(", code)]
    yield bytes(ord("$") if place in late else byte for place, byte in enumerate(source)) if late else source
    yield _blanked(source, error.start_byte, error.end_byte)
    if line := re.compile(rb"import\b[^;{}]*;").search(
        code, code.rfind(b";", 0, error.start_byte) + 1, error.end_byte + 200
    ):
        yield _blanked(source, *line.span())
    opened = []
    for brace in re.finditer(rb"[{}]", code):
        if brace[0] == b"{":
            opened.append(brace.end())
        elif opened and (start := opened.pop()) <= error.start_byte <= brace.start():
            yield _blanked(source, start, brace.start())
            return


def _blanked(source: bytes, start: int, end: int) -> bytes:
    return source[:start] + re.sub(rb"[^\n]", b" ", source[start:end]) + source[end:]
