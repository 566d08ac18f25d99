"""Makes small mazes that show a mistake clearly, and shrinks a failing maze if none of those shows it."""

from collections.abc import Iterator, Sequence
from itertools import cycle, product

from grader.kinds.grid.cells import OPEN, WALL, Cell, Grid, cells_of, inside, moved, repainted, shape
from grader.kinds.maze.mazes import Maze, parse, random_mazes
from grader.kinds.maze.schema import MazeAssignment

# The simplest come first. Together they need every direction, every edge, and backtracking from every kind of fork.
SQUARES = (
    "00/10", "01/00", "00/00", "00/11", "01/10", "00/01", "10/00",
    "000/011/000", "000/010/010", "001/011/000", "011/100/000", "010/110/000", "000/111/000", "001/001/110",
    "0000/0110/0101/0100", "0100/0001/0101/1100", "0000/1101/0001/0110", "0101/0001/1110/0000",
    "00001/11101/00001/01111/00000", "01000/01010/01010/00010/11110",
)  # fmt: skip
RECTANGLES = ("000/110", "01/01/00", "001/110", "01/01/10", "0000/0110", "00/01/01/00")
OTHER_ENDS = ("E0/1S", "E1/0S", "1S/E0", "0E0/0S1/000", "S0E/010/000", "000/S1E/110")


class ProbeMazes:
    """Makes mazes that are laid out like the public ones, since a student may rely on what those have in common."""

    def __init__(self, assignment: MazeAssignment, public: Sequence[Maze]) -> None:
        self._assignment = assignment
        self._walled = bool(public) and all(map(_is_walled, public))
        self._own_ends = [
            any(maze.ends[end] != Maze(maze, assignment.ends).ends[end] for maze in public) for end in (0, 1)
        ]

    def probes(self) -> list[Maze]:
        texts = list(SQUARES)
        if self._assignment.shape == "rectangle":
            texts += RECTANGLES
        if any(self._own_ends):
            texts += OTHER_ENDS
        return [maze for text in texts if (maze := self._like_the_cases(parse([text])))]

    def random(self, count: int) -> list[Maze]:
        sides = range(2, 7)
        square = self._assignment.shape == "square"
        sizes = cycle(zip(sides, sides, strict=True) if square else product(sides, sides))
        drawn = (next(random_mazes(next(sizes), 0.3, seed)) for seed in range(count))
        return list(dict.fromkeys(filter(None, map(self._like_the_cases, drawn))))

    def corridor(self, size: Cell) -> Maze | None:
        """The same trivial maze at any size: along the top, then down the right side."""
        rows, columns = (max(side - 2, 1) for side in size) if self._walled else size
        cells = (tuple(OPEN if x == 0 or y == columns - 1 else WALL for y in range(columns)) for x in range(rows))
        return self._like_the_cases(Maze(cells))

    def smaller(self, maze: Maze) -> list[Maze]:
        """The maze with a row and a column removed or, if rectangles are allowed, with only one of the two."""
        return list(dict.fromkeys(filter(None, (self._without(maze, *cut) for cut in self._cuts(maze)))))

    def _cuts(self, maze: Maze) -> Iterator[tuple[int | None, int | None]]:
        first = int(self._walled)
        bottom, right = (side - 1 - first for side in shape(maze))
        cuts = [(bottom, right), (first, first), (len(maze) // 2, len(maze[0]) // 2)]
        cuts += [(bottom - 1, first + 1), (first + 1, right - 1), (bottom - 1, right - 1)]
        yield from ((row, column) for row, column in cuts if bottom > first and right > first)
        if self._assignment.shape == "rectangle":
            yield from ((row, None) for row, _column in cuts if bottom > first)
            yield from ((None, column) for _row, column in cuts if right > first)

    def _without(self, maze: Maze, row: int | None, column: int | None) -> Maze | None:
        if any(own and (x == row or y == column) for own, (x, y) in zip(self._own_ends, maze.ends, strict=True)):
            return None
        kept = (cells for x, cells in enumerate(maze) if x != row)
        grid = tuple(tuple(colour for y, colour in enumerate(cells) if y != column) for cells in kept)
        ends = [(x - (row is not None and x > row), y - (column is not None and y > column)) for x, y in maze.ends]
        return self._with_ends(grid, ends)

    def _like_the_cases(self, maze: Maze) -> Maze | None:
        """The maze mirrored to start in the assignment's corner, with a wall around it if the cases have one."""
        down, across = (-1 if index < 0 else 1 for index in self._assignment.start)
        grid = tuple(row[::across] for row in maze[::down])
        ends = [(x if down > 0 else len(grid) - 1 - x, y if across > 0 else len(grid[0]) - 1 - y) for x, y in maze.ends]
        if self._walled:
            edge = (WALL,) * (len(grid[0]) + 2)
            grid, ends = (edge, *((WALL, *row, WALL) for row in grid), edge), [moved(end, (1, 1)) for end in ends]
        return self._with_ends(grid, ends)

    def _with_ends(self, grid: Grid, ends: Sequence[Cell]) -> Maze | None:
        choices = zip(self._own_ends, ends, self._assignment.ends, strict=True)
        maze = Maze(grid, [end if own else usual for own, end, usual in choices])
        if self._walled:
            maze = Maze(repainted(maze, dict.fromkeys(maze.ends, OPEN).get), maze.ends)
        # As text, a maze can have a start or exit of its own only on an open cell that the other does not share.
        if any(self._own_ends) and (maze.start == maze.exit or not cells_of(maze, OPEN).issuperset(maze.ends)):
            return None
        return None if self._assignment.problem_with(maze) else maze


def _is_walled(maze: Maze) -> bool:
    """Whether no step leads off the maze, except perhaps from the start or the exit."""
    cells = cells_of(maze, OPEN) - set(maze.ends)
    return bool(cells) and all(inside(maze, moved(cell, step)) for cell in cells for step in ((-1, -1), (1, 1)))
