"""Turns an exception into a stop that holds only the student's own frames."""

import errno
import os
from types import FrameType, ModuleType
from typing import Any

from grader.languages.python.harness.lines import CASE_FILE, is_students, offsets
from grader.languages.python.harness.monitor import FRAMES_SHOWN
from grader.languages.python.harness.sketch import show
from grader.languages.python.harness.source import Unloadable
from grader.model.wire import as_record

VARIABLES = 60
TOO_MANY_PROCESSES = 1816
"""ERROR_NOT_ENOUGH_QUOTA, which Windows gives when a job may not start another."""
_UNSEEN = object()
REASONS = (
    (SystemExit, "exit"),
    (MemoryError, "memory"),
    (RecursionError, "depth"),
    (NotImplementedError, "unimplemented"),
    (PermissionError, "denied"),
)


def stop_for(error: BaseException) -> dict[str, Any]:
    if isinstance(error, Unloadable):
        return error.stop
    frames, line, starts_program = [], None, False
    innermost: list[FrameType] = []
    entry = error.__traceback__
    while entry:
        code = entry.tb_frame.f_code
        if code.co_filename in offsets and code.co_filename != CASE_FILE:
            number = offsets[code.co_filename] + (entry.tb_lineno or 0)
            if is_students(code):  # a comprehension has a frame of its own, on the same line
                inside = number == line and code.co_name.startswith("<")
                line, innermost = number, [*innermost, entry.tb_frame] if inside else [entry.tb_frame]
            if code.co_name not in ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>"):
                frames.append((code.co_name, number))
        starts_program |= entry.tb_frame.f_globals.get("__name__") == "subprocess"
        entry = entry.tb_next
    reason = next((reason for kind, reason in REASONS if isinstance(error, kind)), "exception")
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        reason = "output"
    # Windows looks for a program before it refuses to start it, but installing the program would not help.
    if isinstance(error, OSError) and (starts_program or getattr(error, "winerror", None) == TOO_MANY_PROCESSES):
        reason = "denied"
    try:
        message = str(error).replace(os.getcwd() + os.sep, "")[:300]  # that folder has another name each time
    except Exception:
        # The exception's `__str__` is the student's code, and may fail too.
        message = ""
    return {
        "reason": reason,
        "line": line,
        "error": type(error).__name__,
        "message": message,
        "frames": frames[-FRAMES_SHOWN:],
        "names": [base.__name__ for base in type(error).__mro__[1:-1]] if reason == "exception" else [],
        "variables": _variables(innermost) if reason == "exception" else {},
    }


def _variables(frames: list[FrameType]) -> dict[str, str]:
    """The variables that the failing code could see. A name has an empty text if it exists but has no value to show."""
    values: dict[str, Any] = {}
    for frame in frames:
        code, shared = frame.f_code, frame.f_globals
        values |= {name: shared[name] for name in code.co_names if name in shared} | dict(frame.f_locals)
        values |= {f"global {name}": _UNSEEN for name in code.co_varnames if name in shared}
    if "self" in values:
        record = as_record(values["self"])
        members = {name: _UNSEEN for kind in type(values["self"]).__mro__[:-1] for name in vars(kind)}
        own = members | (record.attributes if record else {})
        values |= {f"self.{name}": value for name, value in own.items() if not name.startswith("__")}
    names = [name for name in values if type(name) is str and not name.startswith(("__", "."))]
    return {name: _shown(values[name]) for name in names[:VARIABLES]}


def _shown(value: Any) -> str:
    is_data = value is not _UNSEEN and not callable(value) and type(value) is not ModuleType
    return show(value, detailed=True) if is_data else ""
