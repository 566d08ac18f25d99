"""How commands print and write files."""

import sys
from pathlib import Path

from grader.errors import GraderError, GraderFault
from grader.feedback.text import visible
from grader.files import cannot_write
from grader.i18n import _


def say(text: str = "") -> None:
    print(visible(text))


def complain(error: GraderError) -> None:
    message = str(error)
    if isinstance(error, GraderFault):
        message = _("There is no score. The error is in the grader, not in your work.") + " " + message
    print(visible(f"grade: {message}"), file=sys.stderr)


def write_file(file: Path, content: str | bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            file.write_bytes(content)
        else:
            file.write_text(content, encoding="utf-8", errors="replace")
    except OSError as error:
        raise cannot_write(file, error) from None
