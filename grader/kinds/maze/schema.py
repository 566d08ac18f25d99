"""The keys of a maze assignment, and the cases that they describe."""

from itertools import islice
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import astuple

from grader.errors import AssignmentError
from grader.kinds.maze import grid as grids
from grader.kinds.maze.grid import LARGEST, OTHER, START, BadGrid, Grid
from grader.model.runs import Call, Run, Signature, remembered
from grader.model.schema import Assignment, Name, Section
from grader.model.verdicts import Case

GRID, SIZE = "maze", "N"
SIGNATURE = Signature({"x": "int", "y": "int"}, "bool")
NAMES = ("findMazePath", "find_maze_path", "findPath")
DRAWS = 200

Colour = Annotated[int, Meta(ge=-99, le=99)]
Share = Annotated[float, Meta(ge=0, le=10_000)]


class Colours(Section, frozen=True, kw_only=True):
    pathway: Colour = 0
    wall: Colour = 1
    blocked: Colour = 2
    path: Colour = 3

    def __post_init__(self) -> None:
        if len(set(astuple(self))) < 4:
            raise ValueError("Give each colour a number of its own")

    def standard(self, value: Any) -> int:
        numbers = astuple(self)
        return numbers.index(value) if value in numbers else OTHER

    def standard_grid(self, rows: Any, size: int) -> Grid | None:
        if not isinstance(rows, (list, tuple)) or len(rows) != size:
            return None
        if not all(isinstance(row, (list, tuple)) and len(row) == size for row in rows):
            return None
        position = astuple(self).index
        try:
            return tuple([tuple(map(position, row)) for row in rows])
        except ValueError:
            return tuple(tuple(map(self.standard, row)) for row in rows)


class Rubric(Section, frozen=True, kw_only=True):
    answer: Share = 40
    path: Share = 25
    dead_ends: Share = 20
    recursion: Annotated[Share, Meta(description="With 0, recursion is not required.")] = 15

    def __post_init__(self) -> None:
        if not (self.answer and self.path and self.dead_ends):
            raise ValueError("Give answer, path and dead_ends more than 0 points each")


class Generate(Section, frozen=True, kw_only=True):
    size: Annotated[int, Meta(ge=2, le=LARGEST)]
    seed: int
    walls: Annotated[float, Meta(ge=0, le=0.9, description="The chance that a cell is a wall.")] = 0.3
    way_out: bool = True


class MazeCase(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    grid: str | int | list[str | int | list[int]] | None = None
    generate: Generate | None = None
    hidden: bool = False


class MazeAssignment(Assignment, frozen=True, kw_only=True):
    function: Name | Annotated[tuple[Name, ...], Meta(min_length=1)] = NAMES
    colours: Colours = Colours()
    order: Annotated[Literal["any", "exact"], Meta(description="exact: demand the reference's own colouring.")] = "any"
    rubric: Rubric = Rubric()
    cases: Annotated[tuple[MazeCase, ...], Meta(max_length=200)]

    def case(self, name: str, grid: Grid, *, hidden: bool = False) -> Case:
        numbers = astuple(self.colours)
        given = {GRID: [[numbers[value] for value in row] for row in grid], SIZE: len(grid)}
        names = (self.function,) if isinstance(self.function, str) else self.function
        return Case(name, Call(names, START, globals=given, watch=GRID, signature=SIGNATURE), hidden, grid)

    def final_grid(self, case: Case, run: Run) -> Grid | None:
        """In the standard colours, or None if what came back is no grid of the right size."""
        return remembered(run, "grid", lambda: self.colours.standard_grid(run.globals.get(GRID), len(case.data)))


def grid_of(case: MazeCase, index: int) -> Grid:
    if case.generate and case.grid is None:
        return _generated(case.generate, index)
    if case.generate or case.grid is None:
        raise AssignmentError("Give a case either `grid` or `generate`.", "cases", index)
    rows = case.grid if isinstance(case.grid, list) else str(case.grid).split("\n")
    try:
        return grids.parse([str(row) for row in rows])
    except BadGrid as error:
        raise AssignmentError(str(error), "cases", index, "grid", error.row) from None


def _generated(wanted: Generate, index: int) -> Grid:
    for grid in islice(grids.random_grids(wanted.size, wanted.walls, wanted.seed), DRAWS):
        # A search that is walled in after a step or two would test little.
        if grids.has_way_out(grid) == wanted.way_out and (
            wanted.way_out or len(grids.reachable(grid)) >= wanted.size - 1
        ):
            return grid
    fix = "Lower" if wanted.way_out else "Change"
    raise AssignmentError(f"None of {DRAWS} random mazes fits. {fix} `walls`.", "cases", index, "generate")
