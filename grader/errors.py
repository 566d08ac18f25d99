"""Everything that ends a command without a grade."""

from collections.abc import Iterable
from pathlib import Path

from grader.i18n import _

Key = tuple[str | int, ...]
"""The keys and positions that lead to a value: ("cases", 3, "call")."""


class GraderError(Exception):
    """Ends a command with a message and no traceback. `except GraderError` catches all three sorts."""

    exit_status = 2


class UsageError(GraderError):
    """The command cannot be carried out as given: `UsageError("No JDK is installed.")`."""


class AssignmentError(GraderError):
    """A mistake in an assignment, with the keys that lead to it.

    `AssignmentError("Too large.", "cases", 3, "grid")`.
    """

    def __init__(self, problem: str, *key: str | int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.key = key
        self.file: Path | None = None
        self.line: int | None = None

    def at(self, file: Path, line: int) -> "AssignmentError":
        self.file, self.line = file, line
        return self

    def suggesting(self, given: object, known: Iterable[str]) -> "AssignmentError":
        """The same error about an unknown name, followed by the nearest known one, or else by all of them."""
        return AssignmentError(f"{self.problem} {suggestion(given, known)}", *self.key)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.problem}" if self.file else self.problem


def suggestion(given: object, known: Iterable[str]) -> str:
    from difflib import get_close_matches  # a command that meets no mistake need not load it

    choices = sorted(known)
    if close := get_close_matches(str(given).lower(), choices, 1):
        return _("Did you mean `{name}`?").format(name=close[0])
    return _("Use one of: {names}.").format(names=", ".join(choices)) if choices else _("Remove it.")


class GraderFault(GraderError):
    """The grader or a plugin broke, which is never a score: `GraderFault("The checker gave no answer.")`."""

    exit_status = 3
