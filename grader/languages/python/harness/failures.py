"""Turns an exception into a stop that holds only the student's own frames."""

import errno
import os
import re
from types import FrameType, ModuleType
from typing import Any

from grader.languages.python.harness.imports import module_name
from grader.languages.python.harness.lines import CASE_FILE, absent_files, is_students, offsets
from grader.languages.python.harness.monitor import FRAMES_SHOWN
from grader.languages.python.harness.sketch import show
from grader.languages.python.harness.source import Unloadable
from grader.model.wire import as_record

VARIABLES = 60
WRAPPINGS = 5
TOO_MANY_PROCESSES = 1816
"""ERROR_NOT_ENOUGH_QUOTA, which Windows gives when a job may not start another."""
CO_NESTED = 0x10
"""The flag of a function inside another. `inspect` has it too, but is slow to import."""
_UNSEEN = object()
REASONS = (
    (SystemExit, "exit"),
    (MemoryError, "memory"),
    (RecursionError, "depth"),
    (NotImplementedError, "unimplemented"),
)


def stop_for(error: BaseException) -> dict[str, Any]:
    if isinstance(error, Unloadable):
        return error.stop
    if isinstance(error, ImportError) and (path := _absent_file(error)):
        return {"reason": "no-file", "message": path}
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
    if isinstance(error, OSError) and _is_refusal(error):
        reason = "denied"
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


def _absent_file(error: ImportError) -> str | None:
    """The file of the work that the import is for, if that was not handed in."""
    member = re.match(r"cannot import name '(\w+)'", error.msg or "")
    wanted = f".{error.name}.{member[1]}." if member else f".{error.name}."
    return next((path for path in absent_files if wanted in f".{module_name(path)}."), None)


def _is_refusal(error: BaseException) -> bool:
    """Whether the system refused something, or found no host. A library may have wrapped that in its own OSError."""
    cause: BaseException | None = error
    for _level in range(WRAPPINGS):
        if (
            isinstance(cause, OSError)
            and cause.errno
            and (isinstance(cause, PermissionError) or type(cause).__name__ == "gaierror")
        ):
            return True
        cause = cause and (cause.__cause__ or cause.__context__)
    return False


def _variables(frames: list[FrameType]) -> dict[str, str]:
    """The variables that the failing code could see. A name has an empty text if it exists but has no value to show."""
    values: dict[str, Any] = {}
    for frame in frames:
        code, shared = frame.f_code, frame.f_globals
        values |= {name: shared[name] for name in code.co_names if name in shared} | dict(frame.f_locals)
        values |= {f"global {name}": _UNSEEN for name in code.co_varnames if name in shared}
        if code.co_flags & CO_NESTED:
            values |= {
                f"nonlocal {name}": _UNSEEN for name in (*code.co_varnames, *code.co_cellvars) if name not in values
            }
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
