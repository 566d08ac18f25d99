"""Paths for a command on Windows, such as `java`, that loses each letter outside the system's old code page."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def short_path(path: str | Path) -> str:
    """In ASCII, if the disk keeps short names."""
    if sys.platform == "win32" and not str(path).isascii():
        from grader.sandbox import windows

        return windows.short_path(str(path))
    return str(path)


def from_scratch(path: str | Path) -> str:
    """For a command in a sandbox. Scratch folders are in the user's home, so a relative path leaves out its name."""
    short = short_path(path)
    if sys.platform == "win32" and not short.isascii():
        with suppress(ValueError):  # on another drive
            return os.path.relpath(path, Path(tempfile.gettempdir(), "scratch"))
    return short
