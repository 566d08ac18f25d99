"""Writes the Python file that a student starts from: the reference's signatures, and the given code to read."""

import ast
import builtins
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from grader import Call
from grader.languages.python.parsing import names_in, parse

NOT_WRITTEN = "raise NotImplementedError"
KEPT_DECORATORS = ("property", "setter", "staticmethod", "classmethod", "dataclass")
"""Any other decorator, such as a cache, is part of the solution and is removed."""
PLAIN_ITEMS = 2
"""A default value such as (0, 0) is part of a signature. One with more items may be a table of the solution."""

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def stub(calls: Sequence[Call]) -> str:
    """A starting file made from the calls alone. An exercise on a grid starts with a grid to try."""
    parts = ["# {{statement}}"]
    example = next((call for call in calls if call.has_grid), None)
    if example and example.globals:
        parts.append("\n".join(f"{name} = {_literal(value, '')}" for name, value in example.globals.items()))
    for name, call in {call.function[0]: call for call in calls if call.function}.items():
        numbered = [f"arg{number}" for number in range(1, len(call.args) + 1)]
        parameters = call.signature.parameters if call.signature else [*numbered, *call.kwargs]
        parts.append(f"def {name}({', '.join(parameters)}):\n    {NOT_WRITTEN}")
    if example:
        arguments = ", ".join(_literal(value, "    ") for value in example.args)
        parts.append(f'if __name__ == "__main__":\n    print({example.function[0]}({arguments}))')
    return "\n\n\n".join(parts if parts[1:] else [*parts, NOT_WRITTEN])


def _literal(value: Any, margin: str) -> str:
    """A value in Python's syntax. A grid gets a line for each row."""
    if not isinstance(value, list) or not any(isinstance(row, list) for row in value):
        return repr(value)
    return "[\n" + "".join(f"{margin}    {row!r},\n" for row in value) + f"{margin}]"


def skeleton(reference: str, names: Collection[str], given: Mapping[str, str]) -> str:
    """A starting file made from the reference. `names` are those that the cases use."""
    body = parse(reference).body
    if _only_gathers(body):
        return "\n".join(["# {{statement}}", *(ast.unparse(node) for node in body if not isinstance(node, ast.Expr))])
    imports = {
        _bound(alias): _import_of(node, alias)
        for node in body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    constants = {name: node for node in body if (name := _constant_name(node))}
    supplied = {file.removesuffix(".py"): _defined(text) for file, text in given.items() if file.endswith(".py")}
    wanted = [name for name in names if not any(name in imported for imported in supplied.values())]
    definitions = {node.name: node for node in body if isinstance(node, Definition)}
    assigned = _assigned(body) - set(definitions)
    known = {*dir(builtins), *imports, *constants, *(name for imported in supplied.values() for name in imported)}
    known |= set(names) - assigned
    emptied = [_emptied(node, known, names) for name, node in definitions.items() if name in wanted]
    used = names_in(emptied) - {name for imported in supplied.values() for name in imported}
    # After `from this_file import *`, a test reaches these modules through the file's own imports.
    used |= {name for name in names if imports.get(name) == f"import {name}" and name not in sys.stdlib_module_names}
    # A test may also take a name from this file, or patch it here. From the standard library, it may be the answer.
    tools = names_in(parse(reference).body) - set(definitions)
    used |= {name for name in wanted if _is_passed_on(imports.get(name, ""), name in tools) and name not in definitions}
    top = [text for name, text in imports.items() if name in used]
    top += [f"from {module} import {', '.join(imported)}" for module, imported in supplied.items() if imported]
    top += [ast.unparse(node) for name, node in constants.items() if name in used and name not in wanted]
    top += [f"{name} = None" for name in wanted if name in assigned]
    shown = [f"{file}:\n\n{text.strip()}" for file, text in given.items() if file.endswith(".py")]
    comments = ["\n".join(f"# {line}".rstrip() for line in text.splitlines()) for text in shown]
    heading = "\n\n".join(filter(None, ["# {{statement}}", "\n".join(top), *comments]))
    return "\n\n\n".join([heading, *map(ast.unparse, emptied)])


def _is_passed_on(statement: str, is_tool: bool) -> bool:
    """Whether it is a `from` import that the starting file keeps."""
    source = re.match(r"from (\w*)", statement)
    return bool(source and (is_tool or source[1] not in sys.stdlib_module_names))


def _only_gathers(body: Sequence[ast.stmt]) -> bool:
    """Whether a module only passes on names from the project's others, as a package's __init__.py does."""

    def gathers(node: ast.stmt) -> bool:
        match node:
            case ast.ImportFrom(module, _, level):
                return bool(level) or str(module).partition(".")[0] not in sys.stdlib_module_names
            case ast.Expr(ast.Constant()) | ast.Assign([ast.Name("__all__" | "__version__")]):
                return True
        return False

    return all(map(gathers, body))


def _assigned(body: Iterable[ast.stmt]) -> set[str]:
    statements = [node for node in body if isinstance(node, ast.Assign | ast.AnnAssign)]
    parts = (part for node in statements for part in (node.targets if isinstance(node, ast.Assign) else [node.target]))
    return names_in(part for part in parts if not isinstance(part, ast.Attribute | ast.Subscript))


def _is_plain(value: ast.AST) -> bool:
    """Whether an expression has neither code nor a table in it."""
    tables = (part.keys if isinstance(part, ast.Dict) else getattr(part, "elts", ()) for part in ast.walk(value))
    has_code = any(isinstance(part, ast.Lambda | ast.comprehension) for part in ast.walk(value))
    return not has_code and sum(map(len, tables)) <= PLAIN_ITEMS


def _emptied(node: Definition, known: Collection[str], names: Collection[str]) -> ast.stmt:
    """The definition without its body, and without any part that mentions a private name of the reference.

    So the stub loads, and gives nothing away.
    """

    def usable(part: ast.expr) -> bool:
        return names_in([part]) <= set(known) and _is_plain(part)

    node.decorator_list = [
        decorator
        for decorator in node.decorator_list
        if ast.unparse(decorator).partition("(")[0].endswith(KEPT_DECORATORS)
    ]
    if isinstance(node, ast.ClassDef):
        fields = [part for part in node.body if isinstance(part, ast.AnnAssign) and node.decorator_list]
        for field in fields:
            field.annotation = field.annotation if names_in([field.annotation]) <= set(known) else ast.Name("object")
            field.value = field.value if not field.value or usable(field.value) else ast.Constant(None)
        attributes = sorted(
            name for name in _assigned(node.body) - _assigned(fields) if name in names and name[0] != "_"
        )
        methods = [
            part
            for part in node.body
            if isinstance(part, Definition) and (part.name in names or part.name.endswith("__"))
        ]
        node.bases, node.keywords = [base for base in node.bases if usable(base)], []
        node.body = [*fields, *ast.parse("\n".join(f"{name} = None" for name in attributes)).body]
        node.body = [*node.body, *(_emptied(method, known, names) for method in methods)] or [ast.Pass()]
        return node
    for parameter in (part for part in ast.walk(node.args) if isinstance(part, ast.arg)):
        parameter.annotation = None
    node.args.defaults = [default if usable(default) else ast.Constant(None) for default in node.args.defaults]
    node.args.kw_defaults = [
        default if not default or usable(default) else ast.Constant(None) for default in node.args.kw_defaults
    ]
    node.returns, node.body = None, ast.parse(NOT_WRITTEN).body
    return node


def _defined(source: str) -> list[str]:
    nodes = (node for node in parse(source).body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return [node.name for node in nodes if not node.name.startswith("_")]


def _constant_name(node: ast.stmt) -> str:
    match node:
        case ast.Assign([ast.Name(name)], ast.Constant() | ast.UnaryOp(operand=ast.Constant())):
            return name
    return ""


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _import_of(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    start = f"from {'.' * node.level}{node.module or ''} " if isinstance(node, ast.ImportFrom) else ""
    return f"{start}import {ast.unparse(alias)}"
