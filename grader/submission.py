"""Reads a student's files from disk."""

from pathlib import Path

from grader.errors import UsageError
from grader.i18n import _
from grader.model import Submission
from grader.parts import Language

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


def read_submission(file: Path, language: Language) -> Submission:
    source = read_source(file)
    return Submission(str(file), source, language.companions(file, language.text(source)))
