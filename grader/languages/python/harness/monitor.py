"""Counts steps and depth, and records the trace. Instrumented code calls these methods.

A stop cannot be swallowed. Once there is one, every call and every round of a loop raises it again, and a
loop's own check sits outside any `try` in its body, so the stack always unwinds. Code that is ready for a
RecursionError gets one in place of the stop for depth, and goes on with the steps that it has left.
"""

import builtins
import sys
from collections.abc import Callable, Generator
from functools import wraps
from types import FrameType
from typing import Any, NoReturn, Protocol

from grader.languages.python.harness.lines import first_line, line_of, offsets
from grader.languages.python.harness.loop_plans import LoopPlan
from grader.languages.python.harness.loops import LoopWatch
from grader.languages.python.harness.sketch import sketch, sketches

HOOK = "@grade_"
"""The Monitor's methods are builtins under this prefix. No name in source code can start with it."""
HOOKS = (
    "enter", "skipped", "result", "leave", "step", "loop", "round", "anonymous", "indexed",
    "pause", "resume", "delegate", "finish_generator", "assigned", "may_continue_loading", "begin", "drives",
)  # fmt: skip
LOADING_STEPS = 2_000_000
"""The steps for a top-level statement that no case needs."""
USUAL_DEPTH = 1_000
"""Python's own limit. Top-level code may always go this deep, and no RecursionError comes sooner."""
STEPS_BETWEEN_LOOKS = 64
TRACE_READS = 6_000
DETAILED_EVENTS = 400
"""Detailed sketches are slow, so only the beginning of a trace has them."""
OVERTIME_STEPS = range(400, 2_000)
"""A run that is over budget is watched for a tenth of the budget more, within these bounds."""
FIRST_WATCH, WATCH_STEPS, WATCH_FACTOR = 20_000, 1_000, 8
"""Within the budget, loops are watched for a while after this many steps, and again each time they have multiplied."""
FRAMES_SHOWN = 200
OVERFLOWS = 1_000
"""Code that catches more RecursionErrors than this only tries again without end."""
ASKED_FOR_INPUT, CALLED_TOO_EARLY = {"reason": "exit"}, {"reason": "exit"}
TAMPERING = {"reason": "tampering"}
_UNSET, _BARE = object(), object()


class Halt(BaseException):
    """Unwinds the student's code. The reason is in Monitor.stop."""


class Guard(Protocol):
    """What top-level statements report to. See toplevel.py."""

    def drives(self, frame: FrameType) -> bool: ...

    def begin(self, frame: FrameType, index: int) -> bool: ...

    def end(self, error: BaseException | None) -> bool: ...

    def plan_of(self, frame: FrameType, line: int) -> LoopPlan | None: ...

    def catches_overflow(self, frame: FrameType) -> bool: ...


def _is_forged(frame: FrameType, start: int) -> bool:
    """Whether code reports a call from anywhere but the function's first line, where the hook for that is."""
    offset = offsets.get(frame.f_code.co_filename)
    return offset is not None and offset + frame.f_lineno != start


class Monitor:
    top_level: Guard
    stepper: Any
    """What the hooks of line_hooks.py report to."""

    def __init__(self) -> None:
        self.on_return: Callable[[FrameType, Any], None] | None = None
        """Gets the frame and the value of each outermost call."""
        self.reset(0, 0)

    def install(self) -> None:
        vars(builtins).update({HOOK + name: getattr(self, name) for name in HOOKS} | {HOOK + "guard": self})

    def reset(self, depth: int, events: int) -> None:
        """Prepares for the next call.

        One monitor serves a whole process, because loaded code keeps a reference to it.
        """
        self._depth_budget, self._events = depth, events
        self._shown_from = max(depth - FRAMES_SHOWN, depth // 2, 1)
        """The depth from which frames go into the stop of a run that is too deep."""
        self.proxy_for: Callable[[Any], Any] | None = None
        self.on_assignment: Callable[[Any], None] | None = None
        self.off_limits: tuple[str, ...] = ()
        """Functions that may not be called yet, because the module is still loading."""
        self.is_program = self.loading = False
        self.marks = 0
        """How many a turtle has made."""
        self._paused: dict[int, list[Any]] = {}
        """The calls of generators that wait at a `yield`, by the ids of their frames."""
        self.stand_in: dict[str, Any] | None = None
        self.restart(0, traced=False)

    def restart(self, steps: int, *, traced: bool) -> None:
        self.steps = self.calls = self.depth = self.reads = self._overflows = 0
        self.stop: dict[str, Any] | None = None
        self._overflow: dict[str, Any] | None = None
        """The stop that the first RecursionError stood for."""
        self.trace: list[Any] = []
        self.prints: list[list[int]] = []
        self.recording, self.trace_cut = traced, False
        self._stack: list[list[Any]] = []
        """Each call's name, caller's line, arguments, line of return, value and first line."""
        self._budget = steps
        self._watch_from(FIRST_WATCH)
        self._last_step = steps + min(max(steps // 10, OVERTIME_STEPS.start), OVERTIME_STEPS.stop)
        self._may_go_on: Callable[[], bool] | None = None

    def _watch_from(self, steps: int) -> None:
        self._limit = steps if steps + WATCH_STEPS < self._budget else self._budget
        self._loops: LoopWatch | None = None

    def supervise(self, may_go_on: Callable[[], bool]) -> None:
        """Starts counting again with no budget, and asks every few steps whether the code may go on."""
        self.restart(1, traced=False)
        self._may_go_on = may_go_on

    def halt(self, stop: dict[str, Any]) -> NoReturn:
        if not self.stop:
            self.stop, self._limit, self.recording = self._cause_of(stop), -1, False
        raise Halt

    def _cause_of(self, stop: dict[str, Any]) -> dict[str, Any]:
        """Code that catches a RecursionError and then uses up its steps is an endless recursion."""
        return self._overflow if self._overflow and stop["reason"] == "steps" else stop

    def record(self, event: tuple[Any, ...]) -> None:
        self.trace.append(event)
        if len(self.trace) >= self._events:
            self.recording, self.trace_cut = False, True

    def indexed(self, value: Any) -> Any:
        """What `value[i]` is to use in place of `value`."""
        return self.proxy_for(value) if self.recording and self.proxy_for else value

    def note_printing(self, size: int, line: Callable[[], int | None]) -> None:
        """Notes a print in the trace. `size` is how many bytes of output there are now."""
        if self.prints and self.prints[-1][0] == len(self.trace):
            self.prints[-1][2] = size
        else:
            self.prints.append([len(self.trace), line() or 0, size])

    def enter(self, name: str, start: int, args: tuple[Any, ...], caller: int = 2) -> bool:
        """Counts and records a call made `caller` frames up, and returns whether it is to be skipped."""
        if self.stand_in and self._skips(name, start):
            self._skipped = args
            return self.step()
        self.steps += 1
        if self.steps > self._limit:
            self._over_budget()
        if name in self.off_limits:
            self.halt(CALLED_TOO_EARLY)
        self.calls += 1
        level, line = len(self._stack), 0
        # Asking for the line is slow, and only the trace and the innermost frames of a stop show it.
        if self.recording or level >= self._shown_from:
            line = line_of(sys._getframe(caller)) if level or self.is_program else 0
            if self.recording:
                if _is_forged(sys._getframe(1), start):
                    self.halt(TAMPERING)
                self.record(("call", line, name, sketches(args, len(self.trace) < DETAILED_EVENTS), start))
        if level >= self.depth:
            if level >= self._depth_budget and (not self._may_go_on or level >= USUAL_DEPTH):
                self._refuse_call(level)
            self.depth += 1
        self._stack.append([name, line, args, start, _UNSET, start])
        return False

    def _refuse_call(self, level: int) -> NoReturn:
        self._overflows += 1
        if level < USUAL_DEPTH or self._overflows > OVERFLOWS or not self.top_level.catches_overflow(sys._getframe(3)):
            self.halt(self.too_deep())
        self._overflow = self._overflow or self.too_deep()
        self.recording, self.trace_cut = False, self.trace_cut or self.recording
        raise RecursionError("maximum recursion depth exceeded")

    def _skips(self, name: str, start: int) -> bool:
        """Whether a call is skipped. This is not inside `enter`, which would then build a closure on every call."""
        assert self.stand_in
        builds_the_input = not self.recording and not self.trace_cut
        if builds_the_input or [name, start] in self.stand_in["spared"]:
            return False
        return any(call[0] == name and call[5] == start for call in self._stack)

    def skipped(self) -> Any:
        assert self.stand_in
        position = self.stand_in["argument"]
        return self.stand_in["value"] if position is None else self._skipped[position]

    def result(self, line: int, value: Any = _BARE) -> Any:
        if self._stack:
            call = self._stack[-1]
            call[3], call[4] = line, value
        return None if value is _BARE else value

    def ending(self) -> tuple[bool, tuple[Any, ...]]:
        """Whether an error ends the innermost call, and the value that it returns, if it names one."""
        value = self._stack[-1][4] if self._stack else _BARE
        return value is _UNSET, () if value is _UNSET or value is _BARE else (value,)

    def leave(self) -> None:
        if self._stack:
            call = self._stack.pop()
            if self.on_return and not self._stack:
                self.on_return(sys._getframe(1), call[4])
            if not self.recording:
                return
            line, value = call[3], call[4]
            if value is _UNSET or value is _BARE:
                self.record(("return", line, None, value is _UNSET, value is _BARE))
            else:
                self.record(("return", line, sketch(value, len(self.trace) < DETAILED_EVENTS)))

    def too_deep(self) -> dict[str, Any]:
        stack = self._stack[self._shown_from - 1 :]
        # A frame is at the line from which the next one was called.
        pairs = zip(stack, stack[1:], strict=False)
        frames = [(outer[0], inner[1], sketches(outer[2])) for outer, inner in pairs]
        return {"reason": "depth", "line": frames[-1][1] if frames else None, "frames": frames}

    def step(self) -> bool:
        self.steps += 1
        if self.steps > self._limit:
            self._over_budget()
        return True

    def loop(self, line: int, is_idle: bool = False) -> bool:
        """Whether the loop is to run. One that only keeps a drawing on the screen is not."""
        if self._loops:
            self._loops.begin(sys._getframe(1), line)
        return not (is_idle and self.marks)

    def round(self, line: int, tested: tuple[str, ...] | None) -> None:
        self.steps += 1
        if self.steps > self._limit:
            watch = self._over_budget()
            if stuck := watch and watch.repeats(sys._getframe(1), line, tested, self.calls):
                self.halt(stuck)

    def _over_budget(self) -> LoopWatch | None:
        if self._may_go_on and not self.stop:
            if not self._may_go_on():
                self.halt({"reason": "steps"})
            self._limit = self.steps + min(self.steps // 8, STEPS_BETWEEN_LOOKS)
            return None
        if self.stop:
            raise Halt
        self._loops = self._loops or LoopWatch(self.top_level.plan_of, over_budget=self.steps > self._budget)
        if self.steps > self._last_step:
            self.halt(self._loops.busiest())
        if self._limit + WATCH_STEPS < self.steps <= self._budget:
            self._watch_from(self._limit * WATCH_FACTOR)
        return self._loops

    def finish(self) -> None:
        """Stops a call that ended during overtime.

        Overtime is only for watching, so that call was still over budget.
        """
        if self._loops and not self.stop and self.steps > self._budget:
            self.stop = self._cause_of(self._loops.busiest())
        if self._overflow and not self.stop:  # how deep it went says only what its budget was
            self.depth = USUAL_DEPTH

    def begin(self, index: int) -> bool:
        return self.top_level.begin(sys._getframe(1), index)

    def drives(self) -> bool:
        return self.top_level.drives(sys._getframe(1))

    def __enter__(self) -> None:
        """Each top-level statement runs under `with monitor`."""

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        return self.top_level.end(error)

    def assigned(self) -> None:
        if self.on_assignment:
            self.on_assignment(sys._getframe(1))

    def may_continue_loading(self) -> bool:
        """Whether loading may go on past the statement that just failed: it asked for input, or needed some."""
        if self.loading and self.stop is ASKED_FOR_INPUT:
            self.stop, self._limit = None, self.steps
            return True
        return self.loading and isinstance(sys.exc_info()[1], NameError | EOFError)

    def anonymous(self, function: Any, name: str) -> Any:
        line = first_line(function.__code__)

        @wraps(function)
        def traced(*args: Any, **kwargs: Any) -> Any:
            if self.enter(name, line, args):
                return self.skipped()
            try:
                return self.result(line, function(*args, **kwargs))
            finally:
                self.leave()

        return traced

    def pause(self, item: Any, frame: int = 0) -> Any:
        """A generator is on the stack only while it runs, so a `yield` counts as a return and going on as a call."""
        frame = frame or id(sys._getframe(1))
        if self._stack and frame not in self._paused:
            call = self._paused[frame] = self._stack[-1]
            self.result(call[5], item)
            self.leave()
        return item

    def resume(self, sent: Any, frame: int = 0) -> Any:
        caller, frame = 4 if frame else 3, frame or id(sys._getframe(1))
        call = self._paused.get(frame)
        if call and not self.enter(call[0], call[5], call[2], caller):
            del self._paused[frame]
        return sent

    def delegate(self, items: Any) -> Generator[Any, Any, Any]:
        """Does what `yield from items` does, with a pause at each item."""
        frame = id(sys._getframe(1))
        inner = items if type(items).__name__ == "coroutine" else iter(items)
        method, sent = "send", None
        while True:
            try:
                is_next = method == "send" and sent is None and hasattr(inner, "__next__")
                item = next(inner) if is_next else getattr(inner, method)(sent)
            except StopIteration as end:
                return end.value
            try:
                method, sent = "send", (yield self.pause(item, frame))
            except GeneratorExit:
                getattr(inner, "close", bool)()
                raise
            except BaseException as error:
                if not hasattr(inner, "throw"):
                    raise
                method, sent = "throw", error
            self.resume(None, frame)

    def finish_generator(self) -> None:
        """One that is closed at a `yield` has left the stack already."""
        if not self._paused.pop(id(sys._getframe(1)), None):
            self.leave()
