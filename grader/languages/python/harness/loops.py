"""Tells a stuck loop from a slow one, by watching a few of its rounds.

Within the budget, a loop is stopped only on a proof: it touches nothing but plain data and pure built-ins, and all that
can steer it comes back to the same state. Its rounds then repeat for ever, or until memory or another limit gives out.
Once the budget is spent the case has failed anyway, and weaker signs may name the loop.
Until then, watching must not show: it runs none of the student's code, and keeps no value alive, such as an open file.
"""

import _signal  # type: ignore[import-not-found]
import builtins
import io
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from types import FrameType, ModuleType
from typing import Any

from grader.languages.python.harness.lines import locals_of
from grader.languages.python.harness.loop_plans import LoopPlan
from grader.languages.python.harness.sketch import show

STATE_SIZE = 3000
PROOF_ROUNDS = 24
"""One watch tries a proof in at most this many rounds."""
PURE_NAMES = (
    "abs all any bool chr divmod enumerate float int len list max min ord pow print range reversed round sorted"
)
PURE = tuple(getattr(builtins, name) for name in f"{PURE_NAMES} str sum tuple zip".split())
SCALARS = (int, bool, float, str, type(None))
TIMERS = [getattr(_signal, name) for name in ("SIGALRM", "SIGVTALRM", "SIGPROF") if hasattr(_signal, name)]
_print, _UNBOUND = print, object()


class _Loop:
    def __init__(self, frame: FrameType | None) -> None:
        # The frame is kept so that no later frame gets its id. A proof does not need that, since it allows no call.
        self.frame = frame
        self.is_proven = False
        self.rounds = 0
        self.began_late = False
        self.unchanged: dict[str, Any] | None = None
        self.shown: dict[str, str] = {}
        self.tested: list[str] = []
        self.call_counts: set[int] = set()
        self.local_states: set[Any] = set()
        self.whole_states: set[Any] = set()
        self.steering_states: list[Any] = []
        self.plan: LoopPlan | None = None

    def note_changes(self, tested: tuple[str, ...], local: dict[str, Any], visible: dict[str, Any]) -> None:
        if self.unchanged is None:
            self.tested = _variables(tested, visible)
            names = self.tested or _variables(local, visible)
            self.unchanged = {name: _state(visible[name]) for name in names}
            self.shown = {name: show(visible[name]) for name in names[:20]}
        self.unchanged = {name: old for name, old in self.unchanged.items() if _state(visible.get(name)) == old}

    def is_hanging(self) -> bool:
        """Whether only its test can end it, nothing that the test reads has changed, and no other code ran."""
        still = self.tested and self.unchanged is not None and len(self.unchanged) == len(self.tested)
        return bool(still and len(self.call_counts) == 1 and self.plan and self.plan.hangs_on_its_test)

    def variables(self) -> dict[str, str]:
        return dict([(name, text) for name, text in self.shown.items() if name in (self.unchanged or ())][:6])


class LoopWatch:
    def __init__(self, plan_of: Callable[[FrameType, int], LoopPlan | None], *, over_budget: bool) -> None:
        self._plan_of, self._over_budget, self._proofs_left = plan_of, over_budget, PROOF_ROUNDS
        self._loops: dict[tuple[int, int], _Loop] = {}

    def begin(self, frame: FrameType, line: int) -> None:
        """Notes a loop that starts during the watch.

        It is inside the loop that used up the budget, so it is not blamed.
        """
        loop = self._loops[id(frame), line] = self._new_loop(frame)
        loop.began_late = True

    def _new_loop(self, frame: FrameType) -> _Loop:
        return _Loop(frame if self._over_budget else None)

    def repeats(self, frame: FrameType, line: int, tested: tuple[str, ...] | None, calls: int) -> dict[str, Any] | None:
        """A stop, if this round of a `while` loop shows that it is stuck. `calls` counts the run's calls so far."""
        loop = self._loops.setdefault((id(frame), line), self._new_loop(frame))
        loop.rounds += 1
        if tested is None or loop.rounds > 100:
            return None
        loop.call_counts.add(calls)
        if loop.rounds == 1 and not loop.began_late:
            loop.plan = self._plan_of(frame, line)
        plan = loop.plan if loop.plan and loop.plan.is_plain and self._proofs_left else None
        if not plan and not self._over_budget:
            return None
        local = _without_internals(locals_of(frame))
        visible = _without_internals(frame.f_globals) | local
        stuck = False
        if plan:
            state = _steering_state(plan, frame, visible)
            self._proofs_left = self._proofs_left - 1 if state else 0
            loop.steering_states.append((state, calls))
            times = loop.steering_states.count((state, calls)) if state else 0
            loop.is_proven |= times == 2
            # One more cycle shows which variables never change.
            stuck = times == 3
        if self._over_budget or loop.is_proven:
            loop.note_changes(tested, local, visible)
        if self._over_budget and not stuck:
            stuck = _seen(loop.local_states, _state(local)) and _seen(loop.whole_states, _state(visible))
        return {"reason": "loop", "line": line, "variables": loop.variables()} if stuck else None

    def busiest(self) -> dict[str, Any]:
        """The stop for a run in which nothing repeated. It names the loop that made the most rounds."""
        running = [(loop.rounds, line, loop) for (_, line), loop in self._loops.items() if not loop.began_late]
        rounds, line, loop = max(running, key=lambda loop: loop[:2], default=(0, 0, None))
        if not loop or rounds < 10:
            return {"reason": "steps"}
        return {"reason": "loop" if loop.is_hanging() else "steps", "line": line, "variables": loop.variables()}


def _steering_state(plan: LoopPlan, frame: FrameType, visible: dict[str, Any]) -> tuple[Any, ...] | None:
    """An exact copy of all that decides the loop's course, or None if something unknown may play a part."""
    names = plan.steering | plan.tallies
    if names.intersection(frame.f_code.co_freevars) or any(name.startswith("__") for name in names):
        return None
    if len(sys._current_frames()) > 1 or any(callable(_signal.getsignal(timer)) for timer in TIMERS):
        return None
    values = {name: visible.get(name, frame.f_builtins.get(name, _UNBOUND)) for name in sorted(names)}
    tallies = [values[name] for name in values if name in plan.tallies]
    holds_lists = any(type(values[name]) not in SCALARS for name in plan.tallies if name not in plan.appended_to)
    if any(type(value) not in (*SCALARS, list, tuple) for value in tallies if value is not _UNBOUND):
        return None
    if plan.printed & plan.tallies and holds_lists:
        return None
    if values.get("print", _print) is not _print or not isinstance(sys.stdout, io.TextIOWrapper | io.StringIO):
        return None
    parts: list[Any] = [type(value) for value in tallies]
    places: dict[int, int] = {}
    pending = [values[name] for name in values if name in plan.steering]
    while pending:
        value = pending.pop()
        kind = type(value)
        parts.append(kind)
        if kind in (*SCALARS, range) and value == value:  # a NaN is found in a list only by its identity
            parts.append(repr(value) if kind in (float, range) else value)
        elif id(value) in places:
            parts.append([places[id(value)]])
        elif kind in (list, tuple, dict) and len(parts) + len(pending) + len(value) < STATE_SIZE:
            places[id(value)] = len(places)
            parts.append(len(value))
            pending += [*value, *value.values()] if kind is dict else value
        elif value is _UNBOUND or any(value is function for function in PURE):
            parts.append(id(value))
        else:
            return None
    has_floats = plan.makes_floats or any(part is float for part in parts)
    if (plan.mixes_tallies and has_floats) or any(id(value) in places for value in tallies if type(value) is list):
        return None
    return tuple(parts)


def _without_internals(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if type(name) is str and not name.startswith("__")}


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
