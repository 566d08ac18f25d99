"""Puts a case's own files into a scratch folder, and takes what the code wrote out of it.

The student's code has had the folder, so no link in it is followed.
"""

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from grader.sandbox.jail.limits import FILE_BYTES

READ_PLAINLY = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def put(scratch: Path, files: Mapping[str, bytes]) -> None:
    """Writes files into a scratch folder. Only a folder that no code has had yet may get files in subfolders."""
    remove(scratch, files)
    for name, content in files.items():
        if "/" in name:
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        # The code may have made a folder of that name.
        with suppress(FileExistsError), open(scratch / name, "xb", opener=_executable) as file:
            file.write(content)


def _executable(path: str, flags: int) -> int:
    return os.open(path, flags, 0o700)


def collect(scratch: Path, names: Iterable[str], most: int = FILE_BYTES) -> dict[str, bytes]:
    found = {}
    for name in names:
        with suppress(OSError), open(os.open(scratch / name, READ_PLAINLY), "rb") as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                found[name] = file.read(most)
    return found


def remove(scratch: Path, names: Iterable[str]) -> None:
    for name in names:
        with suppress(OSError):
            (scratch / name).unlink()
