"""Cuts a Python file down to what students may have: its public tests, or a reference's doctests."""

import ast
import re
from collections.abc import Collection, Iterator

from grader.languages.python.parsing import parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
IMPLICIT = re.compile(r"(?i)test|pytest|setup|teardown|__")


def without_tests(source: str, names: Collection[tuple[str, ...]]) -> str:
    """The source without these tests and what only they used.

    Each is named by its class and function. Line numbers are kept.
    """
    tree, lines = parse(source), re.split(r"\r\n?|\n", source)
    cut = [node for name in names for node in _definitions(tree, name)]
    removed = ""
    while cut:
        for node in cut:
            removed += _blank(lines, node)
        for owner in [node for node in ast.walk(tree) if isinstance(node, ast.Module | ast.ClassDef)]:
            owner.body = [node for node in owner.body if node not in cut]
        classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
        members = [*tree.body, *(node for owner in classes for node in owner.body)]
        cut = [node for node in members if _is_left_over(node, tree, members, lines, removed, names)]
    for holder in ast.walk(tree):
        if isinstance(holder, ast.ClassDef) and not holder.body:  # another class inherits from it
            lines[(holder.end_lineno or 1) - 1] = " " * (holder.col_offset + 4) + "pass"
    return "\n".join(lines).rstrip() + "\n"


def _definitions(tree: ast.Module, name: tuple[str, ...]) -> list[ast.stmt]:
    """The definitions of a test. An inherited test is written in another class than the one it is listed under."""
    anywhere = [node for node in ast.walk(tree) if isinstance(node, Definition) and node.name == name[-1]]
    found: list[ast.Module | Definition] = [tree]
    for part in name:
        found = [node for owner in found for node in owner.body if isinstance(node, Definition) and node.name == part]
    return [node for node in found if not isinstance(node, ast.Module)] or list(anywhere)


def _span(node: ast.stmt) -> range:
    first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
    return range(first - 1, node.end_lineno or first)


def _blank(lines: list[str], node: ast.stmt) -> str:
    """Empties a node's lines, with the comments just above it and at the end of its body. Returns the removed text."""
    start, end = _span(node).start, _span(node).stop
    while start and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    while end < len(lines) and re.match(rf"\s{{{node.col_offset + 1},}}#|\s*$", lines[end]):
        end += 1
    text = "\n".join(lines[start:end]) + "\n"
    lines[start:end] = [""] * (end - start)
    return text


def _is_left_over(
    node: ast.stmt,
    tree: ast.Module,
    members: list[ast.stmt],
    lines: list[str],
    removed: str,
    tests: Collection[tuple[str, ...]],
) -> bool:
    """Whether the node is a class with no test left, or a value, helper or fixture that only the removed text used."""
    names = _bound(node)
    if isinstance(node, ast.ClassDef) and any(node.name in test[:-1] for test in tests):
        if any(isinstance(member, Definition) and member.name.lower().startswith("test") for member in node.body):
            return False
        own = {statement.name for statement in tree.body if isinstance(statement, ast.ClassDef)}
        if any(getattr(base, "id", "") in own for base in node.bases):  # it may inherit visible tests
            return False
    elif not _mentions(removed, names) or _is_found_by_the_runner(node):
        return False
    users = (member for member in members if _bound(member) == names)
    own_lines = {number for user in users for number in _span(user)}
    return not _mentions("\n".join(line for number, line in enumerate(lines) if number not in own_lines), names)


def _is_found_by_the_runner(node: ast.stmt) -> bool:
    """Whether pytest or unittest uses the node by itself, although nothing names it."""
    if not isinstance(node, Definition):
        return "pytestmark" in _bound(node)
    return bool(IMPLICIT.match(node.name)) or any(
        "autouse" in ast.unparse(decorator) for decorator in node.decorator_list
    )


def _bound(node: ast.stmt) -> set[str]:
    """The names that it defines, or adds to as in `CASES += [...]` and `CASES.append(...)`."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Assign(targets):
            return {part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)}
        case ast.AnnAssign(ast.Name(name)) | ast.AugAssign(ast.Name(name)):
            return {name}
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "add" | "update"))):
            return {name}
    return set()


def _mentions(text: str, names: Collection[str]) -> bool:
    return any(re.search(rf"\b{name}\b", text) for name in names)


def only_examples(source: str) -> str:
    """A file with the same functions and classes, of which only the docstrings with examples are left."""
    return "\n\n".join(_skeleton(parse(source), "")) + "\n"


def _skeleton(node: ast.Module | Definition, indent: str) -> Iterator[str]:
    docstring = ast.get_docstring(node) or ""
    if ">>>" in docstring:
        escaped = docstring.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        yield "\n".join((indent + line).rstrip() for line in f'"""\n{escaped}\n"""'.split("\n"))
    if not isinstance(node, Function):
        for inner in node.body:
            if isinstance(inner, Definition) and (parts := list(_skeleton(inner, indent + "    "))):
                header = f"class {inner.name}:" if isinstance(inner, ast.ClassDef) else f"def {inner.name}():"
                yield f"{indent}{header}\n" + "\n\n".join(parts)
