"""Tells whether any of some files has been edited."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


class WatchedFiles:
    def __init__(self, files: Iterable[Path]) -> None:
        self.files = list(files)
        self._stamps = self._now()

    def changed(self) -> bool:
        return self._now() != self._stamps

    def again(self) -> "WatchedFiles":
        return WatchedFiles(self.files)

    def _now(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for file in self.files:
            with suppress(OSError):
                status = os.stat(file)
                stamps[file] = status.st_mtime_ns, status.st_size
        return stamps
