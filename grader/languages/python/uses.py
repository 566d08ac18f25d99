"""Finds the calls, imports and loops in Python source, for `forbid`. Naming a function counts as calling it."""

import ast
import warnings
from collections.abc import Collection, Iterator

from grader.languages.python.names import COMPREHENSIONS, DEFINITIONS, IMPORTERS, Names, member, text_of
from grader.parts import Use

CONTAINERS = (ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.Set, ast.SetComp)


def all_uses(source: str) -> list[Use]:
    module = _Module(source, is_main=True)
    return list(module.uses(module.tree.body, _own_attributes(module.tree.body), ()))


def reachable_uses(source: bytes, helpers: dict[str, bytes], functions: Collection[str]) -> list[Use]:
    """Only in the statements that define or prepare a name which the graded functions can come to."""
    modules = [_Module(source, is_main=True), *(_Module(data, is_main=False) for data in helpers.values())]
    live = {statement for statement in modules[0].statements if not functions and not _is_definition(statement)}
    needed = set(functions).union(*(modules[0].mentions(statement) for statement in live))
    providers: dict[str, list[tuple[_Module, ast.stmt]]] = {}
    for module in modules:
        for statement in module.statements:
            for name in module.provides(statement, functions):
                providers.setdefault(name, []).append((module, statement))
    pending = [*needed, "*"]
    for name in pending:
        for module, statement in providers.pop(name, ()):
            if statement not in live:
                live.add(statement)
                pending += module.mentions(statement)
    own = _own_attributes(live)
    return [
        use
        for module in modules
        for use in module.uses(
            [each for each in module.statements if each in live or each in module.imports], own, helpers
        )
    ]


class _Module:
    def __init__(self, source: str | bytes, *, is_main: bool) -> None:
        self.tree, self._is_main = _parse(source), is_main
        self._names = Names(self.tree)
        self._functions = {node.name: node for node in self.tree.body if isinstance(node, ast.FunctionDef)}
        self.statements = list(_statements(self.tree.body))
        self.imports = {node for node in self.tree.body if isinstance(node, ast.Import | ast.ImportFrom)}

    def mentions(self, statement: ast.AST) -> set[str]:
        """The global names and the attributes that it reads."""
        found: set[str] = set()
        for node in self._walk(statement):
            if isinstance(node, ast.Name) and self._names.home(node) in (None, self._names.top):
                found.add(node.id)
            elif isinstance(node, ast.alias):
                found.add(node.name)
            elif attribute := member(node):
                found.add(attribute[1])
            elif isinstance(node, ast.Subscript):  # globals()["name"]
                found.add(text_of(node.slice))
        return found

    def provides(self, statement: ast.stmt, graded: Collection[str]) -> set[str]:
        """The names that a top-level statement binds or may change. "*" stands for any."""
        if isinstance(statement, DEFINITIONS):
            inside = statement.body if isinstance(statement, ast.ClassDef) else []
            return {
                statement.name,
                *(each.name for each in inside if isinstance(each, DEFINITIONS) and each.name in graded),
            }
        found: set[str] = set()
        called = self._called(statement)
        if called & {*graded, "input"} and not any(
            isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in ast.walk(statement)
        ):
            return found  # loading abandons it
        helpers = [self._functions[name] for name in called & self._functions.keys()]
        for root in [statement, *(each for each in helpers if not self._called(each) & {*graded, "input"})]:
            for node in ast.walk(root):
                if isinstance(node, DEFINITIONS) and root is statement:
                    found.add(node.name)
                elif isinstance(node, ast.alias):
                    found.add(node.asname or node.name.split(".")[0])
                elif (name := _changed(node)) and self._names.home(name) is self._names.top:
                    found.add(name.id)
        return found

    def _called(self, root: ast.AST) -> set[str]:
        return {
            node.func.id for node in ast.walk(root) if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        }

    def _walk(self, root: ast.AST) -> Iterator[ast.AST]:
        """Also into strings that are given to eval or exec."""
        for node in ast.walk(root):
            yield node
            match node:
                case ast.Call(ast.Name("eval" | "exec" | "compile"), [code, *_]) if text_of(code):
                    inner = _parse(text_of(code).strip())
                    for each in ast.walk(inner):
                        ast.copy_location(each, node)
                    self._names.adopt(inner, node)
                    yield from self._walk(inner)

    def uses(self, statements: list[ast.stmt], own: set[str], helpers: Collection[str]) -> Iterator[Use]:
        for statement in statements:
            hints = {part for node in ast.walk(statement) for part in _annotation(node)}
            for node in self._walk(statement):
                line = getattr(node, "lineno", 0) if self._is_main else 0
                if isinstance(node, (ast.For, ast.AsyncFor, ast.While, *COMPREHENSIONS)):
                    yield Use("loop", "while" if isinstance(node, ast.While) else "for", line)
                yield from (
                    Use("import", name, line) for name in self._imported(node) if name.split(".")[0] not in helpers
                )
                if node not in hints:
                    names = self._named(node, own)
                    yield from (Use("call", name, line) for name in names if name.split(".")[0] not in helpers)

    def _imported(self, node: ast.AST) -> list[str]:
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            return [f"{node.module}.{alias.name}".removesuffix(".*") for alias in node.names]
        if isinstance(node, ast.Call) and set(self._names.meanings(node.func)) & set(IMPORTERS):
            return self._names.meanings(node)
        return []

    def _named(self, node: ast.AST, own: set[str]) -> list[str]:
        if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Pow):
            return ["**"]
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return []
        meanings = self._names.meanings(node)
        if isinstance(node, ast.Name):
            return [] if not self._names.home(node) and node.id in own else meanings
        attribute = member(node)
        if meanings or not attribute:
            return meanings if attribute else []
        owner, name = attribute
        return [name] if name not in own or self._is_container(owner) else []

    def _is_container(self, node: ast.AST) -> bool:
        """Plainly a built-in list or the like, whatever methods the student's classes have."""
        home = self._names.home(node) if isinstance(node, ast.Name) else None
        values = home.bound[node.id] if home and isinstance(node, ast.Name) else [node]
        return all(
            isinstance(value, CONTAINERS)
            or (isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Slice))
            or (isinstance(value, ast.Call) and self._names.meanings(value.func) == ["list"])
            for value in values
        )


def _parse(source: str | bytes) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # then it does not run either
        return ast.Module([], [])


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The top level, with `if` blocks opened, so that each statement of a driver is judged by itself."""
    for statement in body:
        if isinstance(statement, ast.If):
            yield ast.copy_location(ast.Expr(statement.test), statement)
            yield from _statements(statement.body + statement.orelse)
        else:
            yield statement


def _is_definition(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and not statement.decorator_list


def _changed(node: ast.AST) -> ast.Name | None:
    """The variable that is assigned to, or whose item is, or whose method is called for its effect."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
        node = node.value.func
    elif not isinstance(getattr(node, "ctx", None), ast.Store):
        return None
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node if isinstance(node, ast.Name) else None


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
