"""Where work that can be redone is kept between runs."""

import os
import zlib
from contextlib import suppress
from pathlib import Path


def cache_folder(name: str) -> Path | None:
    """A private folder for work that can be redone, such as a compiled harness: `cache_folder("lua-5.4")`.

    None where the user has no writable home: callers then do the work each time.
    """
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "recursion-grader", name)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


def read_cached(file: Path) -> bytes:
    """The content of a cache file. Empty if the file is missing, damaged, or half written."""
    with suppress(OSError):
        content = file.read_bytes()
        if content[:4] == _checksum(content[4:]):
            return content[4:]
    return b""


def write_cached(file: Path, data: bytes) -> None:
    with suppress(OSError):  # a full disk must not cost a grade
        file.write_bytes(_checksum(data) + data)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")
