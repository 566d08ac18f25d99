"""Puts a case's own files into a scratch folder, and takes what the code wrote out of it.

The student's code has had the folder, so no link in it is followed.
"""

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

WRITTEN_BYTES = 4 << 20
READ_PLAINLY = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def put(scratch: Path, files: Mapping[str, str]) -> None:
    remove(scratch, files)
    for name, text in files.items():
        with suppress(FileExistsError), (scratch / name).open("xb") as file:  # the code has made a folder of that name
            file.write(text.encode())


def collect(scratch: Path, names: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in names:
        with suppress(OSError), open(os.open(scratch / name, READ_PLAINLY), "rb") as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                found[name] = file.read(WRITTEN_BYTES).decode(errors="replace")
    return found


def remove(scratch: Path, names: Iterable[str]) -> None:
    for name in names:
        with suppress(OSError):
            (scratch / name).unlink()
