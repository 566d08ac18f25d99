"""What kinds and checks are given to score and explain."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct

from grader.model.calls import Budget, Call
from grader.model.project import Listing, Submission, source_lines
from grader.model.runs import Run
from grader.model.schema import Assignment
from grader.model.verdicts import CaseResult
from grader.plugins.language import Language

if TYPE_CHECKING:
    import typing_extensions

    A = typing_extensions.TypeVar("A", bound=Assignment, default=Assignment, covariant=True)
else:
    A = TypeVar("A")


class Attempt(Struct, Generic[A], frozen=True):
    """One question after its cases ran, as kinds and checks see it: `[result.passed for result in attempt.results]`."""

    assignment: A
    submission: Submission
    language: Language
    listing: Listing
    results: tuple[CaseResult, ...]
    """Public cases first."""
    probe: Callable[[Sequence[tuple[Call, Budget]]], list[Run]]
    """Runs further calls, in a process that has seen no hidden case."""

    @property
    def source(self) -> str:
        """The text of the main file."""
        return self.listing.files[self.listing.main]

    @property
    def lines(self) -> list[str]:
        """The lines of the main file, as a compiler counts them."""
        return source_lines(self.source)

    @property
    def share_passed(self) -> float:
        """The share of the cases that passed, by their weights, from 0 to 1."""
        weights = [(result.case.weight, result.passed) for result in self.results]
        total = sum(weight for weight, _passed in weights)
        return sum(weight for weight, passed in weights if passed) / total if total else 1
