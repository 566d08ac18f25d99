"""Tells a stuck loop from a slow one, by watching it a little longer after the step budget is spent."""

from collections import deque
from collections.abc import Iterable, Mapping
from types import FrameType, ModuleType
from typing import Any

from grader.languages.python.harness.sketch import show

STATE_SIZE = 3000


class _Loop:
    def __init__(self, frame: FrameType) -> None:
        # The frame is kept so that no later frame gets its id.
        self.frame = frame
        self.rounds = 0
        self.began_late = False
        self.unchanged: dict[str, Any] | None = None
        self.shown: dict[str, str] = {}
        self.local_states: set[Any] = set()
        self.whole_states: set[Any] = set()

    def variables(self) -> dict[str, str]:
        return dict([(name, text) for name, text in self.shown.items() if name in (self.unchanged or ())][:6])


class LoopWatch:
    def __init__(self) -> None:
        self._loops: dict[tuple[int, int], _Loop] = {}

    def begin(self, frame: FrameType, line: int) -> None:
        """Notes a loop that starts during the watch.

        It is inside the loop that used up the budget, so it is not blamed.
        """
        loop = self._loops[id(frame), line] = _Loop(frame)
        loop.began_late = True

    def repeats(self, frame: FrameType, line: int, tested: tuple[str, ...] | None) -> dict[str, Any] | None:
        """A stop, if this round of a `while` loop starts in exactly the same state as an earlier one."""
        loop = self._loops.setdefault((id(frame), line), _Loop(frame))
        loop.rounds += 1
        if tested is None or loop.rounds > 100:
            return None
        local = _without_internals(frame.f_locals)
        visible = _without_internals(frame.f_globals) | local
        if loop.unchanged is None:
            names = _variables(tested, visible) or _variables(local, visible)
            loop.unchanged = {name: _state(visible[name]) for name in names}
            loop.shown = {name: show(visible[name]) for name in names[:20]}
        loop.unchanged = {name: old for name, old in loop.unchanged.items() if _state(visible.get(name)) == old}
        if _seen(loop.local_states, _state(local)) and _seen(loop.whole_states, _state(visible)):
            return {"reason": "loop", "line": line, "variables": loop.variables()}
        return None

    def busiest(self) -> dict[str, Any]:
        """The stop for a run in which nothing repeated. It names the loop that made the most rounds."""
        running = [(loop.rounds, line, loop) for (_, line), loop in self._loops.items() if not loop.began_late]
        rounds, line, loop = max(running, key=lambda each: each[:2], default=(0, 0, None))
        if not loop or rounds < 10:
            return {"reason": "steps"}
        return {"reason": "steps", "line": line, "variables": loop.variables()}


def _without_internals(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not name.startswith("__")}


def _variables(names: Iterable[str], values: dict[str, Any]) -> list[str]:
    """The names that hold data. At the top level, functions and modules are among the local variables too."""
    known = (name for name in names if name in values)
    return [name for name in known if not callable(values[name]) and not isinstance(values[name], ModuleType)]


def _seen(states: set[Any], state: Any) -> bool:
    known = state in states
    states.add(state)
    return known


def _state(root: Any) -> Any:
    """A copy of a value that can be compared. One that is too large, or cannot be looked into, equals nothing."""
    parts: list[Any] = []
    pending, visited = [root], set()
    while pending:
        value = pending.pop()
        if len(parts) + len(pending) > STATE_SIZE:
            return object()
        if value is None or type(value) in (int, bool, float, str, bytes, complex, range):
            parts.append(value)
        elif id(value) in visited or callable(value) or isinstance(value, ModuleType):
            parts.append(type(value).__name__)
        elif isinstance(value, dict | list | tuple | set | frozenset | deque):
            visited.add(id(value))
            parts.append(len(value))
            pending += [*value.keys(), *value.values()] if isinstance(value, dict) else value
        elif hasattr(value, "__dict__"):
            visited.add(id(value))
            pending.append(vars(value))
        else:
            return object()
    return tuple(parts)
