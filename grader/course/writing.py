"""Writes a file so that a kill leaves the old one or the new one, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.files import cannot_write


@contextmanager
def whole(file: Path) -> Iterator[Path]:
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


def write_whole(file: Path, data: bytes) -> None:
    with whole(file) as partial:
        partial.write_bytes(data)
