"""Says what is wrong with a maze submission: nothing is written, it does not recurse, or its search has a mistake."""

from collections.abc import Callable

from msgspec.structs import replace

from grader import (
    Attempt,
    Budget,
    Case,
    CaseResult,
    Diagnosis,
    Finding,
    Leave,
    Read,
    Run,
    Write,
    _,
    explain_stop,
    make_finding,
    show_value,
)
from grader.kinds.maze.lessons import LESSONS
from grader.kinds.maze.mazes import parse
from grader.kinds.maze.recursion import search_recurses
from grader.kinds.maze.schema import MazeAssignment


def diagnose(attempt: Attempt[MazeAssignment], budget: Callable[[Case], Budget]) -> Diagnosis:
    if stub := unwritten(attempt, budget):
        return Diagnosis((stub,))
    failed = next((result for result in attempt.results if not result.passed), None)
    diagnosis = Diagnosis((_plain_finding(attempt, failed),) if failed else ())
    if attempt.assignment.rubric.recursion and search_recurses(attempt) is False:
        message = _("The maze is searched without recursion: no function moves from cell to cell by calling itself.")
        diagnosis = Diagnosis((make_finding("not-recursive", message, lessons=LESSONS), *diagnosis.findings))
    return diagnosis


def diagnose_further(
    attempt: Attempt[MazeAssignment], diagnosis: Diagnosis, budget: Callable[[Case], Budget]
) -> Diagnosis:
    if any(finding.code == "not-implemented" for finding in diagnosis.findings):
        return diagnosis
    # The detectors are slow to import, and correct work does not need them.
    from grader.kinds.maze.root_cause import RootCauseSearch

    found = RootCauseSearch(attempt, budget).diagnosis()
    rules = (finding for finding in diagnosis.findings if finding.code == "not-recursive")
    return replace(found, findings=(*rules, *found.findings)) if found.findings else diagnosis


def _plain_finding(attempt: Attempt[MazeAssignment], failed: CaseResult) -> Finding:
    """Says only what happened, until the root cause is known."""
    if failed.run.stop:
        return explain_stop(attempt, failed)
    code = "wrong-answer" if "answer" in failed.faults else "wrong-colouring"
    return make_finding(code, next(iter(failed.faults.values())), lessons=LESSONS, case=failed.case.name)


def unwritten(attempt: Attempt[MazeAssignment], budget: Callable[[Case], Budget]) -> Finding | None:
    runs = [result.run for result in attempt.results]

    stubs = [result for result in attempt.results if result.run.stop and result.run.stop.reason == "unimplemented"]
    if stubs:
        finding = explain_stop(attempt, stubs[0])
        return replace(finding, case=None) if len(stubs) == len(runs) else finding

    def idle(run: Run) -> bool:
        looks = any(isinstance(event, Read | Write) for event in run.trace)
        return not run.stop and run.steps <= 2 and run.value == runs[0].value and not looks

    if all(result.passed for result in attempt.results) or not all(map(idle, runs)):
        return None
    # A wrong bounds test also answers at once. It behaves differently when the search starts elsewhere.
    assignment = attempt.assignment
    case = assignment.case("", parse(["000/000/000"]))
    starts = [
        tuple(
            at if what.startswith("start") else arg
            for what, arg in zip(assignment.parameters.values(), case.call.args, strict=True)
        )
        for at in (1, -1, 3)
    ]
    if not all(map(idle, attempt.probe([(replace(case.call, args=args), budget(case)) for args in starts]))):
        return None
    message = _("`{function}` returns {value} for every maze, without looking at `{maze}`.")
    line = next((event.line for event in runs[0].trace if isinstance(event, Leave)), None)
    text = message.format(function=case.call.function[0], value=show_value(runs[0].value), maze=assignment.maze_name)
    return make_finding("not-implemented", text, line, lessons=LESSONS)
