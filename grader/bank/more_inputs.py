"""Inputs beyond an assignment's cases, each with the reference's run of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.assignment.inputs.answers import Solved
from grader.assignment.inputs.own import input_text, own_case
from grader.assignment.inputs.precondition import Precondition
from grader.diagnosis.variation import Arguments, Variation
from grader.errors import UsageError, blamed_on
from grader.model.runs import Budget, Call, Leave, Run
from grader.model.values import size_of
from grader.model.verdicts import Case

GENERATED = 120
ALIKE, UNLIKE = 150, 60
SMALL = 200
"""Larger examples are not varied: the result could not be read or pasted."""
EFFORT_FACTOR = 4
EFFORT_FLOOR = 10_000
"""An input is dropped if it costs the reference much more than the dearest case."""
SLOW_INPUTS = 2


class Inputs(Struct, frozen=True):
    valid: list[Solved]
    doubtful: list[Solved]
    """The reference answers these, but the exercise may not allow them."""
    guessed: bool


def more_inputs(exercise: Exercise) -> Inputs:
    with blamed_on(f"The kind {exercise.kind.name}"):
        generated = [
            exercise.adopted(case, question)
            for question in exercise.questions
            for case in exercise.kind.more_cases(question.assignment, GENERATED)
        ]
    covered = {case.call.function for case in generated}
    examples = [
        case.call
        for case, run in zip(exercise.cases, exercise.expected, strict=True)
        if case.call.function not in covered and not run.stop
    ]
    alike, unlike = _varied(exercise, examples)
    valid = _solved(exercise, generated, exercise.expected) + answered(exercise, alike, exercise.expected)
    doubtful = answered(exercise, unlike, exercise.expected)
    # If the reference has a `return` that only such an input reaches, it was written to handle that input.
    reached = set().union(*_exits(exercise, exercise.cases if doubtful else ()))
    exits = _exits(exercise, (case for case, _run in doubtful))
    valid += [pair for pair, lines in zip(doubtful, exits, strict=True) if lines - reached]
    return Inputs(cheapest_first(valid), cheapest_first(doubtful), bool(alike or unlike))


def answered(exercise: Exercise, texts: Iterable[str], yardstick: Sequence[Run] = ()) -> list[Solved]:
    """Of some inputs, written as for `grade trace --input`, those that the reference answers."""
    cases = []
    for text in texts:
        with suppress(UsageError):
            cases.append(own_case(exercise, text, "guess"))
    return [(case, run) for case, run in _solved(exercise, cases, yardstick) if not run.stop]


def cheapest_first(cases: Iterable[Solved]) -> list[Solved]:
    """A mutant that never ends then uses up the smallest budget, and the input that is shown is a small one."""
    return sorted(cases, key=lambda pair: (pair[1].steps, len(pair[0].name)))


def _solved(exercise: Exercise, cases: Sequence[Case], yardstick: Sequence[Run]) -> list[Solved]:
    kind, usable, slow = exercise.kind, [], 0
    budget = Budget(
        max([EFFORT_FLOOR, *(EFFORT_FACTOR * run.steps for run in yardstick)]),
        max([100, *(EFFORT_FACTOR * run.depth for run in yardstick)]),
    )
    with (
        blamed_on(f"The kind {kind.name}"),
        exercise.session(exercise.reference) as session,
        Precondition(exercise) as precondition,
    ):
        for case in filter(precondition.allows, cases):
            run = session.run(case.call, budget, traced=False)
            allowed = not case.call.script or precondition.allows(case, run)
            if allowed and not kind.judge(exercise.question_of(case).assignment, case, run, run):
                usable.append((case, run))
            slow += bool(run.stop and run.stop.reason in ("time", "memory"))
            if slow == SLOW_INPUTS:
                break
    return usable


def _exits(exercise: Exercise, cases: Iterable[Case]) -> list[set[int]]:
    """For each case, the lines from which the reference returns."""
    budget = Budget(EFFORT_FLOOR * 100, 5_000)
    with exercise.session(exercise.reference) as session:
        traces = (session.run(case.call, budget).trace for case in cases)
        return [{event.line for event in trace if isinstance(event, Leave)} for trace in traces]


def _varied(exercise: Exercise, examples: Sequence[Call]) -> tuple[list[str], list[str]]:
    found: dict[bool, list[str]] = {True: [], False: []}
    groups: dict[object, list[Call]] = defaultdict(list)
    for call in examples:
        # Globals are not varied, and other arguments need not suit them.
        if (
            not (call.globals or call.script or call.files or call.argv)
            and size_of([call.args, call.kwargs, call.stdin]) <= SMALL
        ):
            groups[call.function, len(call.args), tuple(call.kwargs)].append(call)
    for calls in groups.values() if exercise.kind.name in ("function", "program") else ():
        drawn = dict(_variations(Variation(exercise.language.text(exercise.reference.source)), calls))
        for alike, count in (True, ALIKE), (False, UNLIKE):
            found[alike] += [text for text in drawn if drawn[text] == alike][:count]
    return found[True], found[False]


def _variations(variation: Variation, calls: list[Call]) -> Iterator[tuple[str, bool]]:
    model = calls[0]
    if not model.function:
        yield from variation.texts([call.stdin for call in calls])
        return
    examples: list[Arguments] = [(*call.args, *call.kwargs.values()) for call in calls]
    for values, alike in variation.arguments(examples):
        named = dict(zip(model.kwargs, values[len(model.args) :], strict=True))
        with suppress(ValueError):  # an integer too long to write
            yield input_text(Call(model.function, values[: len(model.args)], named)), alike
