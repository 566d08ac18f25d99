"""The maze as a kind plugin."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from grader.errors import UsageError
from grader.i18n import _
from grader.kinds.maze import drawing, judging
from grader.kinds.maze.diagnosis import diagnose
from grader.kinds.maze.grid import BadGrid, as_text, parse, random_grids
from grader.kinds.maze.lessons import LESSONS
from grader.kinds.maze.recursion import could_settle_it
from grader.kinds.maze.scene import Scene, learn_style
from grader.kinds.maze.schema import MazeAssignment, grid_of
from grader.model.runs import Budget, Run
from grader.model.verdicts import Attempt, Case, CaseResult, Criterion, Diagnosis
from grader.plugins.hookspecs import hookimpl
from grader.plugins.parts import Kind


class Maze(Kind[MazeAssignment]):
    name = "maze"
    schema = MazeAssignment
    template = Path(__file__).with_name("case.html")
    lessons = LESSONS

    def cases(self, assignment: MazeAssignment) -> list[Case]:
        return [
            assignment.case(case.name, grid_of(case, n), hidden=case.hidden) for n, case in enumerate(assignment.cases)
        ]

    def budget(self, assignment: MazeAssignment, case: Case, expected: Run) -> Budget:
        # The reference's order may be lucky; another may have to try all four sides of every cell.
        cells, limits = len(case.data) ** 2, assignment.limits
        return Budget(
            limits.step_factor * max(expected.steps, 4 * cells, 40),
            limits.depth_factor * max(expected.depth, cells) + 50,
        )

    def needs_trace(self, assignment: MazeAssignment, case: Case, earlier: Sequence[CaseResult]) -> bool:
        return could_settle_it(assignment, case, earlier)

    def judge(self, assignment: MazeAssignment, case: Case, run: Run, expected: Run) -> dict[str, str]:
        return judging.judge(assignment, case, run, expected)

    def score(self, attempt: Attempt) -> Sequence[Criterion]:
        return judging.score(attempt)

    def diagnose(self, attempt: Attempt) -> Diagnosis:
        return diagnose(attempt, lambda case: self.budget(attempt.assignment, case, Run()))

    def more_cases(self, assignment: MazeAssignment, count: int) -> list[Case]:
        sizes = cycle(range(2, 7))
        grids = (next(random_grids(next(sizes), 0.3, seed)) for seed in range(count))
        return [assignment.case(as_text(grid), grid) for grid in dict.fromkeys(grids)]

    def own_case(self, assignment: MazeAssignment, text: str, origin: str) -> Case:
        try:
            return assignment.case(_("your maze"), parse(text.splitlines()))
        except BadGrid as error:
            raise UsageError(f"{origin}:{error.row + 1}: {error}") from None

    def describe(self, assignment: MazeAssignment, result: CaseResult) -> str:
        return drawing.as_text(assignment, result)

    def focus(self, assignment: MazeAssignment, result: CaseResult) -> dict[int, str]:
        visits = Scene(assignment, result, learn_style([result.run])).visits
        return {visit.call.index: ",".join(map(str, visit.cell)) for visit in visits if visit.cell}

    # For case.html.
    as_html = staticmethod(drawing.as_html)
    pictures = staticmethod(drawing.pictures)
    replay_is_whole = staticmethod(drawing.replay_is_whole)


@hookimpl
def grader_kinds() -> list[Kind[MazeAssignment]]:
    return [Maze()]
