"""Works out what it can about a function without running it: its names, their rough types, and its recursion."""

import ast
import builtins
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from grader import Edit
from grader.languages.python.edits.file import File, Function, blocks, called, is_docstring, names_in

Shape = Literal["", "number", "collection"]
"""A rough type. It is empty if the source does not show it."""
COLLECTIONS = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp | ast.JoinedStr
MAKE_COLLECTIONS = {"list", "tuple", "set", "dict", "sorted", "range", "str", "split", "copy", "enumerate", "join"}
MAKE_NUMBERS = {"len", "int", "float", "abs", "sum", "count", "index", "round", "ord"}
TAKE_COLLECTIONS = {"len", "list", "tuple", "set", "sorted", "enumerate", "sum", "zip", "reversed"}
CONTAINERS = (list, dict, set)
JUMPS = ast.Return | ast.Raise | ast.Break | ast.Continue


def scopes(file: File) -> list["Scope"]:
    """Each function, then the top level."""
    by_node: dict[ast.AST, Scope] = {file.tree: Scope(file, file.tree, None)}
    for node in ast.walk(file.tree):
        if isinstance(node, Function):
            outer = next((each for each in file.around(file.parent[node]) if each in by_node), file.tree)
            by_node[node] = Scope(file, node, by_node[outer])
    top, *functions = by_node.values()
    return [*functions, top]


def can_finish(block: list[ast.stmt]) -> bool:
    """Whether execution can go on past the block's end."""
    for node in block:
        if isinstance(node, JUMPS):
            return False
        if isinstance(node, ast.If) and not can_finish(node.body) and not can_finish(node.orelse):
            return False
    return True


def _own(node: ast.AST) -> Iterator[Any]:
    """The nodes in source order, without inner functions and without what cannot change a result."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            skipped = field in ("annotation", "returns", "decorator_list") or isinstance(child, Function | ast.Assert)
            if isinstance(child, ast.AST) and not skipped and not is_docstring(child):
                yield child
                # Before 3.12, positions inside an f-string are unreliable.
                if not isinstance(child, ast.JoinedStr):
                    yield from _own(child)


class Scope:
    def __init__(self, file: File, node: Function | ast.Module, outer: "Scope | None") -> None:
        self.file, self.node, self.outer = file, node, outer
        self.name = getattr(node, "name", "")
        self.nodes = list(_own(node))
        self.statements = [each for each in self.nodes if isinstance(each, ast.stmt)]
        self.expressions = [each for each in self.nodes if isinstance(each, ast.expr)]
        self.blocks = [node.body, *(block for each in self.statements for block in blocks(each))]
        self.parameters = [each.arg for each in ([] if isinstance(node, ast.Module) else node.args.args)]
        self.bound_on = dict.fromkeys(self.parameters, 0)
        """The first line from which each variable may have a value."""
        for each in self.nodes:
            if isinstance(each, ast.arg):
                self.bound_on.setdefault(each.arg, each.lineno)
            elif isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
                self.bound_on.setdefault(each.id, file.statement(each).lineno)
        self._shapes: dict[str, Shape] = {}
        for each in self.expressions:
            if isinstance(each, ast.Name) and not self._shapes.get(each.id):
                self._shapes[each.id] = self._shape_from_use(each)

    def variables(self, line: int) -> list[str]:
        """The variables that may have a value on a line.

        A global counts only if the function uses it or it is a constant.
        """
        own = [name for name, first in self.bound_on.items() if first <= line]
        outer = self.outer.variables(len(self.file.lines)) if self.outer else []
        if self.outer and not self.outer.name:
            outer = [name for name in outer if name in self._shapes or name.isupper()]
        return [name for name in dict.fromkeys([*own, *outer]) if name not in ("self", "cls", "_")]

    def collections(self, line: int) -> list[str]:
        return [name for name in self.variables(line) if self.shape_of(name) == "collection"]

    @cached_property
    def definitions(self) -> dict[str, Any]:
        """The file's functions and classes."""
        if self.outer:
            return self.outer.definitions
        return {each.name: each for each in ast.walk(self.node) if isinstance(each, Function | ast.ClassDef)}

    def knows(self, name: str) -> bool:
        if name in self.bound_on or name in self.definitions or hasattr(builtins, name):
            return True
        imported = (each.asname or each.name for each in self.nodes if isinstance(each, ast.alias))
        return name in imported or bool(self.outer and self.outer.knows(name))

    def shape_of(self, name: str) -> Shape:
        return self._shapes.get(name) or (self.outer.shape_of(name) if self.outer and name not in self.bound_on else "")

    def shape(self, node: ast.AST) -> Shape:
        match node:
            case ast.Name(name):
                return self.shape_of(name)
            case ast.Constant(int() | float()):
                return "number"
            case ast.Constant(str()) | ast.Subscript(slice=ast.Slice()):
                return "collection"
            case ast.BinOp(left, _, right):
                shapes = self.shape(left), self.shape(right)
                return "collection" if "collection" in shapes else "number" if "number" in shapes else ""
            case ast.UnaryOp(_, operand):
                return self.shape(operand)
        if isinstance(node, COLLECTIONS) or called(node) in MAKE_COLLECTIONS:
            return "collection"
        return "number" if called(node) in MAKE_NUMBERS else ""

    def _shape_from_use(self, node: ast.Name) -> Shape:
        parent, field = self.file.parent[node], self.file.field[node]
        if field == "iter" or called(parent) in TAKE_COLLECTIONS:
            return "collection"
        match parent:
            case ast.Subscript() | ast.Attribute() if field == "value":
                return "collection"
            case ast.Compare(_, [ast.In() | ast.NotIn()]):
                return "collection" if field == "comparators" else ""
            case ast.Assign(_, value) if field == "targets":
                return self.shape(value)
            case ast.For(_, items) | ast.comprehension(_, items):
                return "number" if called(items) == "range" else ""
            case ast.Slice() | ast.BinOp(op=ast.Sub() | ast.FloorDiv() | ast.Mod()):
                return "number"
        return "number" if called(parent) == "range" else ""

    @cached_property
    def inner_calls(self) -> list[ast.Call]:
        """The calls that lead back to this function."""
        callers, size = {self.name} - {""}, 0
        while size < len(callers):
            size = len(callers)
            functions = [each for each in self.definitions.values() if isinstance(each, Function)]
            callers |= {each.name for each in functions if any(called(node) in callers for node in _own(each))}
        calls = [each for each in self.nodes if called(each) in callers]
        return [call for call in calls if not self._is_on_a_container(call)]

    def _is_on_a_container(self, call: ast.Call) -> bool:
        """Whether the call is like `self.items.remove(x)` in a method `remove`, on something that the file iterates."""
        if not isinstance(call.func, ast.Attribute) or not any(hasattr(kind, call.func.attr) for kind in CONTAINERS):
            return False
        name = re.escape(self.file.text(call.func.value))
        return bool(re.search(rf"(\bin |len\(){name}(?![\w.])|{name}(\[| = [\[{{])", self.file.source))

    @cached_property
    def _answers(self) -> set[str]:
        """The variables that hold the result of a recursive call, or something made from it."""
        names: set[str] = set()
        for node in self.statements:
            source = getattr(node, "iter", None) or getattr(node, "value", None)
            if source and (self.recurses_in(source) or names & set(names_in(source))):
                targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
                targets = targets if targets[0] else [getattr(getattr(source, "func", None), "value", None)]
                names.update(name for target in targets if target for name in names_in(target)[:1])
        return names

    def recurses_in(self, node: ast.AST) -> bool:
        return bool(self.inner_calls) and any(each in self.inner_calls for each in ast.walk(node))

    def _uses_answers(self, node: ast.AST) -> bool:
        return self.recurses_in(node) or bool(self._answers & set(names_in(node)))

    def _answers_at_once(self, block: list[ast.stmt]) -> bool:
        """Whether the block returns without using recursion, as a base case does."""
        returns_early = not can_finish(block) and not isinstance(block[-1], ast.Continue | ast.Break)
        before = [call for call in self.inner_calls if returns_early and call.lineno < block[0].lineno]
        return returns_early and not any(map(self._uses_answers if before else self.recurses_in, block))

    def _gathers(self, node: ast.stmt) -> bool:
        """Whether the node is a loop that makes recursive calls, or is in a loop over their results."""
        holder = self.file.parent[node]
        is_over_answers = isinstance(holder, ast.For) and self.recurses_in(holder.iter)
        return is_over_answers or (isinstance(node, ast.For) and self.recurses_in(node))

    def _follows_a_call(self, node: ast.stmt) -> bool:
        """Whether a recursive call has always been made before this statement runs."""
        block = self.file.block(node)
        return any(self.recurses_in(each) for each in block[: block.index(node)] if not any(blocks(each)))

    def part(self, node: ast.AST) -> Edit.Part:
        """What the node does in a recursive function."""
        if not self.inner_calls:
            return ""
        if any(each in self.inner_calls for each in self.file.around(self.file.parent[node])):
            return "subproblem"
        if any(isinstance(each, ast.arguments) for each in self.file.around(node)):
            # A parameter's default is the value that the recursion starts from.
            return "base-case"
        statement = self.file.statement(node)
        for each in self.file.around(node):
            if isinstance(self.file.parent[each], ast.IfExp) and not self._uses_answers(each):
                return "base-case"
        if called(getattr(statement, "value", statement)) == "print" and not self._uses_answers(statement):
            return ""  # how something is printed is no part of the recursion
        own = getattr(statement, "test", None) or getattr(statement, "iter", None) or statement
        if self._uses_answers(own) or self._gathers(statement):
            return "combination"
        if isinstance(statement, ast.If) and not self.file.in_loop(statement):
            if self._answers_at_once(statement.body) or self._answers_at_once(statement.orelse):
                return "base-case"
            if self.recurses_in(statement):
                return "subproblem"  # it chooses the inner call
            return "combination" if self._uses_answers(statement) else ""
        if isinstance(statement, ast.Return) and self._follows_a_call(statement):
            return "combination"
        if isinstance(statement, ast.Return) or self._answers_at_once(self.file.block(statement)):
            return "base-case"
        arguments = {name for call in self.inner_calls for each in call.args for name in names_in(each)}
        assigned = {getattr(target, "id", "") for target in getattr(statement, "targets", ())}
        return "subproblem" if assigned & arguments else ""
