"""Keeps what was worked out from an assignment's files, for the next command that opens them.

An entry holds hidden cases, and decides grades. So there is no cache where student code could read or write one.
"""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.cache import cache_folder, read_cached, write_cached
from grader.sandbox.launch import guards_files

PACKAGE = Path(__file__).parents[1]
ENTRIES_KEPT = 200
"""How many entries each topic keeps."""


def cached(
    topic: str,
    inputs: object,
    code: Sequence[str],
    work: Callable[[], bytes],
    keep: Callable[[bytes], bool] = bool,
) -> bytes:
    """What `work` gives. It must depend only on `inputs`, and on `code`: files and folders of this package."""
    folder = cache_folder(topic) if guards_files() else None
    if not folder:
        return work()
    key = msgspec.msgpack.encode((inputs, _installation(code)), order="sorted")
    file = folder / hashlib.sha256(key).hexdigest()[:32]
    if data := read_cached(file):
        return data
    if keep(data := work()):
        write_cached(file, data)
        with suppress(OSError):  # another grader is pruning too
            for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-ENTRIES_KEPT]:
                old.unlink()
    return data


def environment(variables: Sequence[str]) -> list[bytes]:
    """The values of these environment variables, for use among `inputs`."""
    return [os.fsencode(os.environ.get(name, "")) for name in variables]


def _installation(code: Sequence[str]) -> list[object]:
    """A value that changes when that code does, or when a package such as pytest is installed or updated."""
    stats = [os.stat(file) for part in code for file in _source_files(PACKAGE / part)]
    with suppress(OSError):
        stats.append(os.stat(sysconfig.get_path("purelib")))
    versions = sorted((stat.st_mtime_ns, stat.st_size) for stat in stats)
    return [os.fsencode(sys.executable), sys.version, versions]


def _source_files(path: Path) -> Iterator[str]:
    if path.is_file():
        yield str(path)
    for parent, folders, names in os.walk(path):
        folders[:] = set(folders) - {"__pycache__"}
        yield from (os.path.join(parent, name) for name in names)
