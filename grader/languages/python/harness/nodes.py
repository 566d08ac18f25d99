"""A quick walk over a syntax tree. Most nodes are names, constants and operators, and it passes over those."""

import ast
from typing import Any

BRANCHES = frozenset(
    each
    for each in vars(ast).values()
    if isinstance(each, type) and issubclass(each, ast.AST) and each._fields and each not in (ast.Name, ast.Constant)
)


def branches(node: ast.AST) -> list[ast.AST]:
    """Like `ast.iter_child_nodes`, less the leaves."""
    found: list[ast.AST] = []
    for field in node._fields:
        held: Any = getattr(node, field, None)
        for child in held if type(held) is list else (held,):
            if type(child) in BRANCHES:
                found.append(child)
    return found


def all_branches(tree: ast.AST) -> list[ast.AST]:
    """Like `ast.walk`, less the leaves."""
    nodes = [tree]
    for node in nodes:
        nodes += branches(node)
    return nodes
