"""Rewrites a module so that it reports to the Monitor. Line numbers are kept.

Counting in the syntax tree gives the same numbers on every Python version, which tracing does not.
"""

import ast
import re
from typing import Any

from grader.languages.python.harness.monitor import HOOK
from grader.languages.python.harness.nodes import BLOCKS, BRANCHES

Function = ast.FunctionDef | ast.AsyncFunctionDef
Indexing = ast.Subscript | ast.Attribute
WAITS = r"pass|continue|\.\.\.|[\w.()]*\b(update|sleep|mainloop|done)\([\d.]*\)"


def guarded(body: list[ast.stmt], index: int) -> ast.stmt:
    """Top-level code that asks whether it is to run, and whether the module goes on if it fails. See toplevel.py."""
    first = body[0]
    guard = _at(first, ast.With([ast.withitem(_name(first, HOOK + "guard"))], body))
    node: ast.stmt = _at(first, ast.If(_hook(first, "begin", index), [guard], []))
    return node


def when_driving(node: ast.If, body: list[ast.stmt], otherwise: list[ast.stmt]) -> list[ast.stmt]:
    """A `__main__` block that can also be entered while its module is imported."""
    block = _at(node, ast.If(_at(node, ast.BoolOp(ast.Or(), [node.test, _hook(node, "drives")])), body, []))
    return [block, _at(node, ast.If(node.test, [_at(node, ast.Pass())], otherwise))] if otherwise else [block]


def _at(place: Any, node: Any) -> Any:
    node.lineno = node.end_lineno = place.lineno
    node.col_offset = node.end_col_offset = 0
    return node


def _name(place: ast.AST, name: str) -> ast.expr:
    node: ast.expr = _at(place, ast.Name(name, ast.Load()))
    return node


def _hook(place: ast.AST, name: str, *args: Any) -> ast.expr:
    values = [arg if isinstance(arg, ast.AST) else _at(place, ast.Constant(arg)) for arg in args]
    node: ast.expr = _at(place, ast.Call(_name(place, HOOK + name), values, []))  # type: ignore[arg-type]
    return node


def _do(place: ast.AST, name: str, *args: Any) -> ast.stmt:
    node: ast.stmt = _at(place, ast.Expr(_hook(place, name, *args)))
    return node


def _is_idle(loop: ast.While | ast.For) -> bool:
    """Whether the loop only keeps a window open, as `while True: screen.update()` does."""
    if not isinstance(loop, ast.While) or not isinstance(loop.test, ast.Constant) or not loop.test.value:
        return False
    return all(re.fullmatch(WAITS, ast.unparse(statement)) for statement in loop.body)


def _line_of_end(function: Function) -> int:
    """The line to show for a call that runs off the end of the function.

    That is its last line, unless the line is in a `return` or an inner function, which such a call has not run. Then it
    is the line on which its last statement starts.
    """
    last: ast.AST = function.body[-1]
    while not isinstance(last, ast.Return | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        inner = [part for block in BLOCKS for part in getattr(last, block, ())]
        if not inner:
            return function.end_lineno or function.lineno
        last = inner[-1]
    return function.body[-1].lineno


def _skippable(node: ast.stmt) -> ast.stmt:
    """Wraps a statement so that loading can go on past it.

    A `main()` that calls `input` may set up globals afterwards.
    """
    unless = _at(node, ast.If(_hook(node, "may_continue_loading"), [_at(node, ast.Pass())], [_at(node, ast.Raise())]))
    guarded: ast.stmt = _at(node, ast.Try([node], [_at(node, ast.ExceptHandler(None, None, [unless]))], [], []))
    return guarded


class Instrumenter(ast.NodeTransformer):
    """Adds the hooks to one file. They are told its lines with `offset` added, and the code keeps the real ones."""

    def __init__(self, offset: int) -> None:
        self._offset = offset
        self._in_traced_function = self._yields = False
        self._binds_globals = True
        self._lambdas: dict[int, int] = {}
        self._indexing: list[Indexing] = []
        """The nodes that index their `value`."""
        self._outermost: ast.stmt | None = None
        """Its guard looks at the globals after it, so an assignment needs no hook."""
        self.skipped_a_body = False

    def top_level(self, node: ast.stmt) -> list[ast.stmt]:
        self._outermost = node
        new = self.visit(node)
        return new if type(new) is list else [new]

    def without_body(self, node: Function | ast.ClassDef) -> list[ast.stmt]:
        """A definition whose code has been compiled before."""
        node.body, self.skipped_a_body = [_at(node, ast.Pass())], True
        return [self.generic_visit(node)]

    def report_indexing(self) -> None:
        for node in self._indexing:
            node.value = _hook(node.value, "indexed", node.value)

    def visit(self, node: Any) -> Any:
        return _VISITORS.get(type(node), Instrumenter.generic_visit)(self, node)

    def generic_visit(self, node: Any) -> Any:
        """Visits a node's children, except the leaves, which are most of the nodes."""
        for field in node._fields:
            held: Any = getattr(node, field, None)
            if type(held) in BRANCHES:
                setattr(node, field, self.visit(held))
            elif type(held) is list:
                visited = []
                for item in held:
                    new = self.visit(item) if type(item) in BRANCHES else item
                    visited += new if type(new) is list else [new]
                held[:] = visited
        return node

    def visit_FunctionDef(self, node: Function) -> ast.AST:
        end = _line_of_end(node)
        is_async = isinstance(node, ast.AsyncFunctionDef)
        outer = self._in_traced_function, self._binds_globals, self._yields
        self._in_traced_function, self._binds_globals, self._yields = not is_async, False, False
        self.generic_visit(node)
        start = int(ast.get_docstring(node, clean=False) is not None)
        if self._binds_globals:
            node.body[1:] = map(_skippable, node.body[1:])  # the first is the declaration, or the docstring
        is_generator = self._yields
        self._in_traced_function, self._binds_globals, self._yields = outer
        if is_async:
            node.body.insert(start, _do(node, "step"))
        elif is_generator:
            node.body[start:] = self._traced(node, node.body[start:], node.lineno, "finish_generator")
        else:
            node.body[start:] = self._traced(node, node.body[start:], end, "leave")
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def _traced(self, node: Function, body: list[ast.stmt], end: int, leave: str) -> list[ast.stmt]:
        parameters = [*node.args.posonlyargs, *node.args.args, *filter(None, [node.args.vararg]), *node.args.kwonlyargs]
        names = [_name(node, parameter.arg) for parameter in parameters if parameter.arg not in ("self", "cls")]
        enter = _hook(node, "enter", node.name, self._offset + node.lineno, _at(node, ast.Tuple(names, ast.Load())))
        return [
            _at(node, ast.If(enter, [_at(node, ast.Return(_hook(node, "skipped")))], [])),
            _at(node, ast.Try([*body, _do(node, "result", self._offset + end)], [], [], [_do(node, leave)])),
        ]

    def visit_Global(self, node: ast.Global) -> ast.AST:
        self._binds_globals = True
        return node

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        self.generic_visit(node)
        if not self._in_traced_function:
            return node
        self._yields = True
        node.value = _hook(node, "pause", node.value)
        return _hook(node, "resume", node)

    def visit_YieldFrom(self, node: ast.YieldFrom) -> ast.AST:
        self.generic_visit(node)
        if self._in_traced_function:
            self._yields = True
            node.value = _hook(node, "delegate", node.value)
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        if self._in_traced_function:
            node.value = _hook(node, "result", self._offset + node.lineno, *filter(None, [node.value]))
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        # A function is known by its name and line, so two on one line need different names.
        count = self._lambdas[node.lineno] = self._lambdas.get(node.lineno, 0) + 1
        outer, self._in_traced_function = self._in_traced_function, False
        self.generic_visit(node)
        self._in_traced_function = outer
        return _hook(node, "anonymous", node, f"lambda {count}" if count > 1 else "lambda")

    def visit_While(self, node: ast.While | ast.For) -> Any:
        tested = ast.walk(node.test) if isinstance(node, ast.While) else ()
        names = tuple(dict.fromkeys(operand.id for operand in tested if isinstance(operand, ast.Name)))
        is_idle = _is_idle(node)
        self.generic_visit(node)
        node.body.insert(
            0, _do(node, "round", self._offset + node.lineno, names if isinstance(node, ast.While) else None)
        )
        return _at(node, ast.If(_hook(node, "loop", self._offset + node.lineno, *[True] * is_idle), [node], []))

    visit_For = visit_While

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.ifs.insert(0, _hook(node.target, "step"))
        return node

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> Any:
        self.generic_visit(node)
        return [node, _do(node, "assigned")] if self._binds_globals and node is not self._outermost else node

    visit_AugAssign = visit_Assign

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        # A dataclass reads the text of an annotation such as `ClassVar[int]`.
        annotation, node.annotation = node.annotation, _name(node, "_")
        statements = self.visit_Assign(node)
        node.annotation = annotation
        return statements

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self._indexing.append(node)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if node.attr in ("__getitem__", "__setitem__"):
            self._indexing.append(node)
        return self.generic_visit(node)


_VISITORS: dict[type, Any] = {
    getattr(ast, name.removeprefix("visit_")): method
    for name, method in vars(Instrumenter).items()
    if name.startswith("visit_")
}
"""Quicker than looking each method up by its name."""
