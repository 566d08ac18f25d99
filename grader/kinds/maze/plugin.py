"""The maze as a kind plugin."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader import Attempt, Budget, Case, CaseResult, Criterion, Diagnosis, Kind, Run, UsageError, _, hookimpl
from grader.kinds.grid.drawing import cell_of_each_call
from grader.kinds.grid.search import find_search_function
from grader.kinds.maze import drawing, judging
from grader.kinds.maze.diagnosis import diagnose, diagnose_further, unwritten
from grader.kinds.maze.lessons import LESSONS
from grader.kinds.maze.mazes import BadGrid
from grader.kinds.maze.recursion import needs_trace
from grader.kinds.maze.schema import MazeAssignment, check_inputs, maze_of
from grader.kinds.maze.search import MazeSearch


class MazeKind(Kind[MazeAssignment]):
    name = "maze"
    shows_examples = True
    schema = MazeAssignment
    template = Path(__file__).with_name("case.html")
    lessons = LESSONS

    def cases(self, assignment: MazeAssignment) -> list[Case]:
        check_inputs(assignment)
        return [
            replace(assignment.case(case.name, maze_of(assignment, index), hidden=case.hidden), title=case.title)
            for index, case in enumerate(assignment.cases)
        ]

    def budget(self, assignment: MazeAssignment, case: Case, expected: Run) -> Budget:
        # The reference's order may be lucky; another may have to try all four sides of every cell.
        cells, limits = len(case.data) * len(case.data[0]), assignment.limits
        return Budget(
            limits.step_factor * max(expected.steps, 4 * cells, 40),
            limits.depth_factor * max(expected.depth, cells) + 50,
        )

    def needs_trace(self, assignment: MazeAssignment, case: Case, earlier: Sequence[CaseResult]) -> bool:
        return needs_trace(assignment, case, earlier)

    def judge(self, assignment: MazeAssignment, case: Case, run: Run, expected: Run) -> dict[str, str]:
        return judging.judge(assignment, case, run, expected)

    def score(self, attempt: Attempt[MazeAssignment]) -> Sequence[Criterion]:
        return judging.score(attempt)

    def is_unwritten(self, attempt: Attempt[MazeAssignment]) -> bool:
        return bool(unwritten(attempt, lambda case: self.budget(attempt.assignment, case, Run())))

    def diagnose(self, attempt: Attempt[MazeAssignment]) -> Diagnosis:
        return diagnose(attempt, lambda case: self.budget(attempt.assignment, case, Run()))

    def diagnose_further(self, attempt: Attempt[MazeAssignment], diagnosis: Diagnosis) -> Diagnosis:
        return diagnose_further(attempt, diagnosis, lambda case: self.budget(attempt.assignment, case, Run()))

    def more_cases(self, assignment: MazeAssignment, count: int) -> list[Case]:
        from grader.kinds.maze.probes import ProbeMazes

        layout = ProbeMazes(assignment, [case.data for case in self.cases(assignment) if not case.hidden])
        return [assignment.case(assignment.format_maze(maze), maze) for maze in layout.random(count)]

    def own_case(self, assignment: MazeAssignment, text: str, origin: str) -> Case:
        try:
            return assignment.case(_("your maze"), assignment.parse(text.splitlines()))
        except BadGrid as error:
            raise UsageError(f"{origin}:{error.row + 1}: {error}") from None

    def own_text(self, assignment: MazeAssignment, case: Case) -> str:
        return assignment.format_maze(case.data)

    def describe(self, assignment: MazeAssignment, result: CaseResult) -> str:
        return drawing.as_characters(assignment, result)

    def focus(self, assignment: MazeAssignment, result: CaseResult) -> dict[int, str]:
        return cell_of_each_call(MazeSearch(assignment, result, find_search_function([result.run])))

    # For case.html.
    as_html = staticmethod(drawing.as_html)
    board = staticmethod(drawing.board)
    replay_is_whole = staticmethod(drawing.replay_is_whole)


@hookimpl
def grader_kinds() -> list[Kind[MazeAssignment]]:
    return [MazeKind()]
