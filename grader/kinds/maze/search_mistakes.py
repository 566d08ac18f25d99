"""Detects mistakes in how a search treats the maze's walls, edges and exit."""

import re

from grader import Read, Write, _, show_value
from grader.kinds.grid.cells import WALL, colour_at, inside, shape, show_cell
from grader.kinds.grid.detection import GridMistake, at_edge
from grader.kinds.grid.mistakes import through_wall, untried_neighbours, walks_on_a_wall
from grader.kinds.grid.search import Visit
from grader.kinds.maze.search import AllRuns, MazeSearch


def searches_another_maze(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    same_size = [other for other in all_runs.searches if shape(other.before) == shape(search.before)]
    alike = len({(other.run.steps, repr(other.run.trace[-1:])) for other in same_size}) == 1
    if not search.finished or search.run.steps <= 2 or not alike or len({other.way_out for other in same_size}) < 2:
        return None
    if any(isinstance(event, Read | Write) for other in all_runs.searches for event in other.run.trace):
        return None
    message = _("Your code never reads `{maze}`, the variable in which the grader puts each maze.")
    return GridMistake("wrong-answer", message.format(maze=search.assignment.maze_name))


def enters_a_wall(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    for write in search.writes:
        if write.old == WALL == colour_at(search.before, write.cell) != write.new and write.cell != search.exit:
            return through_wall(write.cell, write.line, write.step)
    return walks_on_a_wall(search, all_runs)


def accepts_a_walled_exit(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    if colour_at(search.before, search.exit) != WALL or not search.finished or search.run.value not in (True, 1):
        return None
    message = _("The exit {cell} is a wall, but reaching it counts as a way out.").format(cell=show_cell(search.exit))
    for visit in search.visits:
        if visit.cell == search.exit and visit.said_yes and visit.call.leave:
            return GridMistake("walled-exit", message, visit.call.leave.line, visit.call.end)
    writes = search.writes_to(search.exit) or search.writes_to((-1, -1))
    return GridMistake("walled-exit", message, writes[0].line, writes[0].step) if writes else None


def says_yes_to_a_closed_cell(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    for visit in search.visits:
        cell, leave = visit.cell, visit.call.leave
        if not cell or not leave or not visit.said_yes or visit.children or cell == search.exit:
            continue
        if not inside(search.before, cell):
            message = _("The call for {cell} answers yes, but that cell is outside the maze.")
        elif colour_at(search.before, cell) == WALL:
            message = _("The call for {cell} answers yes, but that cell is a wall.")
        elif not search.found_open(visit) and visit.move != (0, 0):
            message = _("The call for {cell} answers yes, but that cell is not the exit. The search was there before.")
        else:
            continue
        return GridMistake("wrong-base-case", message.format(cell=show_cell(cell)), leave.line, visit.call.end)
    return None


def stops_at_the_wrong_cell(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    for visit in search.visits:
        leave, cell = visit.call.leave, visit.cell
        if not leave or not cell or not search.found_open(visit):
            continue
        looked_around = any(event.index not in (cell, (-1, -1)) for _step, event in search.accesses(visit))
        if visit.said_yes and cell != search.exit and not visit.children and not looked_around:
            if not all_runs.moves and _exit_lines(all_runs) - {leave.line}:
                # The exit has a test of its own on another line, so this yes is a different mistake.
                return None
            message = _("The search reports success at {cell}, but the exit is {exit}.")
            text = message.format(cell=show_cell(cell), exit=show_cell(search.exit))
            return GridMistake("wrong-exit", text, leave.line, visit.call.end)
        if cell == search.exit and visit.said_no and (visit.children or looked_around):
            message = _("The search is at the exit {exit}, but does not see that, and goes on.")
            return GridMistake("wrong-exit", message.format(exit=show_cell(cell)), None, visit.call.index)
    return None


def _exit_lines(all_runs: AllRuns) -> set[int]:
    """The lines that have answered yes on the real exit."""
    return {
        visit.call.leave.line
        for search in all_runs.searches
        for visit in search.visits
        if visit.cell == search.exit and visit.said_yes and visit.call.leave
    }


def refuses_every_cell(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    first = next(iter(search.visits), None)
    if not first or first.cell != search.before.start or not first.said_no or not search.found_open(first):
        return None
    if any(other.writes or len(other.visits) > 1 for other in all_runs.searches):
        return None
    colours = search.assignment.colours
    message = _("The search does not enter its first cell in any maze. {cell} is inside the maze, and holds {value}.")
    value = show_value(colours.pathway if colours.start is None else colours.start)
    return GridMistake(
        "wrong-base-case", message.format(cell=show_cell(first.cell), value=value), *_refusal(first, all_runs)
    )


def refuses_an_edge(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    """Detects a bounds test that is too strict. There is no finding code for it, but the message names the cell."""
    refused = [visit.cell for visit in search.visits[:1] if search.found_open(visit) and not search.entered(visit)]
    refused += [
        cell
        for _visit, direction, cell in untried_neighbours(search, or_refused=True)
        if cell == search.exit or (at_edge(search, cell, direction) and direction not in all_runs.edges_entered)
    ]
    if not refused or not refused[0] or not search.finished or "answer" not in search.result.faults:
        return None
    message = _("{cell} is open and inside the maze, but the search does not enter it. Which of your tests stops it?")
    visit = next((visit for visit in search.visits if visit.cell == refused[0] and visit.call.leave), None)
    return GridMistake("wrong-answer", message.format(cell=show_cell(refused[0])), *_refusal(visit, all_runs))


def _refusal(visit: Visit | None, all_runs: AllRuns) -> tuple[int | None, int | None]:
    """The line and the step at which a call turned its cell down. The line is that of the `if` above the `return`."""
    if not visit or not visit.call.leave:
        return None, None
    line = visit.call.leave.line
    above = [(number, text) for number, text in all_runs.listing.numbered() if number <= line and text.strip(" \t{")]
    tests = (number for number, text in reversed(above[-2:]) if re.search(r"\b(el)?if\b", text))
    return next(tests, line), visit.call.end
