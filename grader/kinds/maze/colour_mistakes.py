"""Mistakes in the colours that the search leaves."""

from grader.i18n import _
from grader.kinds.maze.clues import Clue, Habits
from grader.kinds.maze.colouring import colouring_faults
from grader.kinds.maze.grid import BLOCKED, OPEN, PATH, cells_of, colour_at, reachable, repainted, show_cell
from grader.kinds.maze.scene import Scene


def leaves_no_colour(scene: Scene, habits: Habits) -> Clue | None:
    untouched = all(other.after == other.before and not other.paints for other in habits.scenes if other.finished)
    answers_well = all("answer" not in other.result.faults for other in habits.scenes)
    if not scene.finished or not untouched or not answers_well:
        return None
    return Clue(
        "maze-not-coloured", _("The answers are right, but after the search `maze` is exactly as it was before.")
    )


def swaps_the_colours(scene: Scene, habits: Habits) -> Clue | None:
    def right_when_swapped(each: Scene) -> bool:
        swap = {BLOCKED: PATH, PATH: BLOCKED}
        return bool(each.after) and not colouring_faults(
            each.before, repainted(each.after or (), lambda _cell, colour: swap.get(colour, colour))
        )

    # One maze is not enough: a search that never blocks looks swapped wherever there is no way out.
    if not scene.after or not scene.way_out or not cells_of(scene.after, PATH) or not right_when_swapped(scene):
        return None
    colours = scene.assignment.colours
    message = _(
        "The path is coloured {blocked} and the dead ends {path}. "
        "The task wants {path} for the path and {blocked} for dead ends."
    )
    step = scene.paints[0].step if scene.paints else None
    return Clue("colours-swapped", message.format(blocked=colours.blocked, path=colours.path), None, step)


def reopens_dead_ends(scene: Scene, habits: Habits) -> Clue | None:
    for paint in scene.paints:
        if paint.new == OPEN and paint.old in (PATH, BLOCKED):
            message = _("{cell} was explored, then set back to open, so the search no longer knows that it was there.")
            return Clue("dead-end-reopened", message.format(cell=show_cell(paint.cell)), paint.line, paint.step)
    failed = set()
    for visit in scene.visits:
        if visit.cell and visit.move != (0, 0) and visit.said_no and scene.entered(visit):
            if visit.cell in failed and scene.colour_when(visit.cell, visit.call.index) == BLOCKED:
                message = _("{cell} is already known to be a dead end, but the search enters it again.")
                return Clue(
                    "dead-end-reopened",
                    message.format(cell=show_cell(visit.cell)),
                    visit.call.enter.line,
                    visit.call.index,
                )
            failed.add(visit.cell)
    return None


def skips_the_exit(scene: Scene, habits: Habits) -> Clue | None:
    if (
        not scene.after
        or not scene.way_out
        or "answer" in scene.result.faults
        or colour_at(scene.after, scene.exit) == PATH
    ):
        return None
    mended = repainted(scene.after, lambda cell, colour: PATH if cell == scene.exit else colour)
    if len(scene.before) == 1 or "path" in colouring_faults(scene.before, mended):
        return None
    message = _("The path is coloured up to the exit, but the exit {cell} itself does not get the path colour.")
    visit = next((visit for visit in scene.visits if visit.cell == scene.exit and visit.said_yes), None)
    line, step = (visit.call.leave.line, visit.call.end) if visit and visit.call.leave else (None, None)
    return Clue("exit-not-coloured", message.format(cell=show_cell(scene.exit)), line, step)


def leaves_dead_ends(scene: Scene, habits: Habits) -> Clue | None:
    if not scene.after or "answer" in scene.result.faults or "dead_ends" not in scene.result.faults:
        return None
    message = _("Every way on from {cell} fails, but it does not end up in the dead-end colour.")
    for visit in sorted(scene.visits, key=lambda each: each.call.end or 0):
        cell, leave = visit.cell, visit.call.leave
        gave_up = visit.said_no and scene.found_open(visit) and scene.entered(visit) and not scene.way_out
        if cell and leave and gave_up and colour_at(scene.after, cell) != BLOCKED:
            return Clue("dead-end-not-blocked", message.format(cell=show_cell(cell)), leave.line, visit.call.end)
    if not scene.way_out and (left := reachable(scene.before) & cells_of(scene.after, PATH)):
        return Clue("dead-end-not-blocked", message.format(cell=show_cell(max(left))))
    return None
