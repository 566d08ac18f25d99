"""Reads a user's files, up to a limit, and writes files whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.decoding import decode_text
from grader.errors import UsageError
from grader.i18n import _

SOURCE_BYTES = 256 << 10
DATA_BYTES = 2 << 20
PROJECT_FILES, PROJECT_BYTES = 500, 8 << 20
CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv", "thumbs.db", "desktop.ini"}
BUILT = (".pyc", ".class", ".ctxt", ".whl", ".exe", ".o", ".bak", ".orig", ".swp", "~")


def read_source(file: Path, limit: int = SOURCE_BYTES) -> bytes:
    try:
        with file.open("rb") as stream:
            source = stream.read(limit + 1)
    except OSError as error:
        message = _("Cannot read {file}: {reason}.").format(file=file, reason=error.strerror)
        if meant := _with_its_suffix(file):
            message += " " + _("Did you mean `{name}`?").format(name=meant)
        raise UsageError(message) from None
    if len(source) > limit:
        raise UsageError(_("{file} is larger than the limit of {size} KB.").format(file=file, size=limit >> 10))
    return source


def _with_its_suffix(file: Path) -> Path | None:
    """The file that was meant by a name with no suffix. Of several, source code tends to have the shortest."""
    try:
        found = [
            sibling for sibling in file.parent.iterdir() if sibling.suffix and sibling.stem.lower() == file.name.lower()
        ]
    except (OSError, ValueError):
        return None
    return min(found, key=lambda sibling: (len(sibling.name), sibling.name), default=None)


def read_text(file: Path) -> str:
    text = decode_text(read_source(file, DATA_BYTES))
    if text is None:
        raise UsageError(_("{file} cannot be read as text. Save it as UTF-8.").format(file=file))
    return text


def cannot_write(file: Path, error: OSError) -> UsageError:
    return open_elsewhere(error) or UsageError(
        _("Cannot write {file}: {reason}.").format(file=file, reason=error.strerror)
    )


def open_elsewhere(error: Exception) -> UsageError | None:
    """Windows lets a program lock a file that it has open. The error does not say so, nor name it in a move."""
    if sys.platform == "win32" and isinstance(error, PermissionError):
        for file in filter(None, (error.filename, error.filename2)):
            if os.path.isfile(file) and os.access(file, os.W_OK):
                try:
                    open(file, "r+b").close()
                except PermissionError:
                    message = _("Cannot write {file}. Is it open in Excel or another program? Close it, and try again.")
                    return UsageError(message.format(file=file))
    return None


def is_clutter(name: str) -> bool:
    """Whether a file or folder was left by a tool, and is no part of anyone's work."""
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def is_built(name: str) -> bool:
    """Whether a file is compiled code or an editor's backup, either of which may hold a copy of the source."""
    return name.lower().endswith(BUILT)


def too_large() -> UsageError:
    message = _("The project has more than {count} files or {size} MB. Leave out the files that it does not need.")
    return UsageError(message.format(count=PROJECT_FILES, size=PROJECT_BYTES >> 20))


def project_files(folder: Path) -> list[str]:
    """The paths of the files in a folder and below it, less what tools left there."""
    found: list[str] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(name)]
        inside = Path(parent).relative_to(folder)
        found += [(inside / name).as_posix() for name in names if not is_clutter(name) and not is_built(name)]
        if len(found) > PROJECT_FILES:
            raise too_large()
    return sorted(found)


@contextmanager
def atomic_path(file: Path) -> Iterator[Path]:
    """Yields another path to write, which then takes the file's place. A kill leaves the old file or the new one."""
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
