"""Everything that ends a command without a grade."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class GraderError(Exception):
    """Shown as a message, without a traceback."""

    exit_status = 2


class UsageError(GraderError):
    """The command cannot be carried out as given."""


class AssignmentError(GraderError):
    """A mistake in an assignment. `key` leads to the value at fault, such as ("cases", 3, "grid")."""

    def __init__(self, problem: str, *key: str | int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.key = key
        self.file: Path | None = None
        self.line: int | None = None

    def at(self, file: Path, line: int) -> "AssignmentError":
        self.file, self.line = file, line
        return self

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.problem}" if self.file else self.problem


class GraderFault(GraderError):
    """The grader or a plugin broke. This is never a score."""

    exit_status = 3


@contextmanager
def blamed_on(part: str) -> Iterator[None]:
    """Turn a crash of a plugin, even a call of sys.exit, into a fault that names it."""
    try:
        yield
    except GraderError:
        raise
    except (Exception, SystemExit) as error:
        raise GraderFault(f"{part} crashed: {type(error).__name__}: {error}") from error
