"""What the reference says about inputs of our own. Nothing here depends on a hidden case."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.assignment.exercise import Exercise
from grader.assignment.inputs.precondition import Precondition
from grader.diagnosis.inner_calls import all_self_calls, as_input, outermost
from grader.diagnosis.input_search import with_input
from grader.model.runs import Budget, Run
from grader.model.verdicts import Case

EFFORT_FACTOR, STEPS_FLOOR, DEPTH_FLOOR = 4, 10_000, 300
"""An input is dropped if it costs the reference much more than the dearest public case."""
EVENTS = 2_000
INNER_CALLS = 40
"""For each case, the innermost."""

Solve = Callable[[Case], Run | None]
Solved = tuple[Case, Run]
"""A case with the reference's run of it."""


@contextmanager
def reference_answers(exercise: Exercise, precondition: Precondition) -> Iterator[Solve]:
    """Gives the reference's traced run of a case, or None if it has no answer or `valid` rules the input out."""
    if recording := exercise.recording:
        yield recording.run_of
        return
    runs = exercise.public().expected
    steps = max([STEPS_FLOOR, *(EFFORT_FACTOR * run.steps for run in runs)])
    budget = Budget(steps, max([DEPTH_FLOOR, *(EFFORT_FACTOR * run.depth for run in runs)]), EVENTS)
    with exercise.sessions(exercise.reference) as session_for:
        too_slow = False

        def solve(case: Case) -> Run | None:
            nonlocal too_slow
            if too_slow or not precondition.allows(case):
                return None
            run = session_for(case).run(case.call, budget)
            too_slow = bool(run.stop and run.stop.reason in ("time", "memory"))
            if run.stop or exercise.kind.judge(exercise.question_of(case).assignment, case, run, run):
                return None
            return run if not case.call.script or precondition.allows(case, run) else None

        yield solve


def inner_answers(exercise: Exercise) -> list[tuple[Case, Run]]:
    """The calls that the reference makes of itself on the public cases, each run as a case of its own."""
    found: dict[str, tuple[Case, Run]] = {}
    with Precondition(exercise) as precondition, reference_answers(exercise, precondition) as solve:
        for case in exercise.public().cases:
            whole = with_input(exercise.kind, case, case.call)
            run = solve(whole) if whole else None
            root = outermost(case.call, run) if run else None
            calls = (as_input(inner, root, case.call) for inner in all_self_calls(root)) if root else ()
            different = {repr(call): call for call in calls if call}
            for key, call in list(different.items())[-INNER_CALLS:]:
                inner = with_input(exercise.kind, case, call)
                if key not in found and inner and (answer := solve(inner)):
                    found[key] = inner, answer
    return list(found.values())
