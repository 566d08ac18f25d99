"""Works out where each call of a row-by-row search, such as N queens, placed its piece.

Students keep the board in many forms. So every number that changes from one call to the next is tried as the column.
The first one is taken that stays on the board and differs among the calls made for one row.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader import Activation, Enter, Run, Write
from grader.kinds.grid.cells import Cell

SAMPLE_CALLS = 60


class Placement(NamedTuple):
    row: int
    call: Activation
    parent: Activation | None


def placed_cells(run: Run, side: int) -> dict[int, Cell]:
    """Each call's cell, by the call's position in the trace. Empty if the run does not show the cells."""
    placements = [placement for placement in _placements(run) if placement.row < side]
    guesses = [dict(_columns(run, placement)) for placement in placements]
    sample = list(zip(placements, guesses, strict=True))[:SAMPLE_CALLS]
    for source in guesses[0] if guesses else ():
        tried = [(placement.parent, columns.get(source)) for placement, columns in sample]
        # Some students count their columns from 1.
        for first in (0, 1):
            if len(set(tried)) == len(tried) and all(column in range(first, side + first) for _parent, column in tried):
                known = (
                    (placement, columns.get(source)) for placement, columns in zip(placements, guesses, strict=True)
                )
                return {
                    placement.call.index: (placement.row, column - first)
                    for placement, column in known
                    if column is not None
                }
    return {}


def _placements(run: Run) -> list[Placement]:
    calls = run.activations
    recursive = Counter(call.function for call in calls if call.reenters)
    search = max(recursive, key=recursive.__getitem__, default=None)
    chains: dict[Activation | None, tuple[int, Activation | None]] = defaultdict(lambda: (0, None))
    """For each call: how many calls of the search are running in it, and the innermost."""
    found = []
    for call in calls:
        chains[call] = depth, parent = chains[call.parent]
        if call.function == search:
            chains[call] = depth + 1, call
            found.append(Placement(depth, call, parent))
    # With several outermost calls, a loop outside the search has filled the first row.
    if sum(placement.parent is None for placement in found) > 1:
        return found
    return [placement._replace(row=placement.row - 1) for placement in found if placement.parent]


def _columns(run: Run, placement: Placement) -> Iterator[tuple[Any, int]]:
    """Each way to read a column from this call, with the column that it gives."""
    row, call, parent = placement
    before = dict(enumerate(parent.enter.args if parent else ()))
    for position, arg in enumerate(call.enter.args):
        now, old = _numbers(arg), _numbers(before.get(position))
        if type(arg) is int:
            yield (position, "itself"), arg
            if old and (bit := arg ^ old[0]).bit_count() == 1:
                yield (position, "bit"), bit.bit_length() - 1
            continue
        for offset, number in enumerate(now[row : row + 2]):
            if not str(arg).startswith(("{", "[[")):
                yield (position, offset), number
        if len(added := list((Counter(now) - Counter(old)).elements())) == 1:
            yield (position, "added"), added[0]
    for write in _writes_before(run, call):
        if type(write.value) is int:
            yield (write.line, "value written"), write.value
        yield (write.line, "index written"), write.index[-1]


def _numbers(sketch: Any) -> list[int]:
    return [int(digits) for digits in re.findall(r"-?\d{1,15}", str(sketch))]


def _writes_before(run: Run, call: Activation) -> list[Write]:
    """The writes since the search function was last entered, oldest first."""
    writes = []
    for position in range(call.index - 1, -1, -1):
        event = run.trace[position]
        if isinstance(event, Enter) and event.start == call.enter.start:
            break
        if isinstance(event, Write) and event.index:
            writes.append(event)
    return writes[::-1]
