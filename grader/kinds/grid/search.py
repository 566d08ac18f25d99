"""Reads a run's trace as a search of a grid: which call was on which cell, and what it did there.

Nothing here reads source code. Which function is the search, and which of its arguments give the cell, is worked out
from how the calls line up with the reads and writes of the grid.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

from msgspec import Struct

from grader import Activation, CaseResult, Read, Run, Write
from grader.kinds.grid.cells import DIRECTIONS, OPEN, Cell, Grid, colour_at, from_the_end
from grader.model.trace import FunctionId

SAMPLE_CALLS = 30


class SearchFunction(NamedTuple):
    function: FunctionId
    """The function that recurses."""
    coordinates: tuple[int, int] | None
    """The positions of the row and the column among its integer arguments.

    With None, a call's cell is the first that it uses.
    """


class CellWrite(NamedTuple):
    step: int
    line: int
    cell: Cell
    """The index as the code wrote it, so it may be negative."""
    old: int | None
    new: int


class Visit(Struct, eq=False):
    """One call of the search function, with the cell that it is for."""

    cell: Cell | None
    call: Activation
    parent: "Visit | None"
    children: "list[Visit]" = []

    @property
    def said_yes(self) -> bool:
        return self.call.returned and self.call.answer in (True, 1)

    @property
    def said_no(self) -> bool:
        return self.call.returned and self.call.answer in (False, 0, None)

    @property
    def move(self) -> Cell | None:
        """The step from the caller's cell to this one."""
        if not (self.cell and self.parent and self.parent.cell):
            return None
        return self.cell[0] - self.parent.cell[0], self.cell[1] - self.parent.cell[1]

    def during(self, step: int) -> bool:
        """Whether the call was running at this position in the trace."""
        return self.call.index < step and (self.call.end is None or step < self.call.end)


def _integers(call: Activation) -> list[int]:
    numbers = []
    for arg in call.enter.args:
        if type(arg) is int:
            numbers.append(arg)
        elif type(arg) is list:
            numbers += [item for item in arg if type(item) is int]
    return numbers[:6]


def _first_accesses(run: Run, call: Activation) -> list[Cell]:
    """The first cell that a call reads, then the first that it writes, before it calls its own function again."""
    cells: list[Cell] = []
    for position in range(call.index + 1, min(call.end or len(run.trace), call.index + 40)):
        event = run.trace[position]
        if isinstance(event, (Read, Write)):
            if len(event.index) == 2:
                cell = event.index[0], event.index[1]
                if isinstance(event, Write):
                    return [*cells, cell]
                cells = cells or [cell]
        elif getattr(event, "start", None) == call.enter.start:
            break
    return cells


def _unquoted(sketch: Any) -> Any:
    """Removes the quotes that the trace puts around text."""
    return sketch[1:-1] if isinstance(sketch, str) and sketch.startswith(("'", '"')) else sketch


def find_search_function(runs: Sequence[Run]) -> SearchFunction | None:
    """The recursive function, and the pair of its arguments, that best match the cells that its calls use."""
    fit: Counter[SearchFunction] = Counter()
    accessed: Counter[FunctionId] = Counter()
    for run in runs:
        calls = run.activations
        recursive = {call.function for call in calls if call.reenters}
        for call in [call for call in calls if call.function in recursive][:SAMPLE_CALLS]:
            numbers, cells = _integers(call), _first_accesses(run, call)
            accessed[call.function] += bool(cells)
            for row, column in permutations(range(len(numbers)), 2):
                off = min((abs(numbers[row] - x) + abs(numbers[column] - y) for x, y in cells), default=2)
                points = {0: 100, 1: 60}.get(off, 0)  # a call may test a neighbour first, one cell away
                if (row, column) == (0, 1):  # the usual order wins a tie
                    points += 1
                fit[SearchFunction(call.function, (row, column))] += points
    # Nothing recursed, so the first call is the only call of the search.
    if not accessed:
        first = next((call for run in runs for call in run.activations[:1]), None)
        return SearchFunction(first.function, (0, 1)) if first and all(run.calls <= 1 for run in runs) else None
    best, points = max(fit.items(), key=lambda scored: scored[1], default=(None, 0))
    if best and points >= 50 * accessed[best.function]:
        return best
    return SearchFunction(accessed.most_common(1)[0][0], None)


class Search(ABC):
    """One run on one grid. `before` is the grid at the start, and `moves` are the steps that the task allows."""

    def __init__(
        self,
        result: CaseResult,
        search_function: SearchFunction | None,
        before: Grid,
        moves: Sequence[Cell] = DIRECTIONS,
    ) -> None:
        self.result, self.run, self._search_function, self.before, self.moves = (
            result,
            result.run,
            search_function,
            before,
            moves,
        )
        self.finished = not result.run.stop

    @abstractmethod
    def colour_of(self, cell: Cell, value: Any) -> int:
        """The standard colour of a cell once this value is written into it."""

    @abstractmethod
    def gave_up(self, visit: Visit) -> bool:
        """Whether the call ended in a way that needs every neighbour to have been tried."""

    @cached_property
    def visits(self) -> list[Visit]:
        """The calls of the search function, in the order in which they were made."""
        found: list[Visit] = []
        nearest: dict[int, Visit | None] = {}
        for call in self.run.activations if self._search_function else ():
            visit = parent = nearest[call.parent.index] if call.parent else None
            if self._search_function and call.function == self._search_function.function:
                visit = Visit(self._cell(call, self._search_function), call, parent)
                found.append(visit)
                if parent:
                    parent.children.append(visit)
            nearest[call.index] = visit
        return found

    def _cell(self, call: Activation, search_function: SearchFunction) -> Cell | None:
        if not search_function.coordinates:
            return next(reversed(_first_accesses(self.run, call)), None)
        numbers, (row, column) = _integers(call), search_function.coordinates
        return (numbers[row], numbers[column]) if len(numbers) > max(row, column) else None

    @cached_property
    def writes(self) -> list[CellWrite]:
        found = []
        now: dict[Cell, int] = {}
        for step, event in enumerate(self.run.trace):
            if isinstance(event, Write) and len(event.index) == 2:
                row, column = event.index
                cell = from_the_end(self.before, (row, column))
                new = self.colour_of(cell, _unquoted(event.value))
                found.append(
                    CellWrite(step, event.line, (row, column), now.get(cell, colour_at(self.before, cell)), new)
                )
                now[cell] = new
        return found

    @cached_property
    def _writes_by_cell(self) -> dict[Cell, list[CellWrite]]:
        found: dict[Cell, list[CellWrite]] = {}
        for write in self.writes:
            found.setdefault(write.cell, []).append(write)
        return found

    def writes_to(self, cell: Cell | None) -> list[CellWrite]:
        return self._writes_by_cell.get(cell, []) if cell else []

    def colour_when(self, cell: Cell, step: int) -> int | None:
        """The colour of a cell just before this position in the trace."""
        writes = self.writes_to(cell)
        earlier = bisect_left(writes, step, key=lambda write: write.step)
        return writes[earlier - 1].new if earlier else colour_at(self.before, cell)

    def found_open(self, visit: Visit) -> bool:
        """Whether the call's cell was open at the start, and this is the first call for it."""
        if not visit.cell or colour_at(self.before, visit.cell) != OPEN:
            return False
        return self._first_visits[visit.cell] is visit

    @cached_property
    def _first_visits(self) -> dict[Cell | None, Visit]:
        return {visit.cell: visit for visit in reversed(self.visits)}

    def entered(self, visit: Visit) -> bool:
        """Whether the call accepted its cell: it marked it, went on from it or answered yes."""
        return bool(
            visit.children or visit.said_yes or any(visit.during(write.step) for write in self.writes_to(visit.cell))
        )

    def accesses(self, visit: Visit) -> Iterator[tuple[int, Read | Write]]:
        """The reads and writes of a call and its helpers, without those of the calls it makes to the search."""
        deeper = {child.call.index: child.call.end for child in visit.children}
        position: int | None = visit.call.index
        while position is not None and position < (visit.call.end or len(self.run.trace)):
            if isinstance(event := self.run.trace[position], Read | Write):
                yield position, event
            position = deeper.get(position, position + 1)
