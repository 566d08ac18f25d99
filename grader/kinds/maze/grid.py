"""Square grids in the standard colours, whatever numbers an assignment gives them."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from grader.i18n import _

OPEN, WALL, BLOCKED, PATH, OTHER = range(5)
START = (0, 0)
DIRECTIONS = UP, RIGHT, DOWN, LEFT = (-1, 0), (0, 1), (1, 0), (0, -1)
LARGEST = 30

Cell = tuple[int, int]
Grid = tuple[tuple[int, ...], ...]


class BadGrid(ValueError):
    def __init__(self, problem: str, row: int) -> None:
        super().__init__(problem)
        self.row = row


def parse(lines: Sequence[str]) -> Grid:
    """Rows of 0 and 1. Spaces, commas, quotes and brackets between the digits, and empty lines, do not matter.

    A single line may hold all the rows, as in 00/10.
    """
    rows = [(n, digits) for n, line in enumerate(lines) if (digits := re.sub(r"""[\s,;\[\]{}"']""", "", line))]
    if len(rows) == 1 and re.fullmatch(r"\w\w+([/\s]+\w+)+", line := lines[rows[0][0]].strip()):
        rows = [(rows[0][0], word) for word in re.split(r"[/\s]+", line)]
    if not 1 <= len(rows) <= LARGEST:
        raise BadGrid(_("A maze needs 1 to {most} rows; this has {rows}.").format(most=LARGEST, rows=len(rows)), 0)
    for number, digits in rows:
        if stray := digits.strip("01"):
            problem = _("A row holds {character}. Use 0 for an open cell and 1 for a wall.")
            raise BadGrid(problem.format(character=repr(stray[0])), number)
    widths = [len(digits) for _number, digits in rows]
    width = max(widths, key=lambda each: (widths.count(each), each == len(rows)))
    for number, digits in rows:
        if len(digits) != width:
            problem = _("This row has {cells} cells, the others {width}. Make them equal.")
            raise BadGrid(problem.format(cells=len(digits), width=width), number)
    if width != len(rows):
        problem = _("The maze has {rows} rows of {width} cells. Add or remove rows to make it square.")
        raise BadGrid(problem.format(rows=len(rows), width=width), rows[0][0])
    return tuple(tuple(map(int, digits)) for _number, digits in rows)


def as_text(grid: Grid) -> str:
    return "/".join("".join(map(str, row)) for row in grid)


def show_cell(cell: Sequence[int]) -> str:
    return f"({','.join(map(str, cell))})"


def exit_of(grid: Grid) -> Cell:
    return len(grid) - 1, len(grid) - 1


def inside(grid: Grid, cell: Cell) -> bool:
    return 0 <= cell[0] < len(grid) and 0 <= cell[1] < len(grid)


def colour_at(grid: Grid, cell: Cell) -> int | None:
    return grid[cell[0]][cell[1]] if inside(grid, cell) else None


def cells_of(grid: Grid, colour: int) -> set[Cell]:
    return {(x, y) for x, row in enumerate(grid) for y, value in enumerate(row) if value == colour}


def repainted(grid: Grid, paint: Callable[[Cell, int], int]) -> Grid:
    return tuple(tuple(paint((x, y), value) for y, value in enumerate(row)) for x, row in enumerate(grid))


def neighbours(cell: Cell) -> tuple[Cell, ...]:
    x, y = cell
    return (x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1)


def flood(starts: Iterable[Cell], within: set[Cell]) -> set[Cell]:
    """The cells of `within` that can be reached from those starts that lie in it."""
    pending = [cell for cell in starts if cell in within]
    reached = set(pending)
    while pending:
        for cell in neighbours(pending.pop()):
            if cell in within and cell not in reached:
                reached.add(cell)
                pending.append(cell)
    return reached


@lru_cache(maxsize=1024)
def reachable(grid: Grid) -> frozenset[Cell]:
    return frozenset(flood([START], cells_of(grid, OPEN)))


@lru_cache(maxsize=1024)
def has_way_out(grid: Grid) -> bool:
    return exit_of(grid) in reachable(grid)


def random_grids(size: int, walls: float, seed: int) -> Iterator[Grid]:
    """Start and exit are open. Only `random()` is used: Python keeps its sequence the same in every version."""
    chance = random.Random(seed).random
    corners = START, (size - 1, size - 1)
    while True:
        yield tuple(tuple(int(chance() < walls and (x, y) not in corners) for y in range(size)) for x in range(size))
