"""Folders and paths for the JDK. On Windows its commands lose each letter outside the system's old code page."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

LONGEST_PATH = 32_768


def short_path(path: str | Path) -> str:
    """Returns the path in ASCII, if the disk keeps short names."""
    return str(path) if str(path).isascii() else _short_name(str(path))


def _short_name(path: str) -> str:
    """Returns a short name, as in C:\\PROGRA~1, or the path itself on a disk that keeps none."""
    if sys.platform == "win32":
        import ctypes

        found = ctypes.create_unicode_buffer(LONGEST_PATH)
        if ctypes.WinDLL("kernel32").GetShortPathNameW(path, found, LONGEST_PATH):
            return found.value
    return path


def from_scratch(path: str | Path) -> str:
    """Spells a path for a command in a sandbox.

    Scratch folders are in the user's home, so a relative path leaves out its name.
    """
    short = short_path(path)
    if sys.platform == "win32" and not short.isascii():
        with suppress(ValueError):  # on another drive
            return os.path.relpath(path, Path(tempfile.gettempdir(), "scratch"))
    return short


def temporary_folder() -> Path:
    """A new folder that is removed when this process ends."""
    # Unlike atexit, Finalize also runs when a worker process ends. It is slow to import, and seldom needed.
    from multiprocessing.util import Finalize

    folder = tempfile.mkdtemp(prefix="grade-")
    Finalize(None, shutil.rmtree, (folder, True), exitpriority=0)
    return Path(folder)
