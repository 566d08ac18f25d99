"""The reference's runs of inputs that are not among the cases."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from grader.assignment.exercise import Exercise
from grader.inputs.calls import with_input
from grader.inputs.inner_calls import all_self_calls, as_input, outermost
from grader.inputs.precondition import Precondition
from grader.model.calls import Budget
from grader.model.runs import Run
from grader.model.verdicts import Case

EFFORT_FACTOR, STEPS_FLOOR, DEPTH_FLOOR = 4, 10_000, 300
"""An input is dropped if it costs the reference much more than the longest run of a case does."""
EVENTS = 2_000
INNER_CALLS = 40
"""How many of the reference's calls of itself are kept for each case. The innermost are."""

Solve = Callable[[Case], Run | None]
Solved = tuple[Case, Run]
"""A case with the reference's run of it."""


def budget_like(runs: Sequence[Run], depth_floor: int = DEPTH_FLOOR) -> Budget:
    steps = EFFORT_FACTOR * max((run.steps for run in runs), default=0)
    depth = EFFORT_FACTOR * max((run.depth for run in runs), default=0)
    return Budget(max(steps, STEPS_FLOOR), max(depth, depth_floor), EVENTS)


@contextmanager
def solver(
    exercise: Exercise, precondition: Precondition, budget: Budget, *, traced: bool, timeouts: int
) -> Iterator[Solve]:
    """Gives the reference's run of a case, or None if it fails the case or `valid` rules the input out.

    A run that ends at the limit of time or memory costs seconds, so it gives up after `timeouts` of them.
    """
    with exercise.sessions(exercise.reference, shared=True) as session_for:

        def solve(case: Case) -> Run | None:
            nonlocal timeouts
            if not timeouts or not precondition.allows(case):
                return None
            run = session_for(case).run(case.call, budget, traced=traced)
            if run.stop and run.stop.reason in ("time", "memory"):
                timeouts -= 1
            if exercise.kind.judge(exercise.question_of(case).assignment, case, run, run):
                return None
            if any(notice.reason != "syntax" for notice in run.notices):
                return None  # it answered by chance, as after a read past an array or past the input's end
            return run if not case.call.script or precondition.allows(case, run) else None

        yield solve


@contextmanager
def reference_answers(exercise: Exercise, precondition: Precondition) -> Iterator[Solve]:
    """A solver for hints. Its runs are traced and end without an error, and none depends on a hidden case."""
    if recording := exercise.recording:
        yield recording.run_of
        return
    with solver(exercise, precondition, budget_like(exercise.public().expected), traced=True, timeouts=1) as solve:

        def answer(case: Case) -> Run | None:
            run = solve(case)
            # A session that was cut short may use an object that it never made.
            is_broken = run and any(step.stop and step.stop.error == "NameError" for step in run.outcomes)
            return run if run and not run.stop and not is_broken else None

        yield answer


def inner_answers(exercise: Exercise) -> list[tuple[Case, Run]]:
    """The calls that the reference makes of itself on the public cases, each run as a case of its own."""
    found: dict[str, tuple[Case, Run]] = {}
    with Precondition(exercise) as precondition, reference_answers(exercise, precondition) as solve:
        for case in exercise.public().cases:
            whole = with_input(exercise.kind, case, case.call)
            run = solve(whole) if whole else None
            root = outermost(case.call, run) if run else None
            if not root:
                continue
            calls = (as_input(inner, root, case.call) for inner in all_self_calls(root))
            different = {repr(call): call for call in calls if call}
            for key, call in list(different.items())[-INNER_CALLS:]:
                inner = with_input(exercise.kind, case, call)
                if key not in found and inner and (answer := solve(inner)):
                    found[key] = inner, answer
    return list(found.values())
