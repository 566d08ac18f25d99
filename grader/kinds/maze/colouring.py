"""Could a correct backtracking search, in any neighbour order, have left this grid?"""

from collections.abc import Callable, Iterator, Sequence

from grader.i18n import _
from grader.kinds.grid.cells import BLOCKED, OPEN, OTHER, PATH, WALL, Cell, Grid, cells_of, flood, neighbours, show_cell
from grader.kinds.maze.mazes import Maze

WALK_STEPS = 5_000


def colouring_faults(before: Maze, after: Grid, written: Sequence[Cell] = ()) -> dict[str, str]:
    """Faults under "path" and "dead_ends". `written`, the order of the student's writes, only guides a search."""
    path, blocked = cells_of(after, PATH), cells_of(after, BLOCKED)
    walls = cells_of(before, WALL)
    faults = {}
    if broken := walls - cells_of(after, WALL):
        faults["path" if before.way_out else "dead_ends"] = _about(broken, _("The wall at {cell} was changed."))
    elif before.way_out and before.exit not in flood([before.start], path):
        faults["path"] = _("The cells in the path colour do not join the start to the exit.")
    if odd := cells_of(after, OTHER) | (cells_of(after, WALL) - walls):
        fault = _about(odd, _("{cell} holds neither the path colour nor the dead-end colour."))
    elif not before.way_out:
        fault = _sealed_fault(before, path, blocked)
    else:
        fault = _dead_end_fault(after, before.exit, path, blocked)
        if not fault and not faults and not can_walk(path, *before.ends, written):
            fault = _("The cells in the path colour are not one path: some of them are dead ends.")
    return faults | {"dead_ends": fault} if fault else faults


def _about(cells: set[Cell], message: str) -> str:
    return message.format(cell=show_cell(min(cells)))


def _sealed_fault(before: Maze, path: set[Cell], blocked: set[Cell]) -> str:
    if path:
        return _about(path, _("There is no way out, but {cell} has the path colour."))
    if missed := before.reachable - blocked:
        return _about(missed, _("{cell} can be reached and leads nowhere, but is not coloured as a dead end."))
    if beyond := blocked - before.reachable:
        return _about(beyond, _("{cell} is coloured, but cannot be reached from the start."))
    return ""


def _dead_end_fault(after: Grid, goal: Cell, path: set[Cell], blocked: set[Cell]) -> str:
    if not path and not blocked:
        return _("No cell is coloured.")
    onward = cells_of(after, OPEN) | {goal}
    if hasty := {cell for cell in blocked if cell in onward or not onward.isdisjoint(neighbours(cell))}:
        return _about(hasty, _("{cell} is coloured as a dead end, but the search can go on from it."))
    if adrift := blocked - flood(path, path | blocked):
        return _about(adrift, _("The dead end {cell} is not joined to the path."))
    return ""


def can_walk(path: set[Cell], start: Cell, goal: Cell, written: Sequence[Cell] = ()) -> bool:
    """Whether one walk from the start to the goal covers the cells, each once.

    That is hard in general, so the search is bounded, and doubt goes to the student. The order of the
    writes, forwards or backwards, leads straight to the walk of a real search.
    """
    # Each step changes the chessboard colour, so the two colours are equally common but for the ends.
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
    """None if the steps ran out."""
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
        hopeless = cell == goal or (prune and _hopeless(cell, left, goal))
        stack.append((cell, iter(() if hopeless else sorted(left.intersection(neighbours(cell)), key=rank))))
    return False


def _hopeless(cell: Cell, left: set[Cell], goal: Cell) -> bool:
    usable = left | {cell}
    return flood([goal], left) != left or any(len(usable.intersection(neighbours(each))) < 2 for each in left - {goal})
