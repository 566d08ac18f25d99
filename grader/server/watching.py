"""Tells whether any of some files has been edited."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR

from grader.files import is_built, is_clutter


class WatchedFiles:
    """A folder among them counts as edited when it gains or loses a file, and `*.py` when it matches others."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.files = list(files)
        self._stamps = self._now()

    def changed(self) -> bool:
        return self._now() != self._stamps

    def again(self) -> "WatchedFiles":
        return WatchedFiles(self.files)

    def _now(self) -> dict[Path, object]:
        stamps: dict[Path, object] = {}
        for file in self.files:
            with suppress(OSError):
                if file.stem == "*":
                    stamps[file] = {found for found in file.parent.glob(file.name) if not is_clutter(found.name)}
                    continue
                status = os.stat(file)
                if S_ISDIR(status.st_mode):
                    stamps[file] = {name for name in os.listdir(file) if not (is_clutter(name) or is_built(name))}
                else:
                    stamps[file] = status.st_mtime_ns, status.st_size
        return stamps
