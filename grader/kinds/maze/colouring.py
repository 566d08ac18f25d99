"""Decides whether a correct backtracking search, in any order of neighbours, could have left a given colouring."""

from collections.abc import Callable, Iterator, Sequence

from grader import _
from grader.kinds.grid.cells import BLOCKED, OPEN, OTHER, PATH, WALL, Cell, Grid, cells_of, flood, neighbours, show_cell
from grader.kinds.maze.mazes import Maze

WALK_STEPS = 5_000


def colouring_faults(before: Maze, after: Grid, written: Sequence[Cell] = ()) -> dict[str, str]:
    """What is wrong, under the keys "path" and "dead_ends".

    `written`, the order of the student's writes, only speeds it up.
    """
    path, blocked = cells_of(after, PATH), cells_of(after, BLOCKED)
    walls = cells_of(before, WALL)
    faults = {}
    if broken := walls - cells_of(after, WALL):
        faults["path" if before.way_out else "dead_ends"] = _at_first_cell(broken, _("The wall at {cell} was changed."))
    elif before.way_out and before.exit not in flood([before.start], path):
        faults["path"] = _("The cells in the path colour do not join the start to the exit.")
    if odd := cells_of(after, OTHER) | (cells_of(after, WALL) - walls):
        fault = _at_first_cell(odd, _("{cell} holds neither the path colour nor the dead-end colour."))
    elif not before.way_out:
        fault = _no_way_out_fault(before, path, blocked)
    else:
        fault = _dead_end_fault(after, before.exit, path, blocked)
        if not fault and not faults and not can_walk(path, *before.ends, written):
            fault = _("The cells in the path colour are not one path: some of them are dead ends.")
    return faults | {"dead_ends": fault} if fault else faults


def _at_first_cell(cells: set[Cell], message: str) -> str:
    return message.format(cell=show_cell(min(cells)))


def _no_way_out_fault(before: Maze, path: set[Cell], blocked: set[Cell]) -> str:
    if path:
        return _at_first_cell(path, _("There is no way out, but {cell} has the path colour."))
    if missed := before.reachable - blocked:
        return _at_first_cell(
            missed, _("{cell} is a dead end that the search can reach, but it is not coloured as a dead end.")
        )
    if beyond := blocked - before.reachable:
        return _at_first_cell(beyond, _("{cell} is coloured, but cannot be reached from the start."))
    return ""


def _dead_end_fault(after: Grid, goal: Cell, path: set[Cell], blocked: set[Cell]) -> str:
    if not path and not blocked:
        return _("No cell is coloured.")
    onward = cells_of(after, OPEN) | {goal}
    if too_early := {cell for cell in blocked if cell in onward or not onward.isdisjoint(neighbours(cell))}:
        return _at_first_cell(too_early, _("{cell} is coloured as a dead end, but the search can go on from it."))
    if detached := blocked - flood(path, path | blocked):
        return _at_first_cell(detached, _("The dead end {cell} is not joined to the path."))
    return ""


def can_walk(path: set[Cell], start: Cell, goal: Cell, written: Sequence[Cell] = ()) -> bool:
    """Whether one walk from the start to the goal covers all the cells, each once.

    That is a hard problem in general, so the search is bounded, and says yes if it runs out of steps. For a real
    search, the order of the writes leads straight to the walk, forwards or backwards.
    """
    # On a chessboard each step changes colour, so apart from its ends a walk has as many black cells as white.
    if 2 * sum(map(_chessboard, path)) != _chessboard(start) + _chessboard(goal):
        return False
    first = {cell: position for position, cell in reversed(list(enumerate(written)))}
    for rank in (lambda cell: first.get(cell, 0), lambda cell: -first.get(cell, 0)):
        if _search(path, start, goal, rank, len(path), prune=False):
            return True
    return _search(path, start, goal, lambda cell: first.get(cell, 0), WALK_STEPS, prune=True) is not False


def _chessboard(cell: Cell) -> int:
    return 1 if sum(cell) % 2 else -1


def _search(
    path: set[Cell], start: Cell, goal: Cell, rank: Callable[[Cell], int], steps: int, *, prune: bool
) -> bool | None:
    """Looks for the walk depth first, trying neighbours in the order of `rank`. None if the steps ran out."""
    left = set(path)
    stack: list[tuple[Cell | None, Iterator[Cell]]] = [(None, iter([start]))]
    while stack:
        cell = next(stack[-1][1], None)
        if cell is None:
            left.add(stack.pop()[0] or start)
            continue
        if steps == 0:
            return None
        steps -= 1
        left.remove(cell)
        if not left:
            return cell == goal
        stuck = cell == goal or (prune and _cannot_finish(cell, left, goal))
        stack.append((cell, iter(() if stuck else sorted(left.intersection(neighbours(cell)), key=rank))))
    return False


def _cannot_finish(cell: Cell, left: set[Cell], goal: Cell) -> bool:
    """Whether the cells that are left have fallen apart, or one of them could be entered but not left."""
    usable = left | {cell}
    return flood([goal], left) != left or any(len(usable.intersection(neighbours(cell))) < 2 for cell in left - {goal})
