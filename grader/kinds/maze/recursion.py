"""Decides whether the maze is searched by recursion, and not by a loop with some unrelated recursion beside it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import ne

from grader import Activation, Attempt, Case, CaseResult, Read, Run, Write
from grader.kinds.grid.cells import shape
from grader.kinds.maze.schema import MazeAssignment

ENOUGH_CELLS = 8
"""A run must colour this many cells before it shows how the search works."""
LEVELS = 3


def search_recurses(attempt: Attempt[MazeAssignment]) -> bool | None:
    """Whether the search is recursive. None if the code failed before it could show that.

    It must be shown both on a maze with a way out and on one without. A recursion that only colours a path found by a
    loop has nothing to do when there is no path.
    """
    shown = _shown_by_traces(attempt)
    return shown and attempt.language.can_recurse(attempt.listing)


def _shown_by_traces(attempt: Attempt[MazeAssignment]) -> bool | None:
    verdicts = [shown for way_out in (True, False) if (shown := _recursion_shown(attempt, way_out)) is not None]
    if verdicts:
        return all(verdicts)
    if any(_tries_to_search(result.run) for result in attempt.results):
        return True
    if not all(result.passed for result in attempt.results):
        return None
    too_small_to_need_it = all(result.expected.depth < LEVELS for result in attempt.results)
    return too_small_to_need_it or any(result.run.recurses for result in attempt.results)


def _tries_to_search(run: Run) -> bool:
    """Whether a recursion changes its arguments, and reads the maze or branches.

    An endless one must also have a base case.
    """
    endless = run.stop and run.stop.reason in ("depth", "steps")
    for tree in _trees(run):
        inner = [call for call in tree if call.reenters]
        moves = any(call.enter.args != tree[0].enter.args or not call.enter.args for call in inner)
        looks = any(call.accesses for call in tree)
        if moves and (looks or _branches(tree)) and (not endless or any(call.returned for call in inner)):
            return True
    return False


def needs_trace(assignment: MazeAssignment, case: Case, passed: Sequence[CaseResult]) -> bool:
    """Whether a trace of this case could show anything about the recursion that the earlier cases have not."""
    shown = {result.case.data.way_out for result in passed if result.run.trace and _shows_recursion(assignment, result)}
    return not shown or (case.data.way_out not in shown and len(case.data.reachable) >= ENOUGH_CELLS)


def _recursion_shown(attempt: Attempt[MazeAssignment], way_out: bool) -> bool | None:
    """Whether the mazes with, or without, a way out show a recursive search. None if they show neither."""
    assignment = attempt.assignment
    alike = (result for result in attempt.results if result.case.data.way_out == way_out)
    traced = [result for result in alike if result.run.trace and not result.run.stop]
    if any(_shows_recursion(assignment, result) for result in traced):
        return True
    # A wrong search may follow one line of cells without looking around. That looks like a recursion that only colours.
    informative = (result for result in traced if result.passed or not _colours_at_depth(result.run))
    sizeable = [
        (result.run, coloured)
        for result in informative
        if (coloured := _cells_coloured(assignment, result)) >= ENOUGH_CELLS
    ]
    if not sizeable:
        return None
    return any(_explores_a_copy(*pair) for pair in sizeable) and _depends_on_the_maze(attempt)


def _shows_recursion(assignment: MazeAssignment, result: CaseResult) -> bool:
    def look() -> bool:
        coloured = _cells_coloured(assignment, result)
        return coloured >= ENOUGH_CELLS and _colours_as_it_recurses(result.run, coloured)

    return result.run.cached("search recurses", look)


def _colours_at_depth(run: Run) -> bool:
    deep = (call for call in run.activations if call.recursion >= LEVELS)
    return any(isinstance(run.trace[position], Write) for call in deep for position in call.accesses)


def _cells_coloured(assignment: MazeAssignment, result: CaseResult) -> int:
    after = assignment.final_grid(result.case, result.run) or ()
    return sum(map(ne, chain(*result.case.data), chain(*after)))


def _trees(run: Run) -> Iterator[list[Activation]]:
    """Each outermost call that recursion starts from, with every call below it."""
    trees: dict[int, list[Activation]] = {}
    root_of: dict[int, int] = {}
    for call in run.activations:
        root_of[call.index] = root_of[call.parent.index] if call.recursion and call.parent else call.index
        trees.setdefault(root_of[call.index], []).append(call)
    return (tree for tree in trees.values() if len(tree) > 1)


def _colours_as_it_recurses(run: Run, coloured: int) -> bool:
    """Whether one recursion colours much of the maze at several depths, and reads neighbours or branches as it goes."""
    for tree in _trees(run):
        touched = [(call.recursion, run.trace[position]) for call in tree for position in call.accesses]
        written = {(depth, event.index) for depth, event in touched if isinstance(event, Write)}
        read = ((depth, event.index) for depth, event in touched if depth and isinstance(event, Read))
        depths, cells = {depth for depth, _cell in written}, {cell for _depth, cell in written}
        searches = _branches(tree) or not written.issuperset(read)
        if len(depths) >= LEVELS - 1 and searches and (run.trace_cut or 3 * len(cells) >= coloured):
            return True
    return False


def _explores_a_copy(run: Run, coloured: int) -> bool:
    """Whether one recursion branches and has a state for each cell, as a search of a copy of the maze does."""
    for tree in _trees(run):
        # Objects, or no arguments at all, do not show whether two calls met the same state.
        comparable = any(isinstance(arg, int | list) for call in tree[1:] for arg in call.enter.args)
        states = len({repr(call.enter.args) for call in tree}) if comparable else len(tree)
        if _branches(tree) and states >= coloured and max(call.recursion for call in tree) >= LEVELS:
            return True
    return False


def _branches(tree: list[Activation]) -> bool:
    """Whether two recursive calls were made from the same level, as when one neighbour fails and the next is tried."""
    levels = [call.recursion for call in tree if call.reenters]
    return len(levels) > len(set(levels))


def _depends_on_the_maze(attempt: Attempt[MazeAssignment]) -> bool:
    """Whether the recursion differs between mazes of one size. A sweep over the grid does not."""
    shapes = defaultdict(list)
    for result in attempt.results:
        shapes[shape(result.case.data)].append(tuple(len(tree) for tree in _trees(result.run)))
    comparable = [[sizes for sizes in same_size if sizes] for same_size in shapes.values()]
    comparable = [same_size for same_size in comparable if len(same_size) > 2]
    return not comparable or any(len({max(sizes) for sizes in same_size}) > 1 for same_size in comparable)
