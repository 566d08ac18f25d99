"""Notices when a student saves their work."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from grader.errors import UsageError
from grader.files import project_files
from grader.model.cells import NOTEBOOK
from grader.plugins.registry import Registry

LOOK_SECONDS, LIST_SECONDS = 0.004, 0.2
"""How often the known files are looked at, and how often their folders are listed."""
IDLE_SHARE = 50
"""Looking at many files takes at most one part in so many of a core."""


class Saves:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._seen = _stamps(work_files(paths))

    def wait(self) -> None:
        """Returns once the files differ from when it last returned.

        An editor may empty or remove a file before it writes it. Such a file is given a moment to fill.
        """
        files, listed, last = list(self._seen), time.monotonic(), self._seen
        while True:
            began = time.monotonic()
            if is_slow_round := began - listed > LIST_SECONDS:
                files, listed = work_files(self._paths), began
            now = _stamps(files)
            is_whole = all(now.get(file, (0, 0))[1] for file, (_time, size) in self._seen.items() if size)
            if (
                now != self._seen
                and (is_whole or (is_slow_round and now == last))
                and all(map(os.path.exists, self._paths))
            ):
                self._seen = now
                return
            last = now if is_slow_round else last
            time.sleep(min(max(LOOK_SECONDS, IDLE_SHARE * (time.monotonic() - began)), LIST_SECONDS))


def work_files(paths: Sequence[Path]) -> list[Path]:
    """The files that are named, and the code in a named folder or near a named file."""
    files, code = list(paths), tuple(Registry().suffixes)
    for path in paths:
        folder, suffixes = (path, (*code, NOTEBOOK)) if os.path.isdir(path) else (path.parent, code)
        with suppress(OSError):  # the folder is gone
            try:
                near = project_files(folder)
            except UsageError:  # such as a home folder
                near = os.listdir(folder)
            files += [folder / name for name in near if name.endswith(suffixes)]
    return list(_stamps(files))


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    """The time and size of each that is a file."""
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            if S_ISREG(status.st_mode):
                stamps[file] = status.st_mtime_ns, status.st_size
    return stamps
