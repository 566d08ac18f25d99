"""What one part of a bank check found."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from grader.errors import GraderError


class CheckLog(Struct):
    problems: list[str] = []
    """Each one fails the check."""
    notes: list[str] = []
    skipped: list[str] = []
    """What could not be checked on this machine, and why."""
    status: int = 0
    """The exit status that the problems call for."""
    mutants: int = 0
    survivors: int = 0

    def fail(self, problem: str, status: int = 1) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
        self.status = max(self.status, status)

    def add(self, other: "CheckLog") -> None:
        for problem in other.problems:
            self.fail(problem, other.status)
        self.notes += other.notes
        self.skipped += other.skipped
        self.mutants += other.mutants
        self.survivors += other.survivors

    @contextmanager
    def catching(self) -> Iterator[None]:
        """One broken assignment must not hide what is wrong with the others."""
        try:
            yield
        except GraderError as error:
            self.fail(str(error), error.exit_status)
