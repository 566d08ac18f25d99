"""Tells a method of the student's own class from a built-in type's method of the same name."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from grader.languages.python.names import DEFINITIONS, FUNCTIONS, Names
from grader.languages.python.parsing import spelling

CONTAINERS = (ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.Set, ast.SetComp)
BUILT_IN_METHODS = {name for kind in (list, dict, set, str, tuple) for name in dir(kind)}

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Owners:
    """Follows the student's objects through the code by the spelling of names. In doubt, a method is the student's.

    `graded` are the names that cases use. If a class is among them, any parameter may be given one of its objects.
    """

    def __init__(self, statements: Iterable[ast.stmt], graded: Collection[str]) -> None:
        self._nodes = [node for statement in statements for node in ast.walk(statement)]
        self._classes = [node for node in self._nodes if isinstance(node, ast.ClassDef)]
        self._graded = graded
        self._functions: dict[str, list[Function]] = defaultdict(list)
        self._stored: dict[str, list[ast.expr]] = defaultdict(list)
        """For each attribute, what is assigned to it."""
        self._members: set[str] = set()
        self._holders: set[str] | None = None
        for node in self._nodes:
            if isinstance(node, Function):
                self._functions[node.name].append(node)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                self._members.add(node.attr)
        for target, value in self._assignments():
            for part in ast.walk(target):
                if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
                    self._stored[part.attr].append(value if part is target else ast.Constant(None))
        for owner in self._classes:
            for node in owner.body:
                self._members.update([node.name] if isinstance(node, DEFINITIONS) else _stored_names(node))

    def is_own(self, names: Names, owner: ast.expr, member: str) -> bool:
        """Whether `owner.member` may be something that the student's code defines."""
        if member not in self._members or self._is_container(names, owner):
            return False
        return member not in BUILT_IN_METHODS or self._may_hold_object(owner)

    def _is_container(self, names: Names, node: ast.AST) -> bool:
        """Whether the value is clearly a built-in list, set or dict."""
        home = names.home(node) if isinstance(node, ast.Name) else None
        values: Iterable[object] = home.bound[node.id] if home and isinstance(node, ast.Name) else [node]
        if isinstance(node, ast.Attribute) and self._stored.get(node.attr):
            values = self._stored[node.attr]
        return all(
            isinstance(value, CONTAINERS)
            or (isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Slice))
            or (isinstance(value, ast.Call) and getattr(value.func, "id", "") == "list" not in self._functions)
            for value in values
        )

    def _may_hold_object(self, node: ast.AST) -> bool:
        if self._holders is None:
            self._holders = set(self._first_holders())
            flows = list(self._flows())
            while (
                new := {name for names, value in flows if self._may_hold_object(value) for name in names}
                - self._holders
            ):
                self._holders |= new
        if isinstance(node, ast.Name | ast.Attribute):
            return spelling(node) in self._holders
        if isinstance(node, ast.Call):
            if spelling(node.func) in self._functions and spelling(node.func) not in BUILT_IN_METHODS:
                return self._may_hold_object(node.func)
            # A built-in function or method may give back what it was given, as `stack.pop()` does.
            parts = [node.func, getattr(node.func, "value", node.func), *node.args, *node.keywords]
            return spelling(node.func) == "super" or any(map(self._may_hold_object, parts))
        return any(map(self._may_hold_object, ast.iter_child_nodes(node)))

    def _first_holders(self) -> Iterator[str]:
        """The classes, `self`, and the parameters of functions whose callers cannot be seen."""
        callees = {node.func for node in self._nodes if isinstance(node, ast.Call)}
        passed = {spelling(node) for node in self._nodes if node not in callees}
        takes_objects = any(owner.name in self._graded for owner in self._classes)
        for node in self._nodes:
            if isinstance(node, ast.ClassDef):
                yield node.name
                yield from (
                    name for member in node.body if isinstance(member, Function) for name in _parameters(member)[:1]
                )
            elif isinstance(node, FUNCTIONS):
                name = getattr(node, "name", "__lambda__")
                is_hidden = name in passed or (name.startswith("__") and name != "__init__")
                yield from _parameters(node) if takes_objects or is_hidden else ()
            elif isinstance(node, ast.MatchAs | ast.MatchStar | ast.ExceptHandler | ast.alias):
                yield getattr(node, "asname", None) or node.name or ""

    def _assignments(self) -> Iterator[tuple[ast.AST, ast.expr]]:
        for node in self._nodes:
            if isinstance(node, ast.Assign):
                yield from ((target, node.value) for target in node.targets)
            elif isinstance(node, ast.AnnAssign | ast.AugAssign | ast.NamedExpr) and node.value:
                yield node.target, node.value
            elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
                yield node.target, ast.Starred(node.iter)
            elif isinstance(node, ast.withitem) and node.optional_vars:
                yield node.optional_vars, node.context_expr

    def _flows(self) -> Iterator[tuple[Iterable[str], ast.AST]]:
        """Names, each group with an expression whose value they may come to hold."""
        for target, value in self._assignments():
            yield list(map(spelling, ast.walk(target))), value
        class_names = {owner.name for owner in self._classes}
        fields = [name for owner in self._classes for node in owner.body for name in _stored_names(node)]
        for node in self._nodes:
            if isinstance(node, Function):
                yield _parameters(node), node.args
                results = (part for part in ast.walk(node) if isinstance(part, ast.Return | ast.Yield | ast.YieldFrom))
                yield from (([node.name], result) for result in results)
            elif isinstance(node, ast.Call):
                name = spelling(node.func)
                makes_object = name in class_names or name in ("cls", "")
                callees = self._functions.get("__init__" if makes_object else name, [])
                takers = [parameter for callee in callees for parameter in _parameters(callee)]
                takers += fields if makes_object else [spelling(part) for part in ast.walk(node.func)][1:]
                yield from ((takers, argument) for argument in (*node.args, *node.keywords))


def _parameters(function: Function | ast.Lambda) -> list[str]:
    return [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]


def _stored_names(statement: ast.stmt) -> list[str]:
    nodes = () if isinstance(statement, DEFINITIONS) else ast.walk(statement)
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
