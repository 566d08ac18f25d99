"""Notes which lines of the main file run. Tracing is slow, so this is done only when a call asks for it."""

import sys
from types import FrameType
from typing import Any

from grader.languages.python.harness.source import CO_OPTIMIZED, MAIN_FILE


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
        return self._note if code.co_filename == MAIN_FILE and not (self.loading and is_function) else None

    def _note(self, frame: FrameType, *_: object) -> Any:
        self._lines.add(frame.f_lineno)
        return self._note

    def finish(self) -> list[int]:
        if self._wanted:
            sys.settrace(None)
        return [line for line in self._lines if line]
