"""Finds assignments: by path or by ID."""

import os
from functools import lru_cache
from pathlib import Path

from grader.assignment.exercise import RECORDING_SUFFIX, Exercise
from grader.errors import UsageError, suggestion
from grader.i18n import _

_PACKAGE = Path(__file__).parents[1]
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
"""A wheel carries the bank inside the package; a checkout has it at the top."""


def files_in(bank: Path) -> dict[str, Path]:
    return {file.stem: file for file in sorted(bank.glob("assignments/*.yaml"))}


def catalogue() -> dict[str, Path]:
    """The bundled assignments, overlaid by those of the bank that GRADE_BANK names."""
    own = os.environ.get("GRADE_BANK")
    if own and not files_in(Path(own)):
        raise UsageError(_("GRADE_BANK is {folder}, which holds no assignments/*.yaml.").format(folder=own))
    return files_in(BUNDLED) | (files_in(Path(own)) if own else {})


def local_ids() -> list[str]:
    """The IDs that only the working folder's bank has. Their files are not opened unasked: that could run plugins."""
    return sorted(files_in(Path()).keys() - catalogue().keys())


def require_some(known: dict[str, Path]) -> None:
    """Refuses an empty catalogue, such as that of the wheel in a student copy."""
    if not known:
        raise UsageError(
            _("This `grade` has no assignments of its own. Use the .yaml file in your assignment's folder.")
        )


def is_copy(name: str | Path) -> bool:
    """Whether the working folder is a student copy of this assignment."""
    return os.path.isfile(f"{name}{RECORDING_SUFFIX}")


def open_exercise(name: str | Path) -> Exercise:
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        return Exercise(Path(name))
    known, local = catalogue(), files_in(Path()).get(str(name))
    file = known.get(str(name)) or known.get(str(name).lower()) or local
    if not file and is_copy(name):
        return Exercise(Path(f"{name}.yaml"))
    if not file:
        require_some(known)
        advice = suggestion(name, [*local_ids(), *known])
        raise UsageError(_("There is no assignment {name}.").format(name=name) + " " + advice)
    # The working folder may be a student's, so it never silently replaces a known assignment.
    if local and local.read_bytes() != file.read_bytes():
        message = _("{name} could mean {first} or {second}. Give the path of the one you mean.")
        raise UsageError(message.format(name=name, first=local, second=file))
    return Exercise(file)


@lru_cache(maxsize=1)  # a class asks once for each student
def selector(exercise: Exercise) -> str:
    """What to give `-a` to get this exercise again."""
    return exercise.id if catalogue().get(exercise.id) == exercise.file else str(exercise.file)
