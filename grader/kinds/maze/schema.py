"""The keys of a maze assignment, and the cases that they describe."""

from itertools import islice
from typing import Annotated, Any, Literal

from msgspec import Meta

from grader import Assignment, AssignmentError, Call, Case, Run, Section, Signature, _
from grader.i18n import Text
from grader.kinds.grid.cells import (
    BLOCKED,
    LARGEST,
    OPEN,
    OTHER,
    PATH,
    WALL,
    Cell,
    Grid,
    inside,
    repainted,
    shape,
    watched,
)
from grader.kinds.maze import mazes
from grader.kinds.maze.mazes import CORNERS, LETTERS, BadGrid, Maze
from grader.model.schema import Name

NAMES = ("findMazePath", "find_maze_path", "findPath")
DRAWS = 200

Colour = Annotated[int, Meta(ge=-99, le=99)] | Annotated[str, Meta(pattern=r"^[^/\\\x00-\x1f]$")]
Share = Annotated[float, Meta(ge=0, le=10_000)]
Side = Annotated[int, Meta(ge=2, le=LARGEST)]
End = Annotated[Cell, Meta(description="Row and column, from 0. A negative number counts from the far end.")]
Input = Literal["maze", "rows", "columns", "start_row", "start_column", "exit_row", "exit_column"]


class Colours(Section, frozen=True, kw_only=True):
    pathway: Colour = 0
    wall: Colour = 1
    blocked: Colour = 2
    path: Colour = 3
    start: Annotated[Colour | None, Meta(description="A mark that the start cell holds.")] = None
    exit: Annotated[Colour | None, Meta(description="A mark that the exit cell holds.")] = None

    def __post_init__(self) -> None:
        given = [value for value in (*self.values, self.start, self.exit) if value is not None]
        if len({type(value) for value in given}) > 1:
            raise ValueError(_("Give pathway, wall, blocked, path and any marks all as numbers or all as characters"))
        if len(set(given)) < len(given):
            raise ValueError(_("Give each colour a value of its own"))

    @property
    def values(self) -> tuple[int | str, ...]:
        """The four values, in the order of the standard colours."""
        return self.pathway, self.wall, self.blocked, self.path

    @property
    def letters(self) -> dict[str, str]:
        """The letters with which the rows of a case are written."""
        if isinstance(self.wall, int):
            return LETTERS
        own = {"open": self.pathway, "wall": self.wall, "start": self.start, "exit": self.exit}
        spare = (letter for letter in "SEAZBY" if letter not in own.values())
        usual = {"start": next(spare), "exit": next(spare)} if {"S", "E"} & set(own.values()) else LETTERS
        return {name: str(letter or usual[name]) for name, letter in own.items()}

    def standard(self, value: Any) -> int:
        return self.values.index(value) if value in self.values else OTHER

    def standard_grid(self, rows: Any, maze: Maze, *, finished: bool) -> Grid | None:
        """The student's rows in the standard colours, or None if they are not a grid of the maze's size.

        A start or exit that keeps its mark counts as rightly coloured, since many courses leave the marks in place.
        """
        if not isinstance(rows, list | tuple) or len(rows) != len(maze):
            return None
        if not all(isinstance(row, list | tuple | str) and len(row) == len(maze[0]) for row in rows):
            return None
        position = self.values.index
        try:
            return tuple([tuple(map(position, row)) for row in rows])
        except ValueError:
            grid = tuple(tuple(map(self.standard, row)) for row in rows)
        right = (PATH, PATH) if maze.way_out else (BLOCKED, OPEN)
        right = right if finished else (OPEN, OPEN)
        ends = zip(maze.ends, (self.start, self.exit), right, strict=True)
        kept = {(x, y): colour for (x, y), mark, colour in ends if mark is not None and rows[x][y] == mark}
        return repainted(grid, kept.get)

    def cells(self, maze: Maze) -> list[list[int | str]]:
        """The maze in the assignment's own values, as the student's code gets it."""
        values = self.values
        rows = [[values[colour] for colour in row] for row in maze]
        for (x, y), mark in zip(maze.ends, (self.start, self.exit), strict=True):
            if mark is not None:
                rows[x][y] = mark
        return rows


class MazeRubric(Section, frozen=True, kw_only=True):
    answer: Share = 40
    path: Share = 25
    dead_ends: Share = 20
    recursion: Annotated[Share, Meta(description="With 0, recursion is not required.")] = 15

    def __post_init__(self) -> None:
        if not (self.answer and self.path and self.dead_ends):
            raise ValueError(_("Give answer, path and dead_ends more than 0 points each"))


class GenerateMazes(Section, frozen=True, kw_only=True):
    # msgspec 0.23 crashes the interpreter on a union of a bounded int and a tuple of fixed length.
    size: Side | Annotated[tuple[Side, ...], Meta(min_length=2, max_length=2, description="Rows and columns.")]
    seed: int
    walls: Annotated[float, Meta(ge=0, le=0.9, description="The chance that a cell is a wall.")] = 0.3
    way_out: bool = True


class MazeCase(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    grid: str | int | list[str | int | list[int | str]] | None = None
    generate: GenerateMazes | None = None
    hidden: bool = False
    start: End | None = None
    exit: End | None = None
    title: Annotated[Text, Meta(description="What the feedback page shows in place of the name.")] = ""


class MazeAssignment(Assignment, frozen=True, kw_only=True):
    function: Name | Annotated[tuple[Name, ...], Meta(min_length=1)] = NAMES
    colours: Colours = Colours()
    order: Annotated[Literal["any", "exact"], Meta(description="exact: demand the reference's own colouring.")] = "any"
    rubric: MazeRubric = MazeRubric()
    shape: Literal["square", "rectangle"] = "square"
    start: End = CORNERS[0]
    exit: End = CORNERS[1]
    arguments: Annotated[dict[Name, Input] | None, Meta(description="Each parameter, and what it gets.")] = None
    globals: Annotated[dict[Name, Input] | None, Meta(description="Each global variable, and what it gets.")] = None
    cases: Annotated[tuple[MazeCase, ...], Meta(max_length=200)]

    @property
    def ends(self) -> tuple[Cell, Cell]:
        return self.start, self.exit

    @property
    def parameters(self) -> dict[str, Input]:
        return {"x": "start_row", "y": "start_column"} if self.arguments is None else self.arguments

    @property
    def variables(self) -> dict[str, Input]:
        if self.globals is not None or "maze" in self.parameters.values():
            return self.globals or {}
        square: dict[str, Input] = {"maze": "maze", "N": "rows"}
        return square if self.shape == "square" else square | {"M": "columns"}

    @property
    def maze_name(self) -> str:
        """The parameter or global variable that holds the maze."""
        return next(name for name, what in (*self.parameters.items(), *self.variables.items()) if what == "maze")

    def tells(self, end: str) -> bool:
        """Whether the student's code can know where the start, or the exit, of each maze is."""
        given = {*self.parameters.values(), *self.variables.values()}
        return getattr(self.colours, end) is not None or {f"{end}_row", f"{end}_column"} <= given

    def case(self, name: str, grid: Grid, *, hidden: bool = False) -> Case:
        maze = grid if isinstance(grid, Maze) else Maze(grid, self.ends)
        names = ("rows", "columns", "start_row", "start_column", "exit_row", "exit_column")
        inputs: dict[str, Any] = dict(zip(names, (*shape(maze), *maze.start, *maze.exit), strict=True))
        inputs["maze"] = self.colours.cells(maze)
        grid_type = "int[][]" if isinstance(self.colours.wall, int) else "char[][]"
        passed = list(self.parameters.values())
        types = {parameter: grid_type if what == "maze" else "int" for parameter, what in self.parameters.items()}
        call = Call(
            (self.function,) if isinstance(self.function, str) else self.function,
            tuple(inputs[what] for what in passed),
            globals={variable: inputs[what] for variable, what in self.variables.items()},
            watch=passed.index("maze") if "maze" in passed else self.maze_name,
            signature=Signature(types, "bool"),
        )
        return Case(name, call, hidden, maze)

    def final_grid(self, case: Case, run: Run) -> Grid | None:
        """The maze after the run in the standard colours, or None if it is no longer a grid of the right size."""
        rows = watched(case.call, run)
        return run.cached("grid", lambda: self.colours.standard_grid(rows, case.data, finished=not run.stop))

    def parse(self, lines: list[str], ends: tuple[Cell, Cell] | None = None) -> Maze:
        maze = mazes.parse(lines, self.colours.letters, ends or self.ends, square=self.shape == "square")
        if problem := self.problem_with(maze):
            raise BadGrid(problem)
        return maze

    def format_maze(self, maze: Maze) -> str:
        return mazes.format_maze(maze, self.colours.letters, self.ends)

    def problem_with(self, maze: Maze) -> str:
        """Why this maze cannot be given to a student's code, if it cannot."""
        if not all(inside(maze, end) for end in maze.ends):
            return _("The start or the exit lies outside this maze.")
        usual = Maze(maze, self.ends)
        for end in ("start", "exit"):
            x, y = cell = getattr(maze, end)
            if cell != getattr(usual, end) and not self.tells(end):
                problem = _("The code is not told where `{end}` is, so it must be at {cell} in this maze.")
                return problem.format(end=end, cell=list(getattr(usual, end)))
            if getattr(self.colours, end) is not None and (maze[x][y] == WALL or maze.start == maze.exit):
                return _("The start and the exit are marked, so they must be two open cells.")
        return ""


def check_inputs(assignment: MazeAssignment) -> None:
    if [*assignment.parameters.values(), *assignment.variables.values()].count("maze") != 1:
        key = "arguments" if assignment.globals is None else "globals"
        raise AssignmentError(_("Give the `maze` to exactly one name under `arguments` or `globals`."), key)


def maze_of(assignment: MazeAssignment, index: int) -> Maze:
    case = assignment.cases[index]
    ends = case.start or assignment.start, case.exit or assignment.exit
    if case.generate and case.grid is None:
        return _generated(assignment, case.generate, ends, index)
    if case.generate or case.grid is None:
        raise AssignmentError(_("Give a case either `grid` or `generate`."), "cases", index)
    rows = case.grid if isinstance(case.grid, list) else str(case.grid).split("\n")
    try:
        return assignment.parse(["".join(map(str, row)) if isinstance(row, list) else str(row) for row in rows], ends)
    except BadGrid as error:
        raise AssignmentError(str(error), "cases", index, "grid", error.row) from None


def _generated(assignment: MazeAssignment, wanted: GenerateMazes, ends: tuple[Cell, Cell], index: int) -> Maze:
    size = (wanted.size, wanted.size) if isinstance(wanted.size, int) else (wanted.size[0], wanted.size[1])
    if size[0] != size[1] and assignment.shape == "square":
        raise AssignmentError(_("This maze is not square. Add `shape: rectangle`."), "cases", index, "generate", "size")
    for maze in islice(mazes.random_mazes(size, wanted.walls, wanted.seed, ends), DRAWS):
        if problem := assignment.problem_with(maze):
            raise AssignmentError(problem, "cases", index, "generate")
        # A search that is walled in after a step or two would test little.
        if maze.way_out == wanted.way_out and (wanted.way_out or len(maze.reachable) >= min(size) - 1):
            return maze
    problem = _("None of {count} random mazes fits. Change `walls`: with fewer, a way out is more likely.")
    raise AssignmentError(problem.format(count=DRAWS), "cases", index, "generate")
