"""Runs a case's own code, step by step, under the same budgets as the student's."""

import ast
from collections.abc import Callable
from itertools import islice
from types import CodeType
from typing import Any

from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.instrument import Instrumenter
from grader.languages.python.harness.lines import CASE_FILE, offsets
from grader.languages.python.harness.loader import Loader
from grader.languages.python.harness.monitor import HOOK, Monitor
from grader.model import wire
from grader.model.objects import IteratorItems

VALUE, CALL = HOOK + "value", HOOK + "call"


def drained(value: Any) -> Any:
    """Reads an iterator's items. A generator does its work while it is read, so that must happen within the budget."""
    if not hasattr(type(value), "__next__") or type(value).__module__ == "_io":
        return value
    items = IteratorItems(islice(value, IteratorItems.LIMIT + 1))
    items.cut = len(items) > IteratorItems.LIMIT
    return items


def encoded(value: Any) -> Any:
    try:
        return wire.encode(value)
    except RecursionError:
        return {"opaque": f"{type(value).__name__} nested too deep"}


class CaseScript:
    def __init__(self, request: dict[str, Any], loader: Loader, monitor: Monitor, printed: Callable[[], str]) -> None:
        self._request, self._loader, self._monitor, self._printed = request, loader, monitor, printed
        self._names: dict[str, Any] = {"__name__": "case", CALL: self._call}
        self._entered = self.can_print = False
        self.outcomes: list[dict[str, Any]] = []
        self.args: tuple[Any, ...] = ()
        self.args_before: Any = ()

    def run(self) -> Any:
        steps = [self._compiled(step) for step in self._request["script"]]
        self.can_print = self._request["stepwise"] and self._loader.can_print(
            {name for step in steps for name in step.co_names}
        )
        self._names |= self._loader.supplied
        self._look_up_needs()
        if self._request["traced"] and any(CALL in step.co_names for step in steps):
            self._monitor.recording = False  # building the input is no part of the student's work
        value = None
        for step in steps:
            if self._request["stepwise"]:
                self._report(step)
            else:
                value = self._value_of(step)
        return value

    def _look_up_needs(self) -> None:
        """Looks the names up again before each step, since the student's code may have reassigned them."""
        self._names |= self._loader.globals_now()
        for name in self._request["needs"]:
            self._names[name] = self._loader.need(name)

    def _value_of(self, step: CodeType) -> Any:
        self._look_up_needs()
        exec(step, self._names)
        return self._names.pop(VALUE, None)

    def _report(self, step: CodeType) -> None:
        start, value, stop = len(self._printed()), None, None
        try:
            value = self._value_of(step)
            if value is not None:
                self._names["_"] = value
            value = drained(value)
        except Exception as error:
            stop = self._loader.explained(error) or stop_for(error)
            if stop["reason"] != "exception" or self._monitor.stop:
                raise
        self.outcomes.append({"value": encoded(value), "output": self._printed()[start:], "stop": stop})

    def _call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        monitor = self._monitor
        if not self._entered:
            self._entered = True
            if not self._request["stepwise"]:
                self.args = (*args, *kwargs.values())
                self.args_before = encoded(self.args)
            monitor.recording = self._request["traced"] and not monitor.stop and not monitor.trace_cut
            monitor.calls = monitor.depth = 0
        self._loader.require_written(function)
        return function(*args, **kwargs)

    def _compiled(self, step: str) -> CodeType:
        tree = ast.parse(step)
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in self._request["needs"]:
                node.func, node.args = ast.Name(CALL, ast.Load()), [node.func, *node.args]
        if tree.body and isinstance(last := tree.body[-1], ast.Expr):
            tree.body[-1] = ast.copy_location(ast.Assign([ast.Name(VALUE, ast.Store())], last.value), last)
        instrumenter = Instrumenter(offsets[CASE_FILE])
        tree.body = [new for node in ast.fix_missing_locations(tree).body for new in instrumenter.top_level(node)]
        return compile(tree, CASE_FILE, "exec", dont_inherit=True)
