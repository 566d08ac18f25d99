"""A quick walk over a syntax tree. Most nodes are names, constants and operators, and it passes over those."""

import ast
from typing import Any

BRANCHES = frozenset(
    node_type
    for node_type in vars(ast).values()
    if isinstance(node_type, type)
    and issubclass(node_type, ast.AST)
    and node_type._fields
    and node_type not in (ast.Name, ast.Constant)
)
BLOCKS = ("body", "cases", "handlers", "orelse", "finalbody")
"""The fields of a statement that hold statements."""


def branches(node: ast.AST) -> list[ast.AST]:
    """Lists a node's children as `ast.iter_child_nodes` does, without the leaves."""
    found: list[ast.AST] = []
    for field in node._fields:
        held: Any = getattr(node, field, None)
        for child in held if type(held) is list else (held,):
            if type(child) in BRANCHES:
                found.append(child)
    return found


def all_branches(tree: ast.AST) -> list[ast.AST]:
    """Lists a tree's nodes as `ast.walk` does, without the leaves."""
    nodes = [tree]
    for node in nodes:
        nodes += branches(node)
    return nodes


def all_statements(tree: ast.Module) -> list[ast.AST]:
    """The statements at every depth, with the handlers and cases that hold some of them."""
    nodes: list[ast.AST] = list(tree.body)
    for node in nodes:
        if hasattr(node, "body") or hasattr(node, "cases"):
            for block in BLOCKS:
                nodes += getattr(node, block, ())
    return nodes
