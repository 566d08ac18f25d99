"""The Maze type: reading one from text, writing it as text, and making random ones."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from grader import _
from grader.kinds.grid.cells import LARGEST, OPEN, WALL, Cell, Grid, cells_of, flood, from_the_end

CORNERS = (0, 0), (-1, -1)
LETTERS = {"open": "0", "wall": "1", "start": "S", "exit": "E"}
"""How rows are written when the cells are numbers, whichever numbers they are."""


class Maze(tuple[tuple[int, ...], ...]):
    """Rows of OPEN and WALL, with a start and an exit. It compares as its rows do."""

    start: Cell
    exit: Cell

    def __new__(cls, rows: Iterable[tuple[int, ...]], ends: Sequence[Cell] = CORNERS) -> "Maze":
        maze = super().__new__(cls, rows)
        maze.start, maze.exit = (from_the_end(maze, end) for end in ends)
        return maze

    @property
    def ends(self) -> tuple[Cell, Cell]:
        return self.start, self.exit

    @cached_property
    def reachable(self) -> set[Cell]:
        return flood([self.start], cells_of(self, OPEN))

    @property
    def way_out(self) -> bool:
        return self.exit in self.reachable


class BadGrid(ValueError):
    def __init__(self, problem: str, row: int = 0) -> None:
        super().__init__(problem)
        self.row = row


def parse(
    lines: Sequence[str], letters: Mapping[str, str] = LETTERS, ends: Sequence[Cell] = CORNERS, *, square: bool = False
) -> Maze:
    """Reads a maze. `ends` are its start and exit, unless the rows mark their own."""
    rows = _rows(lines, letters)
    if not 1 <= len(rows) <= LARGEST:
        raise BadGrid(_("A maze needs 1 to {most} rows; this has {rows}.").format(most=LARGEST, rows=len(rows)))
    for number, row in rows:
        if stray := row.strip("".join(letters.values())):
            problem = _("A row holds {character}. Use {open} for an open cell and {wall} for a wall.")
            shown = {name: letter if letter.isdigit() else repr(letter) for name, letter in letters.items()}
            raise BadGrid(problem.format(character=repr(stray[0]), **shown), number)
    _check_widths(rows, square)
    marked = [_marked(rows, letters[name]) or end for name, end in zip(("start", "exit"), ends, strict=True)]
    return Maze([tuple(WALL if letter == letters["wall"] else OPEN for letter in row) for _number, row in rows], marked)


def _rows(lines: Sequence[str], letters: Mapping[str, str]) -> list[tuple[int, str]]:
    """Each row with its line number. Empty lines are skipped, and so is punctuation that does not stand for a cell."""
    filler = {ord(character): None for character in " \t\r\xa0,;[]{}\"'" if character not in letters.values()}
    rows = [(number, row) for number, line in enumerate(lines) if (row := line.translate(filler))]
    if len(rows) == 1:  # one line may hold all the rows, as in 00/10 or 00 10
        number, row = rows[0]
        spaced = ord(" ") in filler and re.fullmatch(r"\s*\w\w+(\s+\w+)+\s*", lines[number])
        rows = [(number, part) for part in (lines[number].split() if spaced else row.split("/")) if part]
    if letters["open"] == " ":  # editors drop the spaces at the end of a line
        rows = [(number, row.ljust(max(len(other) for _number, other in rows))) for number, row in rows]
    return rows


def _check_widths(rows: Sequence[tuple[int, str]], square: bool) -> None:
    widths = [len(row) for _number, row in rows]
    width = max(widths, key=lambda seen: (widths.count(seen), seen == len(rows)))
    for number, row in rows:
        if len(row) != width:
            problem = _("This row has {cells} cells, the others {width}. Make them equal.")
            raise BadGrid(problem.format(cells=len(row), width=width), number)
    if square and width != len(rows):
        problem = _("The maze has {rows} rows of {width} cells. Add or remove rows to make it square.")
        raise BadGrid(problem.format(rows=len(rows), width=width), rows[0][0])
    if width > LARGEST:
        problem = _("A row may have {most} cells; this has {cells}.")
        raise BadGrid(problem.format(most=LARGEST, cells=width), rows[0][0])


def _marked(rows: Sequence[tuple[int, str]], mark: str) -> Cell | None:
    cells = [(x, y) for x, (_number, row) in enumerate(rows) for y, letter in enumerate(row) if letter == mark]
    if len(cells) > 1:
        raise BadGrid(_("The maze has more than one {mark}. Keep one.").format(mark=mark), rows[cells[1][0]][0])
    return cells[0] if cells else None


def format_maze(maze: Maze, letters: Mapping[str, str] = LETTERS, ends: Sequence[Cell] = CORNERS) -> str:
    """The maze on one line, in a form that `parse` reads back with the same letters and ends."""
    rows = [[letters["wall" if colour == WALL else "open"] for colour in row] for row in maze]
    for name, (x, y), usual in zip(("start", "exit"), maze.ends, ends, strict=True):
        if (x, y) != from_the_end(maze, usual):
            rows[x][y] = letters[name]
    return "/".join(map("".join, rows))


def random_mazes(size: Cell, walls: float, seed: int, ends: Sequence[Cell] = CORNERS) -> Iterator[Maze]:
    """Endless random mazes with an open start and exit. They are the same in every version of Python."""
    chance, (rows, columns) = random.Random(seed).random, size
    empty: Grid = ((OPEN,) * columns,) * rows
    kept = Maze(empty, ends).ends
    while True:
        cells = [tuple(int(chance() < walls and (x, y) not in kept) for y in range(columns)) for x in range(rows)]
        yield Maze(cells, kept)
