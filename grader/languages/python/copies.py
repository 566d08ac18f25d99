"""Takes a student's copies of the given code out of a file. A course's starting file often holds that code."""

import ast
import re
from collections.abc import Iterable

from grader.languages.python.parsing import parse


def without_copies(source: str, given: Iterable[str]) -> str:
    """Leaves out each class that a given one replaces, and each given function that the student did not change."""
    originals = {_identity(node) for text in given for node in parse(text).body}
    lines = re.split(r"\r\n?|\n", source)
    for node in parse(source).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and _identity(node) in originals:
            first = min(part.lineno for part in (node, *node.decorator_list))
            for number in range(first, (node.end_lineno or first) + 1):
                lines[number - 1] = ""
    return "\n".join(lines)


def _identity(node: ast.stmt) -> tuple[str, ...]:
    if isinstance(node, ast.ClassDef):
        return ("class", node.name)
    if isinstance(node, ast.FunctionDef):
        body = node.body if ast.get_docstring(node) is None else node.body[1:]
        return ("def", node.name, *map(ast.dump, (*node.decorator_list, node.args, *body)))
    return ()
