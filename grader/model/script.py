"""The code of a case. It is written in Python's syntax whatever language runs it, and is only read here."""

import ast
import warnings
from collections.abc import Iterable


def parse_step(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def free_names(script: Iterable[str]) -> list[str]:
    """The names that a script reads and never binds, in the order in which they are written."""
    read: list[ast.Name] = []
    bound: set[str] = set()
    for step in script:
        nodes = list(ast.walk(parse_step(step)))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        read += sorted(names, key=lambda node: (node.lineno, node.col_offset))
        bound.update(filter(None, map(_bound_by, nodes)))
    return list(dict.fromkeys(node.id for node in read if node.id not in bound))


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.alias(module, alias):
            return alias or module.partition(".")[0]
        case ast.ExceptHandler():
            return node.name
    return None
