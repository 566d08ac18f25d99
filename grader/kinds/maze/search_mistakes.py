"""Mistakes in where the search goes."""

from grader.i18n import N_, _
from grader.kinds.maze.clues import Clue, Habits, at_edge
from grader.kinds.maze.grid import (
    DIRECTIONS,
    DOWN,
    LEFT,
    OPEN,
    RIGHT,
    UP,
    WALL,
    Cell,
    colour_at,
    inside,
    neighbours,
    show_cell,
)  # fmt: skip
from grader.kinds.maze.scene import Scene, Visit
from grader.model.runs import Read, Write

DIRECTION_NAMES = {UP: N_("up"), RIGHT: N_("right"), DOWN: N_("down"), LEFT: N_("left")}


def crashes_off_the_grid(scene: Scene, habits: Habits) -> Clue | None:
    stop, size = scene.run.stop, len(scene.before)
    if not stop or stop.reason != "exception" or "index" not in stop.error.lower():
        return None
    message = _("The search steps to {cell}, outside the {size}x{size} maze, and line {line} uses it as an index.")
    running = [visit for visit in scene.visits if not visit.call.returned]
    accesses = [(step, event) for step, event in enumerate(scene.run.trace) if isinstance(event, Read | Write)]
    step, cell = None, None
    if running and running[-1].cell and not inside(scene.before, running[-1].cell):
        step, cell = running[-1].call.index, show_cell(running[-1].cell)
    elif accesses and accesses[-1][1].line == stop.line and any(not 0 <= n < size for n in accesses[-1][1].index):
        step, index = accesses[-1][0], accesses[-1][1].index
        cell = show_cell(index) if len(index) == 2 else _("row {row}").format(row=index[0])
    if cell is None:
        return None
    return Clue("missing-bounds-check", message.format(cell=cell, size=size, line=stop.line), stop.line, step)


def wraps_round(scene: Scene, habits: Habits) -> Clue | None:
    size = len(scene.before)
    for visit in scene.visits:
        cell, move = visit.cell, visit.move
        if not cell or not scene.entered(visit):
            continue
        if min(cell) < 0 and (visit.children or scene.paints_of(cell)):
            uses = [(s, e) for s, e in enumerate(scene.run.trace) if isinstance(e, Read | Write) and e.index == cell]
            if uses and (size > 1 or not scene.finished):
                message = _(
                    "The search steps off the maze to {cell}. "
                    "A negative index counts from the far end, so it lands on {landing}."
                )
                landing = show_cell([n % size for n in cell])
                return Clue(
                    "missing-bounds-check",
                    message.format(cell=show_cell(cell), landing=landing),
                    uses[0][1].line,
                    visit.call.index,
                )
        elif move and _comes_back_in(move, size) and visit.parent and visit.parent.cell:
            message = _("From {cell} the search steps over the edge and comes back in at {landing}.")
            text = message.format(cell=show_cell(visit.parent.cell), landing=show_cell(cell))
            return Clue("missing-bounds-check", text, visit.call.enter.line, visit.call.index)
    return None


def _comes_back_in(move: Cell, size: int) -> bool:
    """By `% N`, or by a flat index that runs from the end of one row into the next. Smaller mazes are ambiguous."""
    return size > 3 and (sorted(map(abs, move)) == [0, size - 1] or move in ((-1, size - 1), (1, 1 - size)))


def runs_off_the_grid(scene: Scene, habits: Habits) -> Clue | None:
    """With a table of its own in place of the grid, nothing crashes: the search just keeps going."""
    outside = [visit for visit in scene.visits if visit.cell and not inside(scene.before, visit.cell)]
    astray = next((visit for visit in outside if any(child.move in DIRECTIONS for child in visit.children)), None)
    if not astray or not astray.cell:
        return None
    message = _("The search steps to {cell}, outside the maze, and goes on from there.")
    return Clue(
        "missing-bounds-check", message.format(cell=show_cell(astray.cell)), astray.call.enter.line, astray.call.index
    )


def walks_in_circles(scene: Scene, habits: Habits) -> Clue | None:
    if not scene.run.stop or scene.run.stop.reason not in ("depth", "steps"):
        return None
    trail: list[Visit] = []
    for visit in (each for each in scene.visits if each.children):
        while trail and trail[-1] is not visit.parent:
            trail.pop()
        cells = [each.cell for each in trail]
        if visit.cell and visit.move in DIRECTIONS and visit.cell in cells and None not in cells:
            return _circle(scene, [*trail[cells.index(visit.cell) :], visit])
        trail.append(visit)
    return None


def _circle(scene: Scene, circle: list[Visit]) -> Clue:
    again = circle[-1]
    cells = list(dict.fromkeys(show_cell(visit.cell or ()) for visit in circle))
    between = " → ".join(cells[1:] if len(cells) <= 5 else [*cells[1:3], "…", cells[-1]])
    if again.cell and scene.colour_when(again.cell, again.call.index) != OPEN:
        message = _(
            "{first} calls {between}, which calls {first} again. "
            "{first} is already coloured, but nothing turns that call away."
        )
    else:
        message = _("{first} calls {between}, which calls {first} again: {first} was not marked before moving on.")
    text = message.format(first=cells[0], between=between)
    return Clue("missing-visited-mark", text, again.call.enter.line, again.call.index)


def searches_another_maze(scene: Scene, habits: Habits) -> Clue | None:
    same_size = [other for other in habits.scenes if len(other.before) == len(scene.before)]
    alike = len({(other.run.steps, repr(other.run.trace[-1:])) for other in same_size}) == 1
    if not scene.finished or scene.run.steps <= 2 or not alike or len({other.way_out for other in same_size}) < 2:
        return None
    if any(isinstance(event, Read | Write) for other in habits.scenes for event in other.run.trace):
        return None
    return Clue("wrong-answer", _("Your code never reads `maze`, the variable in which the grader puts each maze."))


def enters_a_wall(scene: Scene, habits: Habits) -> Clue | None:
    message = _("{cell} is a wall, but the search treats it as a cell to walk on.")
    for paint in scene.paints:
        if paint.old == WALL == colour_at(scene.before, paint.cell) != paint.new and paint.cell != scene.exit:
            return Clue("through-wall", message.format(cell=show_cell(paint.cell)), paint.line, paint.step)
    for visit in scene.visits:
        if visit.cell and colour_at(scene.before, visit.cell) == WALL and any(child.move for child in visit.children):
            return Clue(
                "through-wall", message.format(cell=show_cell(visit.cell)), visit.call.enter.line, visit.call.index
            )
    return None


def accepts_a_walled_exit(scene: Scene, habits: Habits) -> Clue | None:
    if colour_at(scene.before, scene.exit) != WALL or not scene.finished or scene.run.value not in (True, 1):
        return None
    message = _("The exit {cell} is a wall, but reaching it counts as a way out.").format(cell=show_cell(scene.exit))
    for visit in scene.visits:
        if visit.cell == scene.exit and visit.said_yes and visit.call.leave:
            return Clue("walled-exit", message, visit.call.leave.line, visit.call.end)
    paints = scene.paints_of(scene.exit) or scene.paints_of((-1, -1))
    return Clue("walled-exit", message, paints[0].line, paints[0].step) if paints else None


def jumps(scene: Scene, habits: Habits) -> Clue | None:
    for visit in scene.visits:
        if visit.cell and (clue := _illegal(visit)) and scene.found_open(visit) and scene.entered(visit):
            # A recursion that takes its next cell from a list, or runs along corridors, jumps without cheating.
            beside = (scene.colour_when(cell, visit.call.index) for cell in neighbours(visit.cell))
            if all(colour in (OPEN, WALL, None) for colour in beside):
                return clue
    return None


def _illegal(visit: Visit) -> Clue | None:
    if not (visit.move and sum(map(abs, visit.move)) > 1 and visit.cell and visit.parent and visit.parent.cell):
        return None
    message = _("From {cell} the search moves to {target}, which is not one of its four neighbours.")
    text = message.format(cell=show_cell(visit.parent.cell), target=show_cell(visit.cell))
    return Clue("illegal-move", text, visit.call.enter.line, visit.call.index)


def stops_at_the_wrong_cell(scene: Scene, habits: Habits) -> Clue | None:
    for visit in scene.visits:
        leave, cell = visit.call.leave, visit.cell
        if not leave or not cell or not scene.found_open(visit):
            continue
        looked_around = any(event.index not in (cell, (-1, -1)) for _step, event in scene.accesses(visit))
        if visit.said_yes and cell != scene.exit and not visit.children and not looked_around:
            if not habits.moves and habits.exit_lines - {leave.line}:
                return None  # the exit has a test of its own, and this yes comes from elsewhere
            message = _("The search reports success at {cell}, but the exit is {exit}.")
            return Clue(
                "wrong-exit",
                message.format(cell=show_cell(cell), exit=show_cell(scene.exit)),
                leave.line,
                visit.call.end,
            )
        if cell == scene.exit and visit.said_no and (visit.children or looked_around):
            message = _("The search stands on the exit {exit}, does not recognise it, and carries on.")
            return Clue("wrong-exit", message.format(exit=show_cell(cell)), None, visit.call.index)
    return None


def passed_over(scene: Scene, *, or_refused: bool = False) -> list[tuple[Visit, Cell, Cell]]:
    """Calls that gave up beside an open cell that was never tried: the call, the direction and the cell."""
    taken = {visit.cell for visit in scene.visits if not or_refused or scene.entered(visit)}
    taken |= {paint.cell for paint in scene.paints}
    return [
        (visit, direction, cell)
        for visit in scene.visits
        if visit.cell and visit.said_no and scene.found_open(visit) and scene.entered(visit)
        for direction, cell in zip(DIRECTIONS, neighbours(visit.cell), strict=True)
        if colour_at(scene.before, cell) == OPEN and cell not in taken
    ]


def never_tries_a_direction(scene: Scene, habits: Habits) -> Clue | None:
    for visit, direction, cell in passed_over(scene):
        if habits.moves and direction not in habits.moves:
            if in_its_place := next(filter(None, map(_illegal, visit.children)), None):
                return in_its_place
            message = _("At {cell} the way on is {direction}, to {target}, but no call ever goes {direction}.")
            text = message.format(
                cell=show_cell(visit.cell or ()), direction=_(DIRECTION_NAMES[direction]), target=show_cell(cell)
            )
            line = visit.children[-1].call.enter.line if visit.children else None
            return Clue("missing-direction", text, line, visit.call.end)
    return None


def shuns_an_edge(scene: Scene, habits: Habits) -> Clue | None:
    """A bounds test that is too strict. No code of its own names it, but the run shows what to look at."""
    refused = [visit.cell for visit in scene.visits[:1] if scene.found_open(visit) and not scene.entered(visit)]
    refused += [
        cell
        for _visit, direction, cell in passed_over(scene, or_refused=True)
        if at_edge(scene, cell, direction) and direction not in habits.edges_entered
    ]
    if not refused or not refused[0] or not scene.finished or "answer" not in scene.result.faults:
        return None
    message = _("{cell} is open and inside the maze, but the search turns it down. Which of your tests rejects it?")
    visit = next((visit for visit in scene.visits if visit.cell == refused[0] and visit.call.leave), None)
    line, step = (visit.call.leave.line, visit.call.end) if visit and visit.call.leave else (None, None)
    return Clue("wrong-answer", message.format(cell=show_cell(refused[0])), line, step)
