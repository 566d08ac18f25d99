"""Finds the code that is ready for a RecursionError."""

import ast

CATCH_IT = {"RecursionError", "RuntimeError", "Exception", "BaseException"}


def guarded_lines(tree: ast.Module) -> set[int]:
    """The lines under a `try` that would catch one, or under a `with` such as `suppress(RecursionError)`."""
    lines: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.With):
            catches = any(_names_it(item) for item in node.items)
        elif isinstance(node, ast.Try):
            catches = any(not handler.type or _names_it(handler.type) for handler in node.handlers)
        else:
            continue
        if catches:
            lines.update(range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1))
    return lines


def _names_it(part: ast.AST) -> bool:
    return any(isinstance(node, ast.Name) and node.id in CATCH_IT for node in ast.walk(part))
