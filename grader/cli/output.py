"""How commands speak and write files."""

import sys
from pathlib import Path

from grader.errors import GraderError, GraderFault, UsageError
from grader.i18n import _
from grader.reports.text import visible


def say(text: str = "") -> None:
    print(visible(text))


def complain(error: GraderError) -> None:
    whose = (
        "grade: fault of the grader, not of the work; nothing was scored" if isinstance(error, GraderFault) else "grade"
    )
    print(visible(f"{whose}: {error}"), file=sys.stderr)


def write_file(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise UsageError(_("Cannot write {file}: {reason}.").format(file=file, reason=error.strerror)) from None
