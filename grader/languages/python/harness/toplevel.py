"""Decides what becomes of each top-level statement. A module runs whole, and asks before and after each of them."""

import builtins
import time
from collections.abc import Iterable
from importlib import import_module
from types import FrameType
from typing import Any

from grader.languages.python.harness.driver_code import TopLevelStatement
from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.lines import CASE_FILE, offsets
from grader.languages.python.harness.loop_plans import LoopPlan
from grader.languages.python.harness.monitor import LOADING_STEPS, Halt, Monitor
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.source import Source

UNNEEDED_SHARE, DRIVER_SHARE, NEEDED_SHARE = 0.05, 0.25, 0.6
"""How much of the time limit one statement may take: if the case cannot depend on it, if the case can but it is under
the `__main__` guard, and otherwise."""

_clock = time.process_time


class RunningStatement:
    """A statement that has begun."""

    def __init__(self, source: Source, statement: TopLevelStatement, namespace: dict[str, Any]) -> None:
        self.source, self.statement, self.namespace = source, statement, namespace
        self.since: float | None = None
        self.was_cut = False


class TopLevel:
    """Runs every statement as Python would, and gives each module the names of the given files."""

    def __init__(self, project: Project, monitor: Monitor) -> None:
        self.project, self.monitor = project, monitor
        self.supplied: dict[str, Any] = {}
        """The names of the given modules."""
        self.namespaces: dict[int, dict[str, Any]] = {}
        """Of the modules that have started to load."""
        self._given_classes: dict[str, type] = {}
        self._running: list[RunningStatement] = []

    def install(self) -> None:
        """Takes charge of the modules that load from now on, the given ones first."""
        self.monitor.top_level = self
        for module in map(import_module, self.project.given):
            self.supplied |= {name: value for name, value in vars(module).items() if not name.startswith("_")}
        self._given_classes = {
            name: value
            for name, value in self.supplied.items()
            if isinstance(value, type) and value.__module__ in self.project.given
        }

    def drives(self, frame: FrameType) -> bool:
        """Whether the module's `__main__` block is to be looked at, though the module is imported."""
        return False

    def begin(self, frame: FrameType, index: int) -> bool:
        """Whether the statement is to run."""
        source, namespace = self.project.source_of(frame.f_code), frame.f_globals
        if id(namespace) not in self.namespaces:
            self.namespaces[id(namespace)] = namespace
            self.supply(namespace)
        running = RunningStatement(source, source.statements[index], namespace)
        if not self.admits(running):
            return False
        self._running.append(running)
        return True

    def end(self, error: BaseException | None) -> bool:
        """Whether the module goes on in spite of the error."""
        running = self._running.pop()
        running.namespace.update(self._given_classes)  # they replace the student's copies
        return self.forgives(running, error)

    def plan_of(self, frame: FrameType, line: int) -> LoopPlan | None:
        code = frame.f_code
        return None if code.co_filename == CASE_FILE else self.project.source_of(code).plan_of(line)

    def catches_overflow(self, frame: FrameType | None) -> bool:
        """Whether this frame, or one around it, is ready for a RecursionError."""
        while frame:
            code = frame.f_code
            is_counted = code.co_filename in offsets and code.co_filename != CASE_FILE
            if is_counted and frame.f_lineno in self.project.source_of(code).guarded_lines:
                return True
            frame = frame.f_back
        return False

    def supply(self, namespace: dict[str, Any]) -> None:
        namespace.update(self.supplied)

    def admits(self, running: RunningStatement) -> bool:
        return True

    def forgives(self, running: RunningStatement, error: BaseException | None) -> bool:
        return False


class ForgivingTopLevel(TopLevel):
    """While `loading`, a statement that fails, exits, asks for input or never ends is abandoned, and the rest run.

    `needs` are the names that will be used afterwards. A statement that they can depend on gets time to finish.
    """

    def __init__(self, project: Project, monitor: Monitor, needs: Iterable[str], starts: tuple[str, ...] = ()) -> None:
        super().__init__(project, monitor)
        self.loading = True
        self.needs, self.starts = tuple(needs), starts or (project.main,)
        self.failures: dict[str | None, dict[str, Any]] = {}
        """Why a name may be unbound: the first failed statement that mentions it."""
        self.failed_bindings: dict[str, dict[str, Any]] = {}
        """The same, for the failed statements that were to define it."""
        self.needed_share = NEEDED_SHARE

    def is_needed(self, statement: TopLevelStatement) -> bool:
        return statement in self.project.dependencies(self.starts).needed(self.needs)

    def admits(self, running: RunningStatement) -> bool:
        if not self.loading or running.statement.inert:
            return True
        statement, slow = running.statement, self.project.slow
        was_slow = slow and (statement.line, running.source.text_of(statement)) in slow
        if was_slow and (not self.is_needed(statement) or self.is_endless(statement)):
            return False
        self.supervise(running)
        return True

    def is_endless(self, statement: TopLevelStatement) -> bool:
        return statement in self.project.dependencies(self.starts).endless

    def supervise(self, running: RunningStatement) -> None:
        self.monitor.supervise(lambda: self._may_go_on(running))

    def _may_go_on(self, running: RunningStatement) -> bool:
        now, statement = _clock(), running.statement
        running.since = running.since or now
        share = (now - running.since) / self.project.seconds
        has_steps = self.monitor.steps <= LOADING_STEPS
        if has_steps and share <= UNNEEDED_SHARE:
            return True
        if self.is_needed(statement):
            if has_steps and share <= DRIVER_SHARE if statement.is_driver else share <= self.needed_share:
                return True
            self.project.dependencies(self.starts).endless.add(statement)
        self.project.slow.add((statement.line, running.source.text_of(statement)))
        running.was_cut = True
        return False

    def forgives(self, running: RunningStatement, error: BaseException | None) -> bool:
        if not self.loading:
            if isinstance(error, EOFError):
                self.note_failure(running.statement, error)
            return isinstance(error, EOFError)
        if running.statement.inert:
            return False
        if self._running:  # it belongs to a module that another statement imports
            self.supervise(self._running[-1])
        else:
            self.monitor.restart(LOADING_STEPS, traced=False)
        if error is not None and not isinstance(error, Halt):
            self.note_failure(running.statement, error)
        return True

    def note_failure(self, statement: TopLevelStatement, error: BaseException) -> None:
        unbound = error.name if isinstance(error, NameError) else None
        self.blame(statement, (unbound and self.failures.get(unbound)) or stop_for(error), unbound)

    def blame(self, statement: TopLevelStatement, stop: dict[str, Any], unbound: str | None = None) -> None:
        names = [name for name in statement.mentions if name != unbound and not hasattr(builtins, name)]
        self.failures = dict.fromkeys(names, stop) | self.failures
        self.failed_bindings = dict.fromkeys(statement.defines | statement.assigns, stop) | self.failed_bindings
