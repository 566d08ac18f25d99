"""Judges one maze, and works out the points for all of them."""

from collections.abc import Sequence
from functools import lru_cache

from grader import N_, Attempt, Case, CaseResult, Criterion, Run, Write, _, current_language, describe_stop, show_value
from grader.kinds.grid.cells import Cell, Grid
from grader.kinds.maze.colouring import colouring_faults
from grader.kinds.maze.mazes import Maze
from grader.kinds.maze.recursion import search_recurses
from grader.kinds.maze.schema import MazeAssignment

TITLES = {"answer": N_("Answer"), "path": N_("Path"), "dead_ends": N_("Dead ends"), "recursion": N_("Recursion")}


def judge(assignment: MazeAssignment, case: Case, run: Run, expected: Run | None) -> dict[str, str]:
    """What is wrong, by criterion.

    The right answer comes from the grid, so a maze that we make up needs no `expected`.
    """
    if run.stop:
        return dict.fromkeys(("answer", "path", "dead_ends"), describe_stop(run))
    faults = {}
    if run.value != case.data.way_out:
        right = _("There is a way out") if case.data.way_out else _("There is no way out")
        faults["answer"] = _("{truth}, but the answer was {value}.").format(truth=right, value=show_value(run.value))
    after = assignment.final_grid(case, run)
    if after is None:
        message = _("After the call, `{maze}` is no longer a grid of the same size.").format(maze=assignment.maze_name)
        return faults | dict.fromkeys(("path", "dead_ends"), message)
    faults |= _colouring_faults(case.data, after, tuple(written_cells(run)), case.data.ends, current_language())
    if not faults and expected and assignment.order == "exact" and after != assignment.final_grid(case, expected):
        faults["path"] = _("The colours show that the neighbours are not tried in the order that the task asks for.")
    return faults


@lru_cache(maxsize=512)
def _colouring_faults(before: Maze, after: Grid, written: tuple[Cell, ...], *_key: object) -> dict[str, str]:
    """Cached, because a class leaves the same few colourings again and again."""
    return colouring_faults(before, after, written)


def written_cells(run: Run) -> list[Cell]:
    return [(event.index[0], event.index[1]) for event in run.trace if type(event) is Write and len(event.index) == 2]


def score(attempt: Attempt[MazeAssignment]) -> list[Criterion]:
    results = attempt.results
    solvable = [result for result in results if result.case.data.way_out]
    sealed = [result for result in results if not result.case.data.way_out]
    shares = {
        # The shares are multiplied, so that always giving the same answer earns nothing.
        "answer": _share(solvable, "answer") * _share(sealed, "answer"),
        "path": _share(solvable or results, "path"),
        "dead_ends": _share(results, "dead_ends"),
        "recursion": bool(search_recurses(attempt)),
    }
    points = {name: getattr(attempt.assignment.rubric, name) for name in shares}
    return [Criterion(name, _(TITLES[name]), share * points[name], points[name]) for name, share in shares.items()]


def _share(results: Sequence[CaseResult], criterion: str) -> float:
    return sum(criterion not in result.faults for result in results) / len(results) if results else 1
