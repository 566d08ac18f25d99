"""Inputs that the search for a fix never sees. A fix must pass them too, so it cannot merely fit the cases."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.inputs.answers import Solved, reference_answers
from grader.inputs.calls import with_input
from grader.inputs.domain import fits
from grader.inputs.drawing import NUMBER
from grader.inputs.examples import public_draws, public_examples
from grader.inputs.guessing import spread
from grader.inputs.precondition import Precondition
from grader.model.calls import Call
from grader.model.values import size_of
from grader.model.verdicts import Case

DRAWN, GUESSED = 30, 60
GROWTH, SIZE_FLOOR = 2, 30
"""A guess is not much larger than the cases, since a correct solution may be too slow for more."""


@lru_cache(maxsize=64)
def held_out_inputs(exercise: Exercise, name: str) -> list[Solved]:
    """The inputs for the question of this name, made once for a whole class. A student copy has none."""
    if exercise.recording:
        return []
    question = next(other for other in exercise.questions if other.name == name)
    with Precondition(exercise) as precondition, reference_answers(exercise, precondition) as solve:
        solved = ((case, solve(case)) for case in _cases(exercise, question, precondition))
        return [(case, replace(run, trace=())) for case, run in solved if run and _fits_its_types(case.call, run.value)]


def _cases(exercise: Exercise, question: Question, precondition: Precondition) -> Iterator[Case]:
    """Cases from the public recipes, or else like the public cases."""
    cases = public_draws(exercise, question, DRAWN)
    yield from cases
    largest = max([SIZE_FLOOR, *(GROWTH * _size(case.call) for case in question.public_cases)])
    for examples in public_examples(exercise, question, precondition):
        model = examples.cases[0]
        if all(case.call.function != model.call.function for case in cases):
            likely, _doubtful = examples.guesses(exercise.reference_text)
            calls = _varied([call for call in likely if _size(call) <= largest])
            yield from filter(None, (with_input(exercise.kind, model, call) for call in calls))


def _varied(calls: Sequence[Call]) -> list[Call]:
    """One call for each way in which its numbers can be ordered, and then others. Comparisons go wrong by order."""
    orders: dict[object, Call] = {}
    for call in calls:
        text = repr([call.args, call.kwargs, call.script, call.stdin.split()])
        numbers = [int(number) for number in re.findall(NUMBER, text)]
        ranks = [sorted(set(numbers)).index(number) for number in numbers]
        orders.setdefault((re.sub(NUMBER, "", text), *ranks, min(numbers, default=1) > 0), call)
    chosen = spread(list(orders.values()), GUESSED - GUESSED // 4)
    return chosen + spread([call for call in calls if call not in chosen], GUESSED - len(chosen))


def _size(call: Call) -> int:
    words = [int(word[:9]) if word.isdecimal() else word for word in call.stdin.split()]
    return size_of([call.args, call.kwargs, call.script, words], numbers_count=True)


def _fits_its_types(call: Call, answer: object) -> bool:
    types = [*call.signature.parameters.values(), call.signature.returns] if call.signature else []
    return all(map(fits, [*call.args, answer], types))
