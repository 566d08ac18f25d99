"""Writes a file so that a kill leaves the old one or the new one, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.files import cannot_write


@contextmanager
def atomic_path(file: Path) -> Iterator[Path]:
    """Yields another path to write, which then takes the file's place."""
    partial = file.with_name(f".{file.name}.{os.getpid()}.part")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(file, error) from None


def write_atomically(file: Path, data: bytes) -> None:
    with atomic_path(file) as partial:
        partial.write_bytes(data)
