"""Notes which lines of the student's files run. Tracing is slow, so this is done only when a call asks for it."""

import sys
from types import FrameType
from typing import Any

from grader.languages.python.harness.lines import CO_OPTIMIZED, is_students, line_of


class Coverage:
    def __init__(self, wanted: bool) -> None:
        self._lines: set[int] = set()
        self._wanted, self.loading = wanted, True
        if wanted:
            sys.settrace(self._enter)

    def _enter(self, frame: FrameType, *_: object) -> Any:
        """Chooses the frames to trace.

        Functions are skipped during loading, where only the student's own tests call them.
        """
        code = frame.f_code
        is_function = code.co_flags & CO_OPTIMIZED
        return self._note if is_students(code) and not (self.loading and is_function) else None

    def _note(self, frame: FrameType, *_: object) -> Any:
        if frame.f_lineno:
            self._lines.add(line_of(frame))
        return self._note

    def finish(self) -> list[int]:
        if self._wanted:
            sys.settrace(None)
        return list(self._lines)
