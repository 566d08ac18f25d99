"""Small mazes that bring a mistake into the open, and shrinking for the mistakes that none of them shows."""

from collections.abc import Callable, Iterator, Sequence

from grader.kinds.maze.grid import WALL, Grid, parse
from grader.kinds.maze.scene import Scene

SHRINK_ROUNDS = 8
SHRINK_TRIES = 6
SMALL = 4

# Simplest first. Between them they need each direction, each edge, and a retreat from each kind of fork.
PROBES = tuple(
    parse([rows])
    for rows in (
        "00/10", "01/00", "00/00", "00/11", "01/10", "00/01", "10/00",
        "000/011/000", "000/010/010", "001/011/000", "011/100/000", "010/110/000", "000/111/000", "001/001/110",
        "0000/0110/0101/0100", "0100/0001/0101/1100", "0000/1101/0001/0110", "0101/0001/1110/0000",
        "00001/11101/00001/01111/00000", "01000/01010/01010/00010/11110",
    )
)  # fmt: skip


def corridor(size: int) -> Grid:
    """The same trivial maze at any size: along the top, then down the right side."""
    return tuple(tuple(0 if x == 0 or y == size - 1 else WALL for y in range(size)) for x in range(size))


def shrink(scene: Scene, run: Callable[[Sequence[Grid]], list[Scene]], shows: Callable[[Scene], bool]) -> Scene:
    """Drop a row and a column at a time, for as long as the mistake still shows."""
    for _round in range(SHRINK_ROUNDS):
        smaller = run(list(dict.fromkeys(_smaller(scene.before)))[:SHRINK_TRIES]) if len(scene.before) > SMALL else []
        better = next(filter(shows, smaller), None)
        if not better:
            break
        scene = better
    return scene


def _smaller(grid: Grid) -> Iterator[Grid]:
    last, middle = len(grid) - 1, len(grid) // 2
    for row, column in ((last, last), (0, 0), (middle, middle), (last - 1, 1), (1, last - 1), (last - 1, last - 1)):
        yield tuple(cells[:column] + cells[column + 1 :] for x, cells in enumerate(grid) if x != row)
