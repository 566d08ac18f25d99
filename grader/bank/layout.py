"""Where a bank keeps its assignments."""

from pathlib import Path

from grader.assignment.catalogue import BUNDLED
from grader.errors import UsageError
from grader.i18n import _

SUFFIXES = (".yaml", ".yml")


def default_bank() -> Path:
    return Path() if Path("assignments").is_dir() else BUNDLED


def assignment_file(name: str) -> Path:
    """The path in a bank of the assignment with this ID."""
    return Path("assignments", f"{name}.yaml")


def assignment_files(place: Path) -> list[Path]:
    """The assignments of a bank or of a plain folder of YAML files, or just the file given."""
    folder = place / "assignments" if (place / "assignments").is_dir() else place
    candidates = sorted(folder.iterdir()) if folder.is_dir() else [place]
    files = [file for file in candidates if file.suffix.lower() in SUFFIXES and is_visible_file(file)]
    if not files:
        message = _("There is no assignment in {place}. Give a folder that holds assignments/, or a YAML file.")
        raise UsageError(message.format(place=place))
    return files


def is_visible_file(file: Path) -> bool:
    """Editors and macOS leave files that start with a dot."""
    return file.is_file() and not file.name.startswith(".")
