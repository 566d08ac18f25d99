"""Detects mistakes in how a search passes its answers back to the caller."""

from grader import _
from grader.kinds.grid.cells import show_cell
from grader.kinds.grid.detection import GridMistake, at_edge
from grader.kinds.grid.mistakes import untried_neighbours
from grader.kinds.grid.search import Visit
from grader.kinds.maze.search import AllRuns, MazeSearch


def _answers_by_returning(all_runs: AllRuns) -> bool:
    """Whether the search returns its answers. One that reports through a flag or an exception does not."""
    return any(visit.call.answer is not None for search in all_runs.searches for visit in search.visits)


def ignores_success(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    for child in sorted((visit for visit in search.visits if visit.said_yes), key=lambda visit: visit.call.end or 0):
        parent = child.parent
        if not parent or not parent.cell or not child.cell or not _reached_the_exit(search, child):
            continue
        if parent.said_no and (parent.call.answer is not None or not _returns_at_once(parent, child, all_runs)):
            message = _(
                "The call for {child} answers yes, but its caller at {cell} ignores that answer and returns {value}."
            )
        elif any(later.call.index > child.call.index and search.entered(later) for later in parent.children):
            message = _("The call for {child} answers yes, but its caller at {cell} goes on searching.")
        else:
            continue
        text = message.format(child=show_cell(child.cell), cell=show_cell(parent.cell), value=parent.call.shown_answer)
        return GridMistake("result-ignored", text, child.call.enter.line, child.call.end)
    return None


def _reached_the_exit(search: MazeSearch, visit: Visit) -> bool:
    return any(
        other.cell == search.exit and (other is visit or visit.during(other.call.index)) for other in search.visits
    )


def _returns_at_once(parent: Visit, child: Visit, all_runs: AllRuns) -> bool:
    """Whether a yes leads to a `return` of its own.

    Then the answer was used, and only the returned value is missing.
    """
    failures = {
        visit.call.leave.line
        for search in all_runs.searches
        for visit in search.visits
        if visit.call.leave and visit.children and all(child.said_no for child in visit.children)
    }
    return bool(parent.children[-1] is child and parent.call.leave and parent.call.leave.line not in failures)


def returns_nothing(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    if not search.finished or "answer" not in search.result.faults:
        return None
    returned_none = [
        visit for visit in search.visits if visit.call.returned and visit.call.answer is None and visit.cell
    ]

    def matters(visit: Visit) -> bool:
        """At a dead end, None works as a no. It matters in the first call, at the exit, and on the way back from it."""
        at_exit = visit.cell == search.exit and search.entered(visit)
        return not visit.parent or at_exit or any(child.said_yes for child in visit.children)

    answers_count = _answers_by_returning(all_runs) or search.run.value is None
    important = [visit for visit in returned_none if answers_count and matters(visit)]
    visit = min(important, key=lambda visit: visit.call.end or 0, default=None)
    if visit and visit.cell and visit.call.leave and (visit.parent or search.run.value is None):
        message = _("The call for {cell} ends without a return value, so its caller gets no answer.")
        message = message.format(cell=show_cell(visit.cell))
        return GridMistake("missing-return", message, visit.call.leave.line, visit.call.end)
    if search.run.value is None and search.run.trace and not search.run.trace_cut:
        message = _("The function ends without a return value, so it gives no answer.")
        return GridMistake("missing-return", message, search.run.trace[-1].line, len(search.run.trace) - 1)
    return None


def says_yes_after_failing(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    if search.way_out or not search.finished:
        return None
    for visit in sorted(search.visits, key=lambda visit: visit.call.end or 0):
        cell, leave = visit.cell, visit.call.leave
        if cell and leave and visit.said_yes and visit.children and all(child.said_no for child in visit.children):
            message = _("Every call that {cell} makes answers no, but its own call answers yes.")
            return GridMistake("wrong-combination", message.format(cell=show_cell(cell)), leave.line, visit.call.end)
    return None


def gives_up_early(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    for visit, direction, cell in sorted(untried_neighbours(search), key=lambda untried: untried[0].call.end or 0):
        if not visit.children:
            continue
        last = visit.children[-1]
        elsewhere = direction in all_runs.moves and (
            not at_edge(search, cell, direction) or direction in all_runs.edges_entered
        )
        if last.said_no and last.cell and last.move != (0, 0) and (elsewhere or not all_runs.tries_again):
            message = _(
                "When {tried} fails, the call for {cell} answers no at once. It never tries {target}, which is open."
            )
            text = message.format(tried=show_cell(last.cell), cell=show_cell(visit.cell or ()), target=show_cell(cell))
            return GridMistake("gives-up-early", text, last.call.enter.line, visit.call.end)
    return None
