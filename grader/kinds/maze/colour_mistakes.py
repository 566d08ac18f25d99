"""Detects mistakes in the colours that a search leaves in the maze."""

from grader import _, show_value
from grader.kinds.grid.cells import BLOCKED, OPEN, PATH, Grid, cells_of, colour_at, repainted, show_cell, watched
from grader.kinds.grid.detection import GridMistake
from grader.kinds.maze.colouring import colouring_faults
from grader.kinds.maze.search import AllRuns, MazeSearch


def leaves_no_colour(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    def untouched(other: MazeSearch) -> bool:
        call = other.result.case.call
        return watched(call, other.run) == watched(call) and not other.writes

    answers_well = all("answer" not in other.result.faults for other in all_runs.searches)
    if (
        not search.finished
        or not answers_well
        or not all(untouched(other) for other in all_runs.searches if other.finished)
    ):
        return None
    message = _("The answers are right, but after the search `{maze}` is exactly as it was before.")
    return GridMistake("maze-not-coloured", message.format(maze=search.assignment.maze_name))


def swaps_the_colours(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    # Only a maze with a way out can show this. In any other, a search that never marks dead ends looks swapped too.
    if not search.after or not search.way_out or not _is_swapped(search, search.after):
        return None
    blocked, path = (show_value(search.assignment.colours.values[colour]) for colour in (BLOCKED, PATH))
    message = _(
        "The path is coloured {blocked} and the dead ends {path}. "
        "The task wants {path} for the path and {blocked} for dead ends."
    )
    step = search.writes[0].step if search.writes else None
    return GridMistake("colours-swapped", message.format(blocked=blocked, path=path), None, step)


def _is_swapped(search: MazeSearch, after: Grid) -> bool:
    """Whether the colouring is right once the two colours are exchanged. The start and the exit are not checked."""
    swap, ends = {BLOCKED: PATH, PATH: BLOCKED}, search.before.ends
    swapped = repainted(after, lambda cell, colour: PATH if cell in ends else swap.get(colour, colour))
    return bool(cells_of(after, PATH) - set(ends)) and not colouring_faults(search.before, swapped)


def reopens_dead_ends(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    for write in search.writes:
        if write.new == OPEN and write.old in (PATH, BLOCKED):
            message = _("{cell} was explored, then set back to open, so the search no longer knows that it was there.")
            return GridMistake("dead-end-reopened", message.format(cell=show_cell(write.cell)), write.line, write.step)
    failed = set()
    for visit in search.visits:
        if visit.cell and visit.move != (0, 0) and visit.said_no and search.entered(visit):
            if visit.cell in failed and search.colour_when(visit.cell, visit.call.index) == BLOCKED:
                message = _("{cell} is already known to be a dead end, but the search enters it again.")
                text = message.format(cell=show_cell(visit.cell))
                return GridMistake("dead-end-reopened", text, visit.call.enter.line, visit.call.index)
            failed.add(visit.cell)
    return None


def skips_the_exit(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    after = search.after
    if not after or not search.way_out or "answer" in search.result.faults or search.before.start == search.exit:
        return None
    if _is_swapped(search, after):
        skipped = colour_at(after, search.exit) == OPEN
    else:
        coloured = repainted(after, lambda cell, colour: PATH if cell == search.exit else colour)
        skipped = coloured != after and "path" not in colouring_faults(search.before, coloured)
    if not skipped:
        return None
    message = _("The path is coloured up to the exit, but the exit {cell} itself does not get the path colour.")
    visit = next((visit for visit in search.visits if visit.cell == search.exit and visit.said_yes), None)
    line, step = (visit.call.leave.line, visit.call.end) if visit and visit.call.leave else (None, None)
    return GridMistake("exit-not-coloured", message.format(cell=show_cell(search.exit)), line, step)


def leaves_dead_ends(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    if not search.after or "answer" in search.result.faults or "dead_ends" not in search.result.faults:
        return None
    message = _("Every move from {cell} fails, but it does not get the dead-end colour.")
    for visit in sorted(search.visits, key=lambda visit: visit.call.end or 0):
        cell, leave = visit.cell, visit.call.leave
        gave_up = visit.said_no and search.found_open(visit) and search.entered(visit) and not search.way_out
        if cell and leave and gave_up and colour_at(search.after, cell) != BLOCKED:
            return GridMistake("dead-end-not-blocked", message.format(cell=show_cell(cell)), leave.line, visit.call.end)
    if not search.way_out and (left := search.before.reachable & cells_of(search.after, PATH)):
        return GridMistake("dead-end-not-blocked", message.format(cell=show_cell(max(left))))
    return None
