"""The keys under `grid`, which say where an exercise's grid is and how it is searched."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from grader import AssignmentError, Call, Case, Section, _, show_value
from grader.kinds.grid.cells import LARGEST
from grader.model.schema import Name

EVERY_LIST = "*"


class GridKeys(Section, frozen=True, kw_only=True):
    variable: Annotated[Name | None, Meta(description="The global variable that holds the grid.")] = None
    argument: Annotated[int, Meta(ge=1, description="Or the argument that does, counted from 1.")] | None = None
    walls: Annotated[tuple[int | str, ...], Meta(description="The values of cells that a search may not enter.")] = ()
    moves: Annotated[Literal[4, 8] | None, Meta(description="How many neighbours a search may step to.")] = None
    piece: Annotated[
        str, Meta(max_length=2, description="What is placed in each row of an empty board, whose side is given.")
    ] = ""

    def __post_init__(self) -> None:
        if (self.variable is None) == (self.argument is None):
            raise ValueError(_("Give either `variable` or `argument`"))

    def value(self, call: Call) -> Any:
        """The call's grid or, with `piece`, the side of its board. None if it has none that can be drawn."""
        if self.argument:
            value = call.args[self.argument - 1] if self.argument <= len(call.args) else None
        else:
            value = call.globals.get(self.variable or "")
        if self.piece:
            return value if type(value) is int and 1 <= value <= LARGEST else None
        if not isinstance(value, list) or not all(isinstance(row, list | str) for row in value):
            return None
        widths = {len(row) for row in value}
        return value if len(widths) == 1 and min(widths) > 0 and max(len(value), *widths) <= LARGEST else None


def with_grid(keys: GridKeys | None, case: Case) -> Case:
    """The case with its grid's reads and writes traced, if it has a grid. The case's `data` must be a dict."""
    if not keys or keys.value(case.call) is None:
        return case
    place = keys.argument - 1 if keys.argument else keys.variable
    watch = EVERY_LIST if keys.piece else place
    return replace(case, call=replace(case.call, watch=watch), data=replace(case.data, grid=keys))


def keys_of(case: Case) -> GridKeys | None:
    """The `grid` keys, or None if the case has no grid to draw."""
    keys: GridKeys | None = case.data.grid
    return keys if keys and keys.value(case.call) is not None else None


def check_grid(keys: GridKeys | None, cases: Sequence[Case]) -> None:
    if keys and not any(map(keys_of, cases)):
        problem = _(
            "No case has a grid there. It must be a list of up to {most} rows of equal length or, with `piece`, "
            "a whole number up to {most}."
        )
        raise AssignmentError(problem.format(most=LARGEST), "grid")


def grid_lines(case: Case) -> list[str]:
    """The lines that draw a case's grid, if it has one."""
    keys = keys_of(case)
    if not keys or keys.piece:
        return []
    rows = [[cell_text(cell) for cell in row] for row in keys.value(case.call)]
    width = max(len(text) for row in rows for text in row)
    title = [f"{keys.variable} ="] if keys.variable else []
    return title + ["  " + " ".join(text.rjust(width) for text in row) for row in rows]


def cell_text(cell: Any) -> str:
    return (cell if isinstance(cell, str) else show_value(cell))[:8]
