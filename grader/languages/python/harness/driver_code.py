"""Tells driver code, which only tries the solution out, from top-level code that sets the solution up."""

import ast
from collections.abc import Iterable
from functools import cached_property
from types import CodeType

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class TopLevelStatement:
    """One top-level statement, or several in a row that are `inert`. A driver is one under the `__main__` guard."""

    def __init__(self, nodes: list[ast.stmt], line: int, is_driver: bool, inert: bool) -> None:
        self.nodes, self.line, self.is_driver, self.inert = nodes, line, is_driver, inert

    @cached_property
    def _parts(self) -> list[ast.AST]:
        """Lists its nodes, except the bodies of its functions, which it does not run."""
        parts: list[ast.AST] = list(self.nodes)
        for part in parts:
            if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef):
                parts += [part.args, *part.decorator_list]
            elif not isinstance(part, ast.Name | ast.Constant):
                parts += ast.iter_child_nodes(part)
        return parts

    @cached_property
    def defines(self) -> set[str]:
        """The functions, classes and imports that it binds."""
        imported = {part.asname or part.name.partition(".")[0] for part in self._parts if type(part) is ast.alias}
        return imported | {part.name for part in self._parts if isinstance(part, DEFINITIONS)}

    @cached_property
    def mentions(self) -> set[str]:
        names = {part.id for part in self._parts if type(part) is ast.Name}
        names.update(part.attr for part in self._parts if type(part) is ast.Attribute)
        return names | self.defines | {part.name for part in self._parts if type(part) is ast.alias}

    @cached_property
    def assigns(self) -> set[str]:
        return {part.id for part in self._parts if type(part) is ast.Name and type(part.ctx) is ast.Store}

    @cached_property
    def changes(self) -> set[str]:
        return _changed(self._parts)


def top_level(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements of a main file. Those under the `__main__` guard are listed one by one, like the rest."""
    return [
        statement
        for node in body
        for statement in (top_level(node.body) if isinstance(node, ast.If) and is_main_guard(node) else [node])
    ]


def is_main_guard(node: ast.If) -> bool:
    test = node.test
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    sides = [getattr(side, "id", None) or getattr(side, "value", None) for side in (test.left, *test.comparators)]
    return sides in (["__name__", "__main__"], ["__main__", "__name__"])


def is_inert(node: ast.stmt) -> bool:
    """Whether the statement can neither fail nor call anything."""
    if isinstance(node, ast.FunctionDef):
        args = node.args
        parameters = (*args.posonlyargs, *args.args, *args.kwonlyargs, *filter(None, (args.vararg, args.kwarg)))
        plain = (
            not args.defaults
            and not any(args.kw_defaults)
            and not any(parameter.annotation for parameter in parameters)
        )
        return plain and not node.decorator_list and not node.returns
    names_only = isinstance(node, ast.Assign) and all(isinstance(target, ast.Name) for target in node.targets)
    return names_only and _is_literal(node.value)  # type: ignore[attr-defined]


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) or (
        isinstance(node, ast.List | ast.Tuple) and all(map(_is_literal, node.elts))
    )


def names_changed(statement: ast.stmt) -> set[str]:
    """The globals that a statement itself assigns to, stores into or calls a method of."""
    return set() if isinstance(statement, ast.FunctionDef) else _changed(ast.walk(statement))


def _changed(nodes: Iterable[ast.AST]) -> set[str]:
    found = set()
    for node in nodes:
        if isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(node, ast.Attribute):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            found.add(getattr(node, "id", ""))
    return found


class Dependencies:
    """What some names depend on in a project. It goes by names alone, whatever file or class they are in."""

    def __init__(self, modules: list[CodeType], statements: list[TopLevelStatement], declared_global: set[str]) -> None:
        self._statements, self.declared_global = statements, declared_global
        self._mentions: dict[str, set[str]] = {}
        """For each function and class, the names in it."""
        self._workers: dict[tuple[str, ...], tuple[set[str], tuple[str, ...]]] = {}
        self._needed: dict[tuple[str, ...], set[TopLevelStatement]] = {}
        self.endless: set[TopLevelStatement] = set()
        """Statements that were needed, and did not end in time."""
        pending = [inner for module in modules for inner in _inner(module)]
        for code in pending:
            pending += _inner(code)
            if not code.co_name.startswith("<"):
                self._mentions.setdefault(code.co_name, set()).update(_names(code))

    def data_and_workers(self, graded: tuple[str, ...]) -> tuple[set[str], tuple[str, ...]]:
        """The data that the graded function depends on, and the recursive functions that do its work."""
        if graded not in self._workers:
            needed = self.reach(graded)
            workers = tuple(name for name in needed if name in self.reach([name]))
            self._workers[graded] = needed - set(self._mentions), workers
        return self._workers[graded]

    def needed(self, names: tuple[str, ...]) -> set[TopLevelStatement]:
        """The top-level statements that can make a difference to code that uses these names."""
        if names not in self._needed:
            wanted = {*names, "*"} | self.reach(names)
            touches = {statement: self._touches(statement) for statement in self._statements}
            found = self._needed[names] = set()
            while new := [other for other in touches.keys() - found if not wanted.isdisjoint(touches[other])]:
                found.update(new)
                mentioned = {name for statement in new if not statement.inert for name in statement.mentions}
                wanted |= mentioned | self.reach(mentioned)
        return self._needed[names]

    def _touches(self, statement: TopLevelStatement) -> set[str]:
        """The names that a statement binds, and those whose values it or the functions that it calls may change."""
        if statement.inert:
            targets = (target for node in statement.nodes for target in getattr(node, "targets", [node]))
            return {target.id if isinstance(target, ast.Name) else target.name for target in targets}
        reached = statement.mentions | self.reach(statement.mentions)
        return statement.changes | statement.defines | (reached & self._variables)

    @cached_property
    def _variables(self) -> set[str]:
        """The globals and class attributes that a function could change: all but constants that it only reads."""
        names = set(self.declared_global)
        for statement in self._statements:
            if statement.inert:
                lists = [node for node in statement.nodes if isinstance(node, ast.Assign)]
                names.update(*(_changed(node.targets) for node in lists if not isinstance(node.value, ast.Constant)))
            else:
                names |= statement.assigns
        return names

    def reach(self, starts: Iterable[str]) -> set[str]:
        """The names in these functions and classes, and in those that they name."""
        reached: set[str] = set()
        pending = list(starts)
        while pending:
            new = self._mentions.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return reached


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _names(code: CodeType) -> set[str]:
    """Lambdas and comprehensions count as part of the function around them."""
    names = {*code.co_names, *code.co_freevars}
    for inner in _inner(code):
        names |= _names(inner) if inner.co_name.startswith("<") else {inner.co_name}
    return names
