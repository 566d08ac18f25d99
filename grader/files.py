"""Reads a user's file, up to a limit."""

from pathlib import Path

from grader.errors import UsageError
from grader.i18n import _

SOURCE_BYTES = 256 << 10


def read_source(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            source = stream.read(SOURCE_BYTES + 1)
    except OSError as error:
        raise UsageError(_("Cannot read {file}: {reason}.").format(file=file, reason=error.strerror)) from None
    if len(source) > SOURCE_BYTES:
        raise UsageError(_("{file} is larger than the limit of {size} KB.").format(file=file, size=SOURCE_BYTES >> 10))
    return source
