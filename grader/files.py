"""Reads a user's file, up to a limit."""

from pathlib import Path

from grader.decoding import decode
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


def read_text(file: Path) -> str:
    text = decode(read_source(file))
    if text is None:
        raise UsageError(_("{file} cannot be read as text. Save it as UTF-8.").format(file=file))
    return text
