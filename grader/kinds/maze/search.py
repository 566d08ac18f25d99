"""A run on a maze, seen as a search."""

from functools import cached_property
from typing import Any

from grader import CaseResult
from grader.kinds.grid import detection
from grader.kinds.grid.cells import Cell, Grid
from grader.kinds.grid.search import Search, SearchFunction, Visit
from grader.kinds.maze.mazes import Maze
from grader.kinds.maze.schema import MazeAssignment


class MazeSearch(Search):
    before: Maze

    def __init__(self, assignment: MazeAssignment, result: CaseResult, search_function: SearchFunction | None) -> None:
        super().__init__(result, search_function, result.case.data)
        self.assignment, self.exit, self.way_out = assignment, self.before.exit, self.before.way_out

    @cached_property
    def after(self) -> Grid | None:
        return self.assignment.final_grid(self.result.case, self.run)

    def colour_of(self, cell: Cell, value: Any) -> int:
        return self.assignment.colours.standard(value)

    def gave_up(self, visit: Visit) -> bool:
        return visit.said_no


AllRuns = detection.AllRuns[MazeSearch]
