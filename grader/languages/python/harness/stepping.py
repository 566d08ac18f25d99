"""Takes snapshots of the variables, line by line, for the hooks of line_hooks.py.

It keeps no value alive, so an id may pass from an object that is gone to a new one of the same type.
"""

import sys
from itertools import count
from types import FrameType
from typing import Any

from grader.languages.python.harness import screen
from grader.languages.python.harness.heap import Heap, Row, data_in, type_name
from grader.languages.python.harness.lines import CASE_FILE, CO_OPTIMIZED, first_line, is_students, locals_of
from grader.languages.python.harness.monitor import Monitor
from grader.languages.python.harness.streams import Output

FRAMES = 12
VALUES_IN_ALL = 100_000
TOP_LEVEL = 1
"""The id of the frame that has the top-level variables."""
UNNAMED = ("<lambda>", "<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


class Stepper:
    """Serves one call."""

    def __init__(self, monitor: Monitor, ranges: list[list[int]], output: Output) -> None:
        self._monitor, self._output = monitor, output
        self._wanted = {number for start, end in ranges for number in range(start, end)}
        self._snapshots: list[Any] = []
        self._moments, self._room = 0, VALUES_IN_ALL
        self._new_ids = count(TOP_LEVEL + 1)
        self._frame_ids: dict[int, int] = {}
        self._object_ids: dict[tuple[int, int], int] = {}
        self._lines: dict[int, int] = {}
        """The line that each frame ran last."""
        self._modules: dict[int, dict[str, Any]] = {}
        self._case: dict[str, Any] = {}
        self._sent: dict[int, Row] = {}

    def observed(self) -> dict[str, Any]:
        return {"snapshots": self._snapshots, "moments": self._moments}

    def line(self, line: int, loop_end: int) -> None:
        frame = sys._getframe(1)
        self._lines[id(frame)] = line
        self._moment(frame, "line", loop_end)

    def end_call(self) -> None:
        frame = sys._getframe(1)
        raised, values = self._monitor.ending()
        self._lines.setdefault(id(frame), first_line(frame.f_code))
        self._moment(frame, "raise" if raised else "return", 0, *values)
        self._forget(frame)

    def end_module(self) -> None:
        frame = sys._getframe(1)
        if id(frame) in self._lines:
            self._moment(frame, "return", 0)
        self._forget(frame)

    def _forget(self, frame: FrameType) -> None:
        self._frame_ids.pop(id(frame), None)
        self._lines.pop(id(frame), None)

    def _moment(self, frame: FrameType, event: str, loop_end: int, *returned: Any) -> None:
        monitor, number = self._monitor, self._moments
        if monitor.stop or not (monitor.recording or monitor.trace_cut):
            return
        self._moments += 1
        if self._room < 0 or number not in self._wanted:
            return
        frames = self._frames(frame)
        heap = Heap(self._id_of)
        shown = frames[: FRAMES - 1]
        stack = [self._frame_ids.setdefault(id(call_frame), next(self._new_ids)) for call_frame in shown]
        value = heap.value(returned[0]) if returned else None
        for frame_id, call_frame in zip(stack, shown, strict=True):
            heap.rows[frame_id] = heap.row("frame", _name_of(call_frame), _variables_of(call_frame))
        heap.rows[TOP_LEVEL] = heap.row("frame", "", self._top_level())
        heap.finish()
        changed = {key: row for key, row in heap.rows.items() if self._sent.get(key) != row}
        self._sent |= changed
        self._room -= sum(len(row[3]) + 4 for row in changed.values())
        place = self._lines[id(frame)], [TOP_LEVEL, *reversed(stack)], len(frames) + 1
        progress = len(monitor.trace), len(self._output.kept)
        self._snapshots.append((number, event, *place, changed, *progress, loop_end, value, screen.drawn()))

    def _frames(self, frame: FrameType | None) -> list[FrameType]:
        """The student's frames, innermost first. The first module's own is the top level, and is not among them."""
        frames = []
        while frame:
            code = frame.f_code
            if code.co_filename == CASE_FILE:
                self._case = frame.f_globals
            elif id(frame) in self._lines and is_students(code) and code.co_name not in UNNAMED:
                frames.append(frame)
            frame = frame.f_back
        for call_frame in reversed(frames):
            if call_frame.f_code.co_flags & CO_OPTIMIZED or not self._modules:
                self._modules.setdefault(id(call_frame.f_globals), call_frame.f_globals)
        first = next(iter(self._modules.values()), None)
        return [
            call_frame
            for call_frame in frames
            if call_frame.f_code.co_flags & CO_OPTIMIZED or call_frame.f_globals is not first
        ]

    def _top_level(self) -> list[tuple[str, Any]]:
        """The variables of the case, and of each module whose functions have run."""
        found: dict[str, Any] = {}
        for position, names in enumerate(self._modules.values()):
            prefix = f"{dict.get(names, '__name__')}." if position else ""
            found |= {prefix + name: value for name, value in data_in(names)}
        return list((dict(data_in(self._case)) | found).items())

    def _id_of(self, value: Any) -> int:
        return self._object_ids.setdefault((id(value), id(type(value))), next(self._new_ids))


def _variables_of(frame: FrameType) -> list[tuple[str, Any]]:
    if not frame.f_code.co_flags & CO_OPTIMIZED:
        return data_in(frame.f_globals)
    code, held = frame.f_code, locals_of(frame)
    names = dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars))
    return [(name, held[name]) for name in names if name in held and name != "__class__"]


def _name_of(frame: FrameType) -> str:
    code = frame.f_code
    if not code.co_flags & CO_OPTIMIZED:
        return code.co_filename.replace("\\", "/").rpartition("/")[2]
    if code.co_varnames[:1] == ("self",) and "self" in (held := locals_of(frame)):
        return f"{type_name(type(held['self']))}.{code.co_name}"
    return code.co_name
