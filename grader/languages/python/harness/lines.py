"""Turns the lines of running code into the listing's numbers. A process has one project, which fills these in."""

import sys
from types import CodeType, FrameType
from typing import Any

CASE_FILE = "<case>"
CO_OPTIMIZED = 0x1

offsets: dict[str, int] = {}
"""For the name of each file whose steps are counted, what to add to its lines."""
students_files: set[str] = set()
absent_files: list[str] = []
"""The paths that the student was to write, and did not hand in."""


def line_of(frame: FrameType | None) -> int:
    """Where the frame is or, for a frame of a library, the nearest one around it that is counted. 0 if none is."""
    while frame:
        offset = offsets.get(frame.f_code.co_filename)
        if offset is not None:
            return offset + (frame.f_lineno or 0)
        frame = frame.f_back
    return 0


def is_students(code: CodeType) -> bool:
    return code.co_filename in students_files


def first_line(code: CodeType) -> int:
    return offsets.get(code.co_filename, 0) + code.co_firstlineno


def current_line() -> int | None:
    """The innermost line of the student's that is running."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename not in students_files:
        frame = frame.f_back
    return line_of(frame) or None


def locals_of(frame: FrameType) -> dict[str, Any]:
    """A copy of a frame's variables."""
    code, held = frame.f_code, frame.f_locals
    variables = dict(held)
    # Before Python 3.13 a function's frame keeps `held`, and with it values that the code lets go of.
    if code.co_flags & CO_OPTIMIZED and type(held) is dict and not {"locals", "vars", "exec"} & set(code.co_names):
        held.clear()
    return variables
