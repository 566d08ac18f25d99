"""Files held in memory until all of them are ready, and then written as a folder or a zip."""

import os
from pathlib import Path

from grader.disk import file_mode, zipped
from grader.errors import UsageError

Files = dict[str, bytes]
"""The content of each file, by its relative path."""


def add(files: Files, name: str, content: bytes) -> None:
    name = Path(os.path.normpath(name)).as_posix()
    if name.startswith("../"):
        raise UsageError(f"{name} would lie outside the export. Move it beside the plugin that uses it.")
    if files.setdefault(name, content) != content:
        raise UsageError(f"The export would hold two different files named {name}. Rename one.")


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def write(files: Files, target: Path) -> None:
    """Writes a zip if the name says so, and otherwise a folder. Nothing that exists is replaced."""
    try:
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise UsageError(f"{target} already exists and was left as it is. Remove it, or choose another --out.")
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.suffix.lower() == ".zip":
            _write_zip(files, target)
        else:
            _write_folder(files, target)
    except OSError as error:
        raise UsageError(f"Cannot write {target}: {error.strerror}.") from None


def _write_zip(files: Files, target: Path) -> None:
    with target.open("xb") as stream:
        stream.write(zipped(files))


def _write_folder(files: Files, target: Path) -> None:
    for name, content in files.items():
        file = target / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        file.chmod(file_mode(content))
