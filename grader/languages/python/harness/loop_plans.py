"""Reads from a `while` loop's text which variables can decide whether it ends. loops.py has the proof that uses it."""

import ast
from collections.abc import Iterator
from typing import Any

PLAIN_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr, ast.Delete, ast.Pass, ast.Break, ast.Continue)
OPAQUE = (ast.Lambda, ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)
LEAVING = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom, ast.Await, ast.Assert)
TOTAL = (ast.Add, ast.Sub, ast.Mult)
"""Whether these operators raise depends only on types, unless a huge integer meets a float."""


class LoopPlan:
    """A *tally* is a variable that the loop only adds to, stores in other tallies or prints. The others *steer*."""

    def __init__(self, loop: ast.While) -> None:
        self.is_plain = True
        """Every statement that can finish is one whose effects are known."""
        self.steering: set[str] = set()
        self.printed: set[str] = set()
        self._sources: dict[str, set[str]] = {}
        """For each variable that is changed, those that flow into it."""
        self._rebound: set[str] = set()
        self._changed_in_place: set[str] = set()
        self.appended_to: set[str] = set()
        self._in_sums: set[str] = set()
        """The variables that are calculated with in a `print`."""
        self._steer(loop.test)
        self._block(loop.body)
        read = self.printed.union(*self._sources.values())
        # Such a name could stand for a list that another name has too.
        self.steering |= (self._rebound & self._changed_in_place) | (self.appended_to & read)
        self.steering |= read - self._sources.keys()
        for _round in self._sources:
            self.steering.update(*(self._sources.get(name, ()) for name in tuple(self.steering)))
        self.tallies = self._sources.keys() - self.steering
        self.mixes_tallies = bool(self.tallies & self._in_sums) or any(
            self._sources[name] & (self.tallies - {name}) for name in self.tallies
        )
        nodes = list(ast.walk(loop))
        self.makes_floats = any(_makes_a_float(node) for node in nodes)
        stored = (node for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
        self.is_plain &= not any(node.id == "print" for node in stored)
        self.hangs_on_its_test = _hangs_on_its_test(loop, nodes)

    def _block(self, block: list[ast.stmt]) -> None:
        for node in block:
            if isinstance(node, ast.If | ast.While | ast.For):
                self._steer(*((node.target, node.iter) if isinstance(node, ast.For) else (node.test,)))
                self._block(node.body + node.orelse)
            elif isinstance(node, PLAIN_STATEMENTS):
                self._statement(node)
            # A round that comes to its end has begun neither of these, since no `try` is allowed.
            elif not isinstance(node, ast.Return | ast.Raise):
                self.is_plain = False

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value):
                self._flow(value, name, self._rebound)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _are_pairs(targets, values):
                for target, value in zip(targets, values, strict=True):
                    self._flow(value, getattr(target, "id", ""), self._rebound)
            case ast.AugAssign(ast.Name(name), operator, value) if isinstance(operator, TOTAL):
                self._flow(value, name, self._changed_in_place)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [value], [])):
                self.appended_to.add(name)
                self._flow(value, name, self._changed_in_place)
            case ast.Expr(ast.Call(ast.Name("print") as function, values, keywords)):
                self._steer(function, *keywords)
                for value in values:
                    names = set(self._operands(value))
                    self.printed |= names
                    self._in_sums.update(() if isinstance(value, ast.Name) else names)
            case _:
                self._steer(node)

    def _flow(self, value: ast.expr, name: str, how: set[str]) -> None:
        how.add(name)
        self._sources.setdefault(name, set()).update(self._operands(value))

    def _operands(self, node: ast.expr) -> Iterator[str]:
        """The variables of a sum or a product. Those that are used in any other way steer."""
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.BinOp) and isinstance(node.op, TOTAL):
            yield from self._operands(node.left)
            yield from self._operands(node.right)
        else:
            self._steer(node)

    def _steer(self, *parts: ast.AST) -> None:
        for part in parts:
            for node in ast.walk(part):
                if isinstance(node, ast.Name):
                    self.steering.add(node.id)
                elif (
                    isinstance(node, OPAQUE)
                    or getattr(node, "attr", "").startswith(("_", "gi_"))
                    or _asks_identity(node)
                ):
                    self.is_plain = False


def _are_pairs(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    are_names = all(isinstance(target, ast.Name) for target in targets)
    return are_names and len(targets) == len(values) and not any(isinstance(value, ast.Starred) for value in values)


def _asks_identity(node: ast.AST) -> bool:
    """Equal states can differ in which of their numbers and texts are the same object."""
    pairs = zip(node.ops, node.comparators, strict=True) if isinstance(node, ast.Compare) else ()
    return any(isinstance(sign, ast.Is | ast.IsNot) and getattr(right, "value", 0) is not None for sign, right in pairs)


def _makes_a_float(node: Any) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, float | complex)
    return isinstance(node, ast.Div | ast.Pow) or getattr(node, "id", "") in ("float", "pow")


def _hangs_on_its_test(loop: ast.While, nodes: list[ast.AST]) -> bool:
    """Whether only its test ends the loop, and the loop assigns nothing that the test reads."""
    tested = list(ast.walk(loop.test))
    calls = (getattr(node.func, "id", "") for node in tested if isinstance(node, ast.Call))
    changed = {_name(node) for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)}
    return (
        all(name == "len" for name in calls)
        and not any(isinstance(node, LEAVING) for node in nodes)
        and not changed.intersection(filter(None, map(_name, tested)))
    )


def _name(node: Any) -> str:
    """Returns the name of a variable or a field, or of the one that is indexed."""
    return _name(node.value) if isinstance(node, ast.Subscript) else getattr(node, "id", getattr(node, "attr", ""))
