"""Cells, directions and grids. A grid here holds the standard colours below, whatever values an assignment uses."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from grader import Call, Run

OPEN, WALL, BLOCKED, PATH, OTHER = range(5)
DIRECTIONS = UP, RIGHT, DOWN, LEFT = (-1, 0), (0, 1), (1, 0), (0, -1)
DIAGONALS = (-1, 1), (1, 1), (1, -1), (-1, -1)
LARGEST = 30

Cell = tuple[int, int]
Grid = tuple[tuple[int, ...], ...]


def show_cell(cell: Sequence[int]) -> str:
    return f"({','.join(map(str, cell))})"


def shape(grid: Grid) -> Cell:
    """Rows and columns."""
    return len(grid), len(grid[0])


def show_shape(grid: Grid) -> str:
    return "x".join(map(str, shape(grid)))


def inside(grid: Grid, cell: Cell) -> bool:
    return 0 <= cell[0] < len(grid) and 0 <= cell[1] < len(grid[0])


def from_the_end(grid: Grid, cell: Cell) -> Cell:
    """Where an index lands if a negative number counts from the far end."""
    (x, y), (rows, columns) = cell, shape(grid)
    return x + rows if x < 0 else x, y + columns if y < 0 else y


def colour_at(grid: Grid, cell: Cell) -> int | None:
    return grid[cell[0]][cell[1]] if inside(grid, cell) else None


def cells_of(grid: Grid, colour: int) -> set[Cell]:
    return {(x, y) for x, row in enumerate(grid) for y, value in enumerate(row) if value == colour}


def repainted(grid: Grid, paint: Callable[[Cell, int], int]) -> Grid:
    return tuple(tuple(paint((x, y), value) for y, value in enumerate(row)) for x, row in enumerate(grid))


def moved(cell: Cell, move: Cell) -> Cell:
    return cell[0] + move[0], cell[1] + move[1]


def neighbours(cell: Cell) -> tuple[Cell, ...]:
    x, y = cell
    return (x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1)


def flood(starts: Iterable[Cell], within: set[Cell]) -> set[Cell]:
    """The cells of `within` that can be reached from the starts without leaving `within`."""
    pending = [cell for cell in starts if cell in within]
    reached = set(pending)
    while pending:
        for cell in neighbours(pending.pop()):
            if cell in within and cell not in reached:
                reached.add(cell)
                pending.append(cell)
    return reached


def watched(call: Call, run: Run | None = None) -> Any:
    """The watched value before the call or, with its run, after it."""
    holder = run or call
    if isinstance(call.watch, int):
        args = holder.args if isinstance(holder.args, list | tuple) else ()
        return args[call.watch] if call.watch < len(args) else None
    return holder.globals.get(call.watch or "")
