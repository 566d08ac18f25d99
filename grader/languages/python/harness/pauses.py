"""Recognises a call of `input` that only waits for a key, as `input("Press Enter to exit")` does."""

import ast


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
