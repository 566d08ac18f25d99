"""Gives a function exercise with the `grid` key a board to draw, and a diagnosis of its search."""

from typing import Any

from grader import Attempt, CaseResult, Diagnosis, Example, Read, _, make_finding
from grader.kinds.grid import drawing, mistakes
from grader.kinds.grid.cells import DIAGONALS, DIRECTIONS, OPEN, OTHER, WALL, Cell, colour_at, show_cell, watched
from grader.kinds.grid.detection import AllRuns, GridMistake
from grader.kinds.grid.lessons import LESSONS
from grader.kinds.grid.pieces import placed_cells
from grader.kinds.grid.schema import GridKeys, cell_text, keys_of
from grader.kinds.grid.search import Search, SearchFunction, Visit, find_search_function


def _missing_undo(search: Search, all_runs: AllRuns[Search]) -> GridMistake | None:
    """Detects a mark that a call leaves behind and the search later reads, if the reference undoes all its marks."""
    results = [search.result for search in all_runs.searches]
    if any(watched(result.case.call, result.expected) != watched(result.case.call) for result in results):
        return None
    last_look = {event.index: step for step, event in enumerate(search.run.trace) if isinstance(event, Read)}
    for visit in sorted(search.visits, key=lambda visit: visit.call.end or 0):
        cell, end, leave = visit.cell, visit.call.end, visit.call.leave
        if not cell or not end or not leave or last_look.get(cell, 0) < end:
            continue
        if (search.colour_when(cell, visit.call.index), search.colour_when(cell, end)) == (OPEN, OTHER):
            message = _("The call for {cell} returns with its mark still on the cell, so a later path cannot use it.")
            return GridMistake("missing-undo", message.format(cell=show_cell(cell)), leave.line, end)
    return None


# The first detector that finds a mistake wins, so a cause is listed before the mistakes that follow from it.
ANY_RUN_DETECTORS = (
    mistakes.marks_another_cell,
    mistakes.walks_in_circles,
    mistakes.wraps_around,
    mistakes.crashes_off_the_grid,
    mistakes.runs_off_the_grid,
)
FINISHED_RUN_DETECTORS = (mistakes.walks_on_a_wall, mistakes.jumps, mistakes.never_tries_a_direction, _missing_undo)


class GridSearch(Search):
    def __init__(self, keys: GridKeys, result: CaseResult, search_function: SearchFunction | None) -> None:
        self._values = keys.value(result.case.call)
        before = tuple(tuple(WALL if value in keys.walls else OPEN for value in row) for row in self._values)
        super().__init__(result, search_function, before, DIRECTIONS + DIAGONALS if keys.moves == 8 else DIRECTIONS)

    def colour_of(self, cell: Cell, value: Any) -> int:
        """A cell's colour once this value is written into it.

        Any value but the one that the cell began with is a mark.
        """
        colour = colour_at(self.before, cell)
        return colour if colour is not None and value == self._values[cell[0]][cell[1]] else OTHER

    def gave_up(self, visit: Visit) -> bool:
        return visit.call.returned and visit.call.answer is not True


def diagnose_search(keys: GridKeys, attempt: Attempt) -> Diagnosis | None:
    """Diagnoses the smallest case that shows a mistake in the search, if any does."""
    results = [result for result in attempt.results if keys_of(result.case)]
    if keys.piece or all(result.passed for result in results):
        return None
    search_function = find_search_function([result.run for result in results[:8]])
    searches = [GridSearch(keys, result, search_function) for result in results]
    all_runs = AllRuns(searches, attempt.listing)
    failed = sorted((search for search in searches if not search.result.passed), key=_teaching_order)
    finished = all(search.finished for search in failed)
    detectors = (
        (*ANY_RUN_DETECTORS, *(FINISHED_RUN_DETECTORS if finished else ()))
        if keys.moves
        else (mistakes.crashes_off_the_grid,)
    )
    for detector in detectors:
        for search in failed:
            if mistake := detector(search, all_runs):
                name = search.result.case.name
                cause = make_finding(mistake.code, mistake.message, mistake.line, lessons=LESSONS, case=name)
                return Diagnosis((cause,), Example(search.result, mistake.step, ("--case", name)))
    return None


def _teaching_order(search: Search) -> tuple[bool, int]:
    """Small grids first, but a single cell shows too little."""
    cells = len(search.before) * len(search.before[0])
    return cells == 1, cells


def focus(keys: GridKeys, result: CaseResult) -> dict[int, str]:
    if keys.piece:
        return {call: f"{x},{y}" for call, (x, y) in placed_cells(result.run, keys.value(result.case.call)).items()}
    return drawing.cell_of_each_call(GridSearch(keys, result, find_search_function([result.run])))


def board(keys: GridKeys, result: CaseResult) -> str:
    value = keys.value(result.case.call)
    if not keys.piece:
        rows = [[("d" if cell in keys.walls else "o", cell_text(cell)) for cell in row] for row in value]
        return drawing.board(rows, {}, other="m", values="")
    if not placed_cells(result.run, value):
        return ""
    return drawing.board([[("od"[(x + y) % 2], "") for y in range(value)] for x in range(value)], {}, piece=keys.piece)
