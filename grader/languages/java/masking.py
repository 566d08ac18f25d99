"""Hides what the parser cannot read, such as the syntax of a newer Java, so that the rest of a file is still traced.

The masked copy is only parsed, never compiled. Every byte keeps its position, so edits made from its tree fit the real
file.
"""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

ROUNDS = 20
IMPORT = re.compile(rb"import\b[^;{}]*;")
LITERALS_AND_COMMENTS = rb'//.*|/\*[\s\S]*?\*/|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\''
DELEGATIONS = ("$uper", "$his")
"""What `super` and `this` are masked as when a constructor calls them after other statements."""


def readable(source: bytes, parse: Callable[[bytes], Node]) -> Node:
    """The tree of the file after masking as little as removes its parse errors, as far as that is possible."""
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
    """The innermost nodes that have an error, in source order."""
    found, pending = [], [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        if not inner:
            found.append(node)
        pending += reversed(inner)
    return found


def _masks(source: bytes, error: Node) -> Iterator[bytes]:
    """Masked copies that might remove the error, starting with the one that hides least."""
    code = re.sub(LITERALS_AND_COMMENTS, lambda match: b" " * len(match[0]), source)
    late = [match.start(1) for match in re.finditer(rb"[;}]\s*(super|this)\s*\(", code)]
    yield bytes(ord("$") if place in late else byte for place, byte in enumerate(source)) if late else source
    yield _blanked(source, error.start_byte, error.end_byte)
    statement_start = code.rfind(b";", 0, error.start_byte) + 1
    if line := IMPORT.search(code, statement_start, error.end_byte + 200):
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
