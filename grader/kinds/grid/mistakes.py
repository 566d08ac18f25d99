"""Detects mistakes in where a search goes, on any grid."""

from grader import N_, Read, Write, _, line_name
from grader.kinds.grid.cells import (
    DOWN,
    LEFT,
    OPEN,
    RIGHT,
    UP,
    WALL,
    Cell,
    colour_at,
    from_the_end,
    inside,
    moved,
    shape,
    show_cell,
    show_shape,
)
from grader.kinds.grid.detection import AllRuns, GridMistake
from grader.kinds.grid.search import Search, Visit

DIRECTION_NAMES = {
    UP: N_("up"), RIGHT: N_("right"), DOWN: N_("down"), LEFT: N_("left"),
    (-1, 1): N_("up and right"), (1, 1): N_("down and right"),
    (1, -1): N_("down and left"), (-1, -1): N_("up and left"),
}  # fmt: skip


def crashes_off_the_grid(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    stop, sides = search.run.stop, shape(search.before)
    if not stop or stop.reason != "exception" or "index" not in stop.error.lower():
        return None
    message = _("The search steps to {cell}, outside the {size} grid, and line {line} uses it as an index.")
    running = [visit for visit in search.visits if not visit.call.returned]
    accesses = [(step, event) for step, event in enumerate(search.run.trace) if isinstance(event, Read | Write)]
    step, cell = None, None
    if running and running[-1].cell and not inside(search.before, running[-1].cell):
        step, cell = running[-1].call.index, show_cell(running[-1].cell)
    elif accesses and accesses[-1][1].line == stop.line and _is_outside(accesses[-1][1].index, sides):
        step, index = accesses[-1][0], accesses[-1][1].index
        cell = show_cell(index) if len(index) == 2 else _("row {row}").format(row=index[0])
    if cell is None:
        return None
    text = message.format(cell=cell, size=show_shape(search.before), line=line_name(stop.line))
    return GridMistake("missing-bounds-check", text, stop.line, step)


def _is_outside(index: tuple[int, ...], sides: Cell) -> bool:
    return any(not 0 <= part < side for part, side in zip(index, sides, strict=False))


def wraps_around(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    """Detects a step over an edge that comes back in on the other side."""
    sides = shape(search.before)
    for visit in search.visits:
        cell, move = visit.cell, visit.move
        if not cell or not search.entered(visit):
            continue
        if min(cell) < 0 and (visit.children or search.writes_to(cell)):
            uses = [
                (position, event)
                for position, event in enumerate(search.run.trace)
                if isinstance(event, Read | Write) and event.index == cell
            ]
            if uses and (max(sides) > 1 or not search.finished):
                message = _(
                    "The search steps off the grid to {cell}. "
                    "A negative index counts from the far end, so it lands on {landing}."
                )
                landing = show_cell(from_the_end(search.before, cell))
                text = message.format(cell=show_cell(cell), landing=landing)
                return GridMistake("missing-bounds-check", text, uses[0][1].line, visit.call.index)
        elif move and _comes_back_in(move, *sides) and visit.parent and visit.parent.cell:
            message = _("From {cell} the search steps over the edge and comes back in at {landing}.")
            text = message.format(cell=show_cell(visit.parent.cell), landing=show_cell(cell))
            return GridMistake("missing-bounds-check", text, visit.call.enter.line, visit.call.index)
    return None


def _comes_back_in(move: Cell, rows: int, columns: int) -> bool:
    """Whether the move wraps around, by `% N` or by a flat index that runs from the end of one row into the next.

    On a grid with three rows or columns or fewer, an ordinary step could look the same.
    """
    down, across = map(abs, move)
    sideways = (down, across) == (0, columns - 1) or move in ((-1, columns - 1), (1, 1 - columns))
    return (rows > 3 and (down, across) == (rows - 1, 0)) or (columns > 3 and sideways)


def runs_off_the_grid(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    """Detects a search that goes on outside the grid. It does not crash if it marks cells in a table of its own."""
    outside = [visit for visit in search.visits if visit.cell and not inside(search.before, visit.cell)]
    outsider = next((visit for visit in outside if any(child.move in search.moves for child in visit.children)), None)
    if not outsider or not outsider.cell:
        return None
    message = _("The search steps to {cell}, outside the grid, and goes on from there.")
    return GridMistake(
        "missing-bounds-check",
        message.format(cell=show_cell(outsider.cell)),
        outsider.call.enter.line,
        outsider.call.index,
    )


def walks_in_circles(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    if not search.run.stop or search.run.stop.reason not in ("depth", "steps"):
        return None
    trail: list[Visit] = []
    for visit in search.visits:
        if not visit.children:
            continue
        while trail and trail[-1] is not visit.parent:
            trail.pop()
        cells = [visit.cell for visit in trail]
        # A loop over offsets may include (0, 0), which is harmless once the cell is marked.
        among_moves = visit.move == (0, 0) and visit.parent and visit.parent.children[0].move in search.moves
        if visit.cell and (visit.move in search.moves or among_moves) and visit.cell in cells and None not in cells:
            return _circle_mistake(search, [*trail[cells.index(visit.cell) :], visit])
        trail.append(visit)
    return None


def _circle_mistake(search: Search, circle: list[Visit]) -> GridMistake:
    again = circle[-1]
    cells = list(dict.fromkeys(show_cell(visit.cell or ()) for visit in circle))
    between = " → ".join(cells[1:] if len(cells) <= 5 else [*cells[1:3], "…", cells[-1]])
    if not between:
        message = _("{first} calls itself as one of its neighbours, and no mark stops that call.")
    elif again.cell and search.colour_when(again.cell, again.call.index) != OPEN:
        message = _(
            "{first} calls {between}, which calls {first} again. "
            "{first} is already marked, but nothing stops that call."
        )
    else:
        message = _("{first} calls {between}, which calls {first} again: {first} was not marked before moving on.")
    text = message.format(first=cells[0], between=between)
    return GridMistake("missing-visited-mark", text, again.call.enter.line, again.call.index)


def marks_another_cell(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    """Detects a call that tests its own cell, and then marks one that the search has neither read nor entered."""
    first_look = {
        event.index: step for step, event in reversed(list(enumerate(search.run.trace))) if isinstance(event, Read)
    }
    for visit in search.visits:
        own = list(search.accesses(visit))
        step, write = next(((step, event) for step, event in own if isinstance(event, Write)), (0, None))
        if not write or not visit.cell or not visit.children or step > visit.children[0].call.index:
            continue
        tested = any(event.index == visit.cell for earlier, event in own if earlier < step)
        unseen = first_look.get(write.index, step) >= step and write.index not in (visit.cell, visit.children[0].cell)
        if tested and unseen and search.colour_when(visit.cell, visit.children[0].call.index) == OPEN:
            message = _("The call for {cell} marks {other}, but does not mark its own cell.")
            text = message.format(cell=show_cell(visit.cell), other=show_cell(write.index))
            return GridMistake("missing-visited-mark", text, write.line, step)
    return None


def walks_on_a_wall(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    for visit in search.visits:
        if visit.cell and colour_at(search.before, visit.cell) == WALL and any(child.move for child in visit.children):
            return through_wall(visit.cell, visit.call.enter.line, visit.call.index)
    return None


def through_wall(cell: Cell, line: int, step: int) -> GridMistake:
    message = _("{cell} is not an open cell, but the search walks on it.")
    return GridMistake("through-wall", message.format(cell=show_cell(cell)), line, step)


def jumps(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    for visit in search.visits:
        if (
            visit.cell
            and (mistake := _illegal_move(search, visit))
            and search.found_open(visit)
            and search.entered(visit)
        ):
            # A correct search may jump, if it takes cells from a list or follows corridors. Then it lands beside a
            # marked cell.
            beside = (search.colour_when(moved(visit.cell, move), visit.call.index) for move in search.moves)
            if all(colour in (OPEN, WALL, None) for colour in beside):
                return mistake
    return None


def _illegal_move(search: Search, visit: Visit) -> GridMistake | None:
    if not (visit.cell and visit.parent and visit.parent.cell) or visit.move in ((0, 0), *search.moves):
        return None
    message = _("From {cell} the search moves to {target}, which is not one of its {count} neighbours.")
    text = message.format(count=len(search.moves), cell=show_cell(visit.parent.cell), target=show_cell(visit.cell))
    return GridMistake("illegal-move", text, visit.call.enter.line, visit.call.index)


def untried_neighbours(search: Search, *, or_refused: bool = False) -> list[tuple[Visit, Cell, Cell]]:
    """The calls that gave up beside an open cell that was never tried, each with the direction and that cell.

    With `or_refused`, a cell also counts as untried if its call turned it down.
    """
    taken = {visit.cell for visit in search.visits if not or_refused or search.entered(visit)}
    taken |= {write.cell for write in search.writes}
    return [
        (visit, direction, cell)
        for visit in search.visits
        if visit.cell and search.gave_up(visit) and search.found_open(visit) and search.entered(visit)
        for direction in search.moves
        if colour_at(search.before, cell := moved(visit.cell, direction)) == OPEN and cell not in taken
    ]


def never_tries_a_direction(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    for visit, direction, cell in untried_neighbours(search):
        if all_runs.moves and direction not in all_runs.moves:
            if illegal := next(filter(None, (_illegal_move(search, child) for child in visit.children)), None):
                return illegal
            message = _("At {cell} the next step is {direction}, to {target}, but no call ever goes {direction}.")
            text = message.format(
                cell=show_cell(visit.cell or ()), direction=_(DIRECTION_NAMES[direction]), target=show_cell(cell)
            )
            line = visit.children[-1].call.enter.line if visit.children else None
            return GridMistake("missing-direction", text, line, visit.call.end)
    return None
