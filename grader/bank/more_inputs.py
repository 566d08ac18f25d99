"""Inputs to try on mutants, beyond an assignment's cases, each with the reference's run of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.errors import UsageError
from grader.inputs.answers import Solved, budget_like, solver
from grader.inputs.domain import Domain
from grader.inputs.drawing import random_calls
from grader.inputs.own import input_text, own_case_of
from grader.inputs.precondition import Precondition
from grader.model.calls import Budget, Call
from grader.model.runs import Run
from grader.model.trace import Leave
from grader.model.values import size_of
from grader.model.verdicts import Case
from grader.trusted import blamed_on

GENERATED = 120
ALIKE, UNLIKE = 150, 60
SMALL = 200
"""Larger examples are not varied: the result could not be read or pasted."""
DEPTH_FLOOR = 100
TIMEOUTS = 2
TRACED_BUDGET = Budget(steps=1_000_000, depth=5_000)

Guess = tuple[Question, str]
"""An input for a question, written as for `grade trace --input`."""


class Inputs(Struct, frozen=True):
    valid: list[Solved]
    doubtful: list[Solved]
    """The reference answers these, but the exercise may not allow them."""
    guessed: bool
    """Whether some inputs are variations of the cases, and come from no recipe."""


def more_inputs(exercise: Exercise) -> Inputs:
    with blamed_on(f"The kind {exercise.kind.name}"):
        generated = [
            exercise.adopted(case, question)
            for question in exercise.questions
            for case in exercise.kind.more_cases(question.assignment, GENERATED)
        ]
    covered = {case.call.function for case in generated}
    examples = [case for case, run in exercise.solved_cases if case.call.function not in covered and not run.stop]
    alike, unlike = _varied(exercise, examples)
    valid = _solved(exercise, generated, exercise.expected) + answered(exercise, alike, exercise.expected)
    doubtful = answered(exercise, unlike, exercise.expected)
    # If the reference has a `return` that only such an input reaches, it was written to handle that input.
    reached = set().union(*_return_lines(exercise, exercise.cases if doubtful else ()))
    exits = _return_lines(exercise, (case for case, _run in doubtful))
    valid += [pair for pair, lines in zip(doubtful, exits, strict=True) if lines - reached]
    return Inputs(cheapest_first(valid), cheapest_first(doubtful), bool(alike or unlike))


def answered(exercise: Exercise, inputs: Iterable[Guess], runs_of_cases: Sequence[Run] = ()) -> list[Solved]:
    """The inputs that the reference answers."""
    cases = []
    for question, text in inputs:
        with suppress(UsageError):
            cases.append(own_case_of(exercise, question, text, "guess"))
    return [(case, run) for case, run in _solved(exercise, cases, runs_of_cases) if not run.stop]


def cheapest_first(cases: Iterable[Solved]) -> list[Solved]:
    """Sorts the cases by their steps.

    So an endless mutant uses up the smallest budget, and the input that is shown is small.
    """
    return sorted(cases, key=lambda pair: (pair[1].steps, len(pair[0].name)))


def _solved(exercise: Exercise, cases: Sequence[Case], runs_of_cases: Sequence[Run]) -> list[Solved]:
    budget = budget_like(runs_of_cases, DEPTH_FLOOR)
    with (
        blamed_on(f"The kind {exercise.kind.name}"),
        Precondition(exercise) as precondition,
        solver(exercise, precondition, budget, traced=False, timeouts=TIMEOUTS) as solve,
    ):
        return [(case, run) for case in cases if (run := solve(case))]


def _return_lines(exercise: Exercise, cases: Iterable[Case]) -> list[set[int]]:
    """The lines from which the reference returns, for each case."""
    with exercise.sessions(exercise.reference) as session_for:
        traces = (session_for(case).run(case.call, TRACED_BUDGET).trace for case in cases)
        return [{event.line for event in trace if isinstance(event, Leave)} for trace in traces]


def _varied(exercise: Exercise, examples: Sequence[Case]) -> tuple[list[Guess], list[Guess]]:
    """Variations of the examples: those that are like them, and those that the exercise may not allow."""
    if not exercise.kind.takes_inputs:
        return [], []
    groups: dict[object, list[Case]] = defaultdict(list)
    for case in examples:
        if _can_be_varied(call := case.call):
            groups[call.function, len(call.args), tuple(call.kwargs)].append(case)
    alike, unlike = [], []
    for cases in groups.values():
        question, calls = exercise.question_of(cases[0]), [case.call for case in cases]
        domain, drawn = Domain(calls), {}
        for call in random_calls(calls, exercise.reference_text):
            with suppress(ValueError):  # an integer too long to write
                drawn[input_text(call)] = domain.is_alike_or_an_edge(call)
        alike += [(question, text) for text, is_alike in drawn.items() if is_alike][:ALIKE]
        unlike += [(question, text) for text, is_alike in drawn.items() if not is_alike][:UNLIKE]
    return alike, unlike


def _can_be_varied(call: Call) -> bool:
    """Whether the call is small and has only plain inputs.

    Globals and files are not varied, and other arguments need not suit them.
    """
    if call.globals or call.script or call.files or call.argv:
        return False
    return size_of([call.args, call.kwargs, call.stdin]) <= SMALL
