"""Finds what the code is ready for: a RecursionError, or the end of its input."""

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


def is_pause(tree: ast.Module, line: int) -> bool:
    """Whether the statement on this line reads a line and never uses it."""
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Name("input")) as call):
                pass
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("input")) as call) if name not in read and (
                name == "_" or call.args
            ):
                pass
            case _:
                continue
        if call.lineno <= line <= (call.end_lineno or 0):
            return True
    return False


def may_catch_end_of_input(tree: ast.Module) -> bool:
    """Whether the code may count on the EOFError, as a loop that reads to the end does."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler) and not node.type:
            return True
        if isinstance(node, ast.Name) and node.id in ("EOFError", "Exception", "BaseException"):
            return True
    return False
