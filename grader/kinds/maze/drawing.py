"""Draws a case's mazes, as HTML for the page and as characters for the terminal."""

from functools import lru_cache
from html import escape

from grader import CaseResult, _
from grader.kinds.grid import drawing
from grader.kinds.grid.cells import OPEN, Cell, Grid, from_the_end, repainted
from grader.kinds.maze.mazes import Maze
from grader.kinds.maze.schema import MazeAssignment
from grader.kinds.maze.search import MazeSearch

SYMBOLS = ".#x*?"
CLASSES = "owbpq"


def pictures(assignment: MazeAssignment, result: CaseResult) -> list[tuple[str, Grid]]:
    """The captions and grids to show: before the search, after it, and after the reference's search if it ran."""
    grids = (
        (_("Before"), result.case.data),
        (_("Yours"), None if result.is_example else assignment.final_grid(result.case, result.run)),
        (
            _("One right answer") if result.is_example else _("Reference"),
            assignment.final_grid(result.case, result.expected),
        ),
    )
    return [(caption, grid) for caption, grid in grids if grid]


def _labels(assignment: MazeAssignment, maze: Maze) -> dict[Cell, str]:
    """Letters for the start and the exit, unless they are unmarked cells in the usual corners."""
    colours = assignment.colours
    corners = (0, 0), (len(maze) - 1, len(maze[0]) - 1)
    if maze.ends == corners and colours.start is None and colours.exit is None:
        return {}
    return {maze.start: colours.letters["start"], maze.exit: colours.letters["exit"]}


def _drawn(grid: Grid, labels: dict[Cell, str]) -> drawing.Drawn:
    return [[(CLASSES[colour], labels.get((x, y), "")) for y, colour in enumerate(row)] for x, row in enumerate(grid)]


def as_html(assignment: MazeAssignment, result: CaseResult) -> str:
    labels = tuple(_labels(assignment, result.case.data).items())
    return "".join([_figure(caption, grid, labels) for caption, grid in pictures(assignment, result)])


@lru_cache(maxsize=256)
def _figure(caption: str, grid: Grid, labels: tuple[tuple[Cell, str], ...]) -> str:
    """Cached, because a class leaves the same few colourings again and again."""
    picture = drawing.picture(_drawn(grid, dict(labels)), " ".join("".join(map(str, row)) for row in grid))
    return f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>"


def board(assignment: MazeAssignment, result: CaseResult) -> str:
    """The maze as HTML. It is the same for every student, so it is kept with the case."""
    return result.case.call.cached("board", lambda: _board(assignment, result.case.data))


def _board(assignment: MazeAssignment, maze: Maze) -> str:
    colours = assignment.colours
    classes = {str(mark): "o" for mark in (colours.start, colours.exit) if mark is not None}
    classes |= zip(map(str, colours.values), CLASSES, strict=False)
    return drawing.board(_drawn(maze, _labels(assignment, maze)), classes, other="q")


def replay_is_whole(assignment: MazeAssignment, result: CaseResult) -> bool:
    """Whether replaying the trace gives the final grid. The trace misses writes to a copy, and replaced rows."""
    search = MazeSearch(assignment, result, None)
    if result.run.stop or result.run.trace_cut or not search.after:
        return not search.finished or result.run.trace_cut
    last = {from_the_end(search.before, write.cell): write.new for write in search.writes}
    ends = {(x, y): search.after[x][y] for x, y in _labels(assignment, search.before)}
    return repainted(search.before, (last | ends).get) == search.after


def as_characters(assignment: MazeAssignment, result: CaseResult) -> str:
    captions, grids = zip(*pictures(assignment, result)[:2], strict=True)
    labels = _labels(assignment, result.case.data)
    lines = [" → ".join(captions) + "   " + _("(. open  # wall  * path  x dead end)")]
    columns = " ".join(str(column % 10) for column in range(len(grids[0][0])))
    lines.append("   " + "     ".join([columns] * len(grids)))
    for x, rows in enumerate(zip(*grids, strict=True)):
        symbols = [
            [(colour == OPEN and labels.get((x, y))) or SYMBOLS[colour] for y, colour in enumerate(row)] for row in rows
        ]
        lines.append(f"{x:2} " + "     ".join(map(" ".join, symbols)))
    return "\n".join(lines)
