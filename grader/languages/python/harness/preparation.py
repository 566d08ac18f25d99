"""Keeps the student's own top-level code from affecting a case.

Beyond what toplevel.py abandons, a statement is abandoned when it calls the graded function or a recursive helper of
it, and one that changes the case's data is left out of a second loading. The `__main__` block runs only as far as it
sets up what the case needs. Any of this might spoil right work, so `forgave` asks for a try with another loading.
"""

import ast
import math
from functools import cached_property
from types import FrameType
from typing import Any

from grader.languages.python.harness.driver_code import TopLevelStatement
from grader.languages.python.harness.lines import CO_OPTIMIZED, is_students
from grader.languages.python.harness.monitor import CALLED_TOO_EARLY, Monitor
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.streams import Input
from grader.languages.python.harness.toplevel import ForgivingTopLevel, RunningStatement
from grader.model import wire

MOST_LEFT_OUT = 20


class Preparation(ForgivingTopLevel):
    """One loading of the project for one call. `left_out` is carried from each loading to the next."""

    def __init__(
        self,
        project: Project,
        monitor: Monitor,
        request: dict[str, Any],
        stdin: Input,
        starts: tuple[str, ...],
        values: dict[str, Any],
        left_out: set[TopLevelStatement],
    ) -> None:
        super().__init__(project, monitor, (*request["function"], *request["needs"], *request["globals"]), starts)
        self._graded, self._plain, self._stdin = tuple(request["function"]), request["loading"] == "plain", stdin
        self._left_out, self._as_script = left_out, request["loading"] == "script"
        self.given = {name: wire.decode(value) for name, value in values.items()}
        """The case's globals."""
        self._values = values
        self._intact = True
        self.forgave: set[str] = set()
        """The values for `Run.forgave` that apply."""
        self.skipped_input: dict[str, Any] | None = None
        if self._plain:
            self.needed_share = math.inf

    def supply(self, namespace: dict[str, Any]) -> None:
        namespace.update(self.supplied | self.given if self.loading else self.supplied)

    def drives(self, frame: FrameType) -> bool:
        is_start = frame.f_code.co_filename in map(self.project.filename, self.starts)
        return self.loading and not self._plain and is_start and is_students(frame.f_code)

    def admits(self, running: RunningStatement) -> bool:
        statement = running.statement
        if not self.loading or (statement.inert and not statement.is_driver):
            return True
        if statement in self._left_out or (
            statement.is_driver and not self._as_script and not self.is_needed(statement)
        ):
            return False
        self._stdin.read_on.clear()
        return super().admits(running)

    def is_endless(self, statement: TopLevelStatement) -> bool:
        self.forgave.add("driver" if statement.is_driver else "set-up")
        return not self._plain and super().is_endless(statement)

    def supervise(self, running: RunningStatement) -> None:
        super().supervise(running)
        self.monitor.off_limits = self._off_limits(running)

    def _off_limits(self, running: RunningStatement) -> tuple[str, ...]:
        """The functions that a statement may not call.

        These are the graded function under any name or wrapper, and its recursive helpers. The helpers are allowed if
        the statement sets up data that the graded function needs.
        """
        if self._plain and self.is_needed(running.statement):
            return ()
        graded = self._graded
        for bound in [running.namespace[name] for name in graded if name in running.namespace]:
            codes = (getattr(function, "__code__", None) for function in (bound, getattr(bound, "__wrapped__", None)))
            graded += tuple(code.co_name for code in codes if code and code.co_name not in graded)
        data, workers = self.project.dependencies(self.starts).data_and_workers(graded)
        return graded + workers if workers and data.isdisjoint(running.statement.changes) else graded

    def forgives(self, running: RunningStatement, error: BaseException | None) -> bool:
        if not self.loading:
            return False
        statement = running.statement
        if self.monitor.stop is CALLED_TOO_EARLY:
            self.forgave.add("set-up" if self._builds_data(statement) else "driver")
        if self._stdin.read_on:
            self.skipped_input = self.skipped_input or {"reason": "input", "line": self._stdin.read_on.pop()}
            self.blame(statement, self.skipped_input)
        self.restore_given(running.namespace)
        if statement.inert:
            return False
        intact, self._intact = self._intact, not self.given or self.given == self._original
        # Work that was cut short would be graded half done, so it is undone too.
        spoilt = (intact and not self._intact) or (running.was_cut and self.is_needed(statement))
        if spoilt and len(self._left_out) < MOST_LEFT_OUT:
            self._left_out.add(statement)
            if running.was_cut:
                self.forgave.add("driver" if statement.is_driver else "set-up")
        return super().forgives(running, error)

    @cached_property
    def _original(self) -> dict[str, Any]:
        return {name: wire.decode(value) for name, value in self._values.items()}

    def _builds_data(self, statement: TopLevelStatement) -> bool:
        """Whether it stores into what the graded function reads, and neither prints nor tests, as a driver would."""
        if statement.is_driver or self.given or type(statement.nodes[0]) is ast.Assert or "print" in statement.mentions:
            return False
        data = self.project.dependencies(self.starts).data_and_workers(self._graded)[0]
        return not data.isdisjoint(statement.changes)

    def note_failure(self, statement: TopLevelStatement, error: BaseException) -> None:
        if isinstance(error, SystemExit | EOFError):
            return
        if self.skipped_input and any(self.failures.get(name) is self.skipped_input for name in statement.mentions):
            self.blame(statement, self.skipped_input)
        else:
            super().note_failure(statement, error)

    def after_assignment(self, frame: FrameType) -> None:
        self.restore_given(frame.f_globals)
        if frame.f_code.co_name != "<module>" and not frame.f_code.co_flags & CO_OPTIMIZED:  # a class body
            self.restore_given(frame.f_locals)

    def restore_given(self, namespace: dict[str, Any]) -> None:
        """Sets the case's globals again where the student's code has assigned its own values to them."""
        for name, value in self.given.items():
            current = namespace.get(name, value)
            if current is not value:
                aliases = [other for other, held in namespace.items() if held is current and isinstance(held, list)]
                namespace.update(dict.fromkeys([name, *aliases], value))
