"""Turns an exception into a stop that holds only the student's own frames."""

import errno
from typing import Any

from grader.languages.python.harness.monitor import FRAMES_SHOWN
from grader.languages.python.harness.source import HELPER_FILE, MAIN_FILE

REASONS = (
    (SystemExit, "exit"),
    (MemoryError, "memory"),
    (RecursionError, "depth"),
    (NotImplementedError, "unimplemented"),
    (PermissionError, "denied"),
)


def stop_for(error: BaseException) -> dict[str, Any]:
    frames, line = [], None
    entry = error.__traceback__
    while entry:
        code = entry.tb_frame.f_code
        if code.co_filename in (MAIN_FILE, HELPER_FILE):
            line = entry.tb_lineno if code.co_filename == MAIN_FILE else line
            if code.co_name not in ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>"):
                frames.append((code.co_name, entry.tb_lineno or 0))
        entry = entry.tb_next
    reason = next((reason for kind, reason in REASONS if isinstance(error, kind)), "exception")
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        reason = "output"
    try:
        message = str(error)[:300]
    except Exception:  # the student's own __str__
        message = ""
    return {
        "reason": reason,
        "line": line,
        "error": type(error).__name__,
        "message": message,
        "frames": frames[-FRAMES_SHOWN:],
        "names": [base.__name__ for base in type(error).__mro__[1:-1]] if reason == "exception" else [],
    }
