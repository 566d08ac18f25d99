"""Finds the top-level statements that a graded call can depend on. The rest is driver code, which only tries it out."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from grader import Language
from grader.languages.python.names import DEFINITIONS, Names, member, text_of
from grader.languages.python.parsing import parse

ANY_NAME = "*"


class ParsedModule:
    def __init__(self, source: str | bytes) -> None:
        self.tree = parse(source)
        self.names = Names(self.tree)
        self.statements = list(_flattened(self.tree.body))
        self._functions = {node.name: node for node in self.statements if isinstance(node, ast.FunctionDef)}

    def walk(self, root: ast.AST) -> Iterator[ast.AST]:
        """Walks a tree as `ast.walk` does, and also goes into strings that are passed to eval or exec."""
        for node in ast.walk(root):
            yield node
            match node:
                case ast.Call(ast.Name("eval" | "exec" | "compile"), [code, *_]) if text_of(code):
                    inner = parse(text_of(code).strip())
                    for part in ast.walk(inner):
                        ast.copy_location(part, node)
                    self.names.adopt(inner, node)
                    yield from self.walk(inner)

    def forget_results_of(self, graded: Collection[str]) -> None:
        """Forgets names that only hold a graded call's result.

        Loading skips a driver's `sorted = f(xs)`, so it hides no built-in.
        """
        bound = self.names.top.bound
        for name, bindings in list(bound.items()):
            if all(isinstance(binding, ast.Call) and _called(binding) & set(graded) for binding in bindings):
                del bound[name]

    def mentions(self, statement: ast.AST, modules: Collection[str]) -> set[str]:
        """The global names that a statement reads, in this module or in one of `modules`."""
        found: set[str] = set()
        for node in self.walk(statement):
            if isinstance(node, ast.Name) and self.names.home(node) in (None, self.names.top):
                found.add(node.id)
            elif isinstance(node, ast.alias):
                found.add(node.name)
            elif (attribute := member(node)) and set(self.names.meanings(attribute[0])) & set(modules):
                found.add(attribute[1])
            elif isinstance(node, ast.Subscript) and isinstance(node.value, ast.Call):  # globals()["name"]
                found.add(text_of(node.slice))
        return found

    def provides(self, statement: ast.stmt, graded: Collection[str]) -> set[str]:
        """The global names that a statement binds or may change."""
        if isinstance(statement, DEFINITIONS):
            inside = statement.body if isinstance(statement, ast.ClassDef) else []
            methods = {definition.name for definition in inside if isinstance(definition, DEFINITIONS)}
            return {statement.name} | (methods & set(graded))
        run = [statement]
        for caller in run:
            called = (self._functions[name] for name in _called(caller) & self._functions.keys())
            run += [function for function in called if function not in run and function.name not in graded]
        defines = any(isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in ast.walk(statement))
        # Loading abandons a statement at such a call.
        abandoned_at = {"input"} if Language.TOP_LEVEL in graded else {*graded, "input"}
        if graded and not defines and any(_called(statement) & abandoned_at for statement in run):
            return set()
        found = {node.name for node in ast.walk(statement) if isinstance(node, DEFINITIONS)}
        for root in run:
            for node in ast.walk(root):
                if isinstance(node, ast.alias):
                    found.add(node.asname or node.name.split(".")[0])
                changed = (*_changed(node), *self._filled_by(node))
                found.update(name.id for name in changed if self.names.home(name) is self.names.top)
        return found

    def _filled_by(self, node: ast.AST) -> Iterator[ast.Name]:
        """The variables that a call passes to a function of this file which changes what it gets."""
        if isinstance(node, ast.Call) and (function := self._functions.get(getattr(node.func, "id", ""))):
            parts = (part for part in ast.walk(function) if not isinstance(part, ast.Name))
            changed = {name.id for part in parts for name in _changed(part)}
            parameters = (parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args))
            passed = [
                *zip(parameters, node.args, strict=False),
                *((keyword.arg, keyword.value) for keyword in node.keywords),
            ]
            yield from (value for name, value in passed if name in changed and isinstance(value, ast.Name))

    def replaced(self, graded: Collection[str]) -> set[ast.stmt]:
        """The functions that are defined again before anything could keep a reference to them.

        Notebooks often have these.
        """
        defined = {node.name for node in ast.walk(self.tree) if isinstance(node, DEFINITIONS)}
        found: set[ast.stmt] = set()
        earlier: dict[str, ast.stmt] = {}
        for statement in self.tree.body:
            if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
                if self.mentions(statement.args, ()) & defined:
                    earlier.clear()
                if statement.name in earlier:
                    found.add(earlier[statement.name])
                earlier[statement.name] = statement
            elif earlier and self.provides(statement, graded) and self.mentions(statement, ()) & defined:
                earlier.clear()
        return found


def live_statements(
    modules: Sequence[ParsedModule], helpers: Collection[str], graded: Collection[str]
) -> set[ast.stmt]:
    """The statements that the graded functions need. `modules` starts with the main one.

    With no graded function the file is a program, and everything is needed but its unused functions.
    """
    providers: dict[str, list[tuple[ParsedModule, ast.stmt]]] = defaultdict(list)
    for module in modules:
        replaced = module.replaced(graded) if graded else set()
        for statement in module.statements:
            if statement in replaced:
                continue
            runs = not graded and (not isinstance(statement, ast.FunctionDef) or statement.decorator_list)
            for name in [ANY_NAME] if runs else module.provides(statement, graded):
                providers[name].append((module, statement))
    live: set[ast.stmt] = set()
    needed = [*graded, ANY_NAME]
    for name in needed:
        for module, statement in providers.pop(name, ()):
            if statement not in live:
                live.add(statement)
                needed += module.mentions(statement, helpers)
    return live


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements with those of `if` blocks taken out, so that each statement of a driver is judged by itself."""
    for statement in body:
        if isinstance(statement, ast.If):
            yield ast.copy_location(ast.Expr(statement.test), statement)
            yield from _flattened(statement.body + statement.orelse)
        else:
            yield statement


def _called(root: ast.AST) -> set[str]:
    return {node.func.id for node in ast.walk(root) if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}


def _changed(node: ast.AST) -> Iterator[ast.Name]:
    """The variable that a node changes: by assigning to it or to its item, or by calling its method as a statement."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
        node = node.value.func
    elif not isinstance(getattr(node, "ctx", None), ast.Store):
        return
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node
