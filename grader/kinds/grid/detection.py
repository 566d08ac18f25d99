"""What a detector of mistakes on a grid is given, and what it returns.

A detector looks at one failed run, and returns a GridMistake only if that run itself shows it.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from grader import Listing
from grader.kinds.grid.cells import Cell, shape
from grader.kinds.grid.search import Search, Visit

S_co = TypeVar("S_co", bound=Search, covariant=True)


class GridMistake(NamedTuple):
    code: str
    message: str
    line: int | None = None
    step: int | None = None
    """The position in the trace at which the run first goes wrong."""


class AllRuns(Generic[S_co]):
    """Facts about all the runs of one submission. Some mistakes show only as something that the code never does."""

    def __init__(self, searches: Sequence[S_co], listing: Listing) -> None:
        self.searches, self.listing = searches, listing

    @cached_property
    def _steps(self) -> list[tuple[Search, Visit]]:
        return [(search, visit) for search in self.searches for visit in search.visits if visit.move in search.moves]

    @cached_property
    def stops(self) -> set[tuple[str, int | None]]:
        return {(search.run.stop.reason, search.run.stop.line) for search in self.searches if search.run.stop}

    @cached_property
    def moves(self) -> set[Cell | None]:
        return {visit.move for _, visit in self._steps}

    @cached_property
    def edges_entered(self) -> set[Cell | None]:
        """The directions in which the search has stepped onto the outermost row or column."""
        return {
            visit.move
            for search, visit in self._steps
            if visit.cell and visit.move and at_edge(search, visit.cell, visit.move) and search.entered(visit)
        }

    @cached_property
    def tries_again(self) -> bool:
        """Whether any call ever tries another neighbour after one has failed."""
        return any(
            child.said_no for search in self.searches for visit in search.visits for child in visit.children[:-1]
        )


def at_edge(search: Search, cell: Cell, direction: Cell) -> bool:
    """Whether the cell is in the last row or column in that direction."""
    axis = 0 if direction[0] else 1
    return cell[axis] == (shape(search.before)[axis] - 1 if direction[axis] > 0 else 0)
