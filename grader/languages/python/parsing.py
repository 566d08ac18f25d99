"""Parses source that may be broken, without printing the compiler's warnings, and reads names from its tree."""

import ast
import warnings
from collections.abc import Iterable

REFUSALS = (SyntaxError, ValueError, RecursionError, MemoryError)
"""What the compiler raises for a syntax error, a null byte, or code that is nested too deeply."""


def try_parse(source: str | bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except REFUSALS:
        return None


def parse(source: str | bytes) -> ast.Module:
    """The tree, or an empty module if the source cannot be parsed."""
    return try_parse(source) or ast.Module([], [])


def compiles(source: str, *, as_cell: bool = False) -> bool:
    """Whether the source compiles. A notebook's cell may await at its top level."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "source", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if as_cell else 0, dont_inherit=True)
    except REFUSALS:
        return False
    return True


def error_line(source: str) -> int:
    """The line of the syntax error that the compiler reports, or 0."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "source", "exec", dont_inherit=True)
    except REFUSALS as error:
        return getattr(error, "lineno", 0) or 0
    return 0


def spelling(node: ast.AST) -> str:
    """Returns the name of a variable or an attribute, or "" for any other node."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Returns the names that the nodes mention, at any depth."""
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}
