"""What a detector is given and what it gives back."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from grader.kinds.maze.grid import DIRECTIONS, Cell
from grader.kinds.maze.scene import Scene, Visit


class Clue(NamedTuple):
    code: str
    message: str
    line: int | None = None
    step: int | None = None
    """Where in the trace the run first goes wrong."""


class Habits:
    """What the code does in any of its runs. Some mistakes show only as something it never does."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self.scenes = scenes

    @cached_property
    def _steps(self) -> list[tuple[Scene, Visit]]:
        return [(scene, visit) for scene in self.scenes for visit in scene.visits if visit.move in DIRECTIONS]

    @cached_property
    def stops(self) -> set[tuple[str, int | None]]:
        return {(scene.run.stop.reason, scene.run.stop.line) for scene in self.scenes if scene.run.stop}

    @cached_property
    def moves(self) -> set[Cell | None]:
        return {visit.move for _, visit in self._steps}

    @cached_property
    def edges_entered(self) -> set[Cell | None]:
        """The directions in which the search has stepped onto the outermost row or column."""
        return {
            visit.move
            for scene, visit in self._steps
            if visit.cell and visit.move and at_edge(scene, visit.cell, visit.move) and scene.entered(visit)
        }

    @cached_property
    def exit_lines(self) -> set[int]:
        """The lines that have answered yes on the real exit."""
        return {
            visit.call.leave.line
            for scene in self.scenes
            for visit in scene.visits
            if visit.cell == scene.exit and visit.said_yes and visit.call.leave
        }

    @cached_property
    def tries_again(self) -> bool:
        """Whether any call ever tries another neighbour after one has failed."""
        return any(child.said_no for scene in self.scenes for visit in scene.visits for child in visit.children[:-1])


def at_edge(scene: Scene, cell: Cell, direction: Cell) -> bool:
    along = cell[0] if direction[0] else cell[1]
    return along == (len(scene.before) - 1 if sum(direction) > 0 else 0)


Detector = Callable[[Scene, Habits], Clue | None]
"""Looks at one failed run. It answers only when the run itself shows the mistake."""
