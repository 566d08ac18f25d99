"""Finds the calls, imports and loops in Python source. Naming a function counts as calling it."""

import ast
import builtins
from collections.abc import Collection, Iterable, Iterator

from grader import Use
from grader.languages.python.names import COMPREHENSIONS, DEFINITIONS, IMPORTERS, Names, member, text_of
from grader.languages.python.parsing import parse
from grader.languages.python.reach import Module, live_statements

CONTAINERS = (ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.Set, ast.SetComp)


def reachable_uses(source: str, helpers: dict[str, str], functions: Collection[str]) -> list[Use]:
    main, others = Module(source), {name: Module(text) for name, text in helpers.items()}
    modules = [main, *others.values()]
    main.forget_results_of(functions)
    live = live_statements(modules, helpers, functions)
    own = _own_attributes(live)
    found = [use for use in _imported_answers(main, functions) if use.name.split(".")[0] not in helpers]
    mentioned = {*functions, *(name for module in modules for name in _mentioned(module, live, helpers))}
    for module in modules:
        starred = {name for each in module.names.starred if each in others for name in others[each].names.top.bound}
        for statement in module.statements:
            uses: Iterable[Use] = _uses(module, statement, own, mentioned) if statement in live else ()
            if statement not in live and statement in module.tree.body:
                uses = _imports(statement, mentioned=())
            found += [
                use if module is main else Use(use.what, use.name, 0, use.unused)
                for use in uses
                if use.name.split(".")[0] not in helpers and use.name not in starred
            ]
    return found


def _mentioned(module: Module, live: Collection[ast.stmt], helpers: Collection[str]) -> Iterator[str]:
    """Every name by which the code may use an import. `*` stands for a name that can only come from a star import."""
    for node in (node for statement in module.statements if statement in live for node in module.walk(statement)):
        if isinstance(node, ast.Name):
            yield node.id
            if not module.names.home(node) and not hasattr(builtins, node.id):
                yield "*"
        elif isinstance(node, ast.ImportFrom) and node.module in helpers:
            yield from (alias.name for alias in node.names)
        elif (attribute := member(node)) and set(module.names.meanings(attribute[0])) & set(helpers):
            yield attribute[1]
        elif isinstance(node, ast.Subscript):  # globals()["name"] or sys.modules["name"]
            yield text_of(node.slice)


def _imported_answers(module: Module, functions: Collection[str]) -> Iterator[Use]:
    """The uses for a graded function that is itself imported, since nothing in the file calls it."""
    for node in module.statements:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                for name in functions:
                    is_imported = isinstance(module.names.top.bound.get(name, [""])[-1], str)
                    if is_imported and (alias.asname or alias.name) in (name, "*"):
                        yield Use("import", node.module or "", node.lineno)
                        yield Use("call", f"{node.module}.{alias.name.replace('*', name)}", node.lineno)


def discarded_calls(source: str) -> set[tuple[int, str]]:
    pending = [node.value for node in ast.walk(parse(source)) if isinstance(node, ast.Expr)]
    found = set()
    for node in pending:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                found.add((node.lineno, name))
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
                pending += [left, right]
            case ast.BoolOp(_, values):
                pending.append(values[-1])
    return found


def _uses(module: Module, statement: ast.stmt, own: set[str], mentioned: Collection[str]) -> Iterator[Use]:
    hints = {part for node in ast.walk(statement) for part in _annotation(node)}
    for node in module.walk(statement):
        line = getattr(node, "lineno", 0)
        if isinstance(node, (ast.For, ast.AsyncFor, ast.While, *COMPREHENSIONS)):
            yield Use("loop", "while" if isinstance(node, ast.While) else "for", line)
        yield from _imports(node, mentioned)
        if isinstance(node, ast.Call) and set(module.names.meanings(node.func)) & set(IMPORTERS):
            yield from (Use("import", name, line) for name in module.names.meanings(node))
        if node not in hints:
            yield from (Use("call", name, line) for name in _named(module.names, node, own))


def _imports(node: ast.AST, mentioned: Collection[str]) -> Iterator[Use]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            module = alias.name if isinstance(node, ast.Import) else node.module or ""
            yield Use("import", module, node.lineno, (alias.asname or alias.name.split(".")[0]) not in mentioned)


def _named(names: Names, node: ast.AST, own: set[str]) -> list[str]:
    assigns = ["="] if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr) else []
    if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Pow):
        return ["**", *assigns]
    if assigns:
        return assigns
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return []
    attribute = member(node)
    meanings = names.meanings(node) if attribute or isinstance(node, ast.Name) else []
    if meanings or not attribute:
        return meanings
    owner, name = attribute
    return [f".{name}"] if name not in own or _is_container(names, owner) else []


def _is_container(names: Names, node: ast.AST) -> bool:
    """Whether the value is clearly a built-in list, set or dict, so that its methods are not the student's own."""
    home = names.home(node) if isinstance(node, ast.Name) else None
    return all(
        isinstance(value, CONTAINERS)
        or (isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Slice))
        or (isinstance(value, ast.Call) and names.meanings(value.func) == ["list"])
        for value in (home.bound[node.id] if home and isinstance(node, ast.Name) else [node])
    )


def _annotation(node: ast.AST) -> list[ast.AST]:
    hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
    return list(ast.walk(hint)) if hint else []


def _own_attributes(statements: Collection[ast.stmt]) -> set[str]:
    found: set[str] = set()
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.ClassDef):
            found.update(each.name for each in node.body if isinstance(each, DEFINITIONS))
            fields = (part for each in node.body if not isinstance(each, DEFINITIONS) for part in ast.walk(each))
            found.update(part.id for part in fields if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store))
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            found.add(node.attr)
    return found
