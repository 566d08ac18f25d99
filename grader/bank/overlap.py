"""Checks the cases against `valid`, and against the inputs that hints may show."""

from collections.abc import Iterator

from grader.assignment.exercise import Exercise
from grader.assignment.inputs.answers import inner_answers
from grader.assignment.inputs.examples import Examples, public_examples
from grader.assignment.inputs.precondition import Precondition
from grader.assignment.recording import inputs_of
from grader.bank.outcome import Outcome
from grader.diagnosis.input_search import TakesInputs
from grader.diagnosis.shrinking import smaller_calls
from grader.model.runs import Call
from grader.model.verdicts import Case

SHRINK_STEPS = 3_000
NAMES_SHOWN = 5


def check_own_inputs(exercise: Exercise, outcome: Outcome) -> None:
    if not isinstance(exercise.kind, TakesInputs):
        return
    with Precondition(exercise) as precondition:
        for case, run in zip(exercise.cases, exercise.expected, strict=True):
            if not run.stop and not precondition.allows(case, run):
                outcome.fail(f"The case `{case.name}` does not meet `valid`. Fix the condition, or the case.")
        if any(each.assignment.valid for each in exercise.questions) and not any(
            precondition.condition(case)[0] for case in exercise.cases
        ):
            outcome.fail("`valid` names no parameter of a function that the cases call.")
        hidden = [case for case in exercise.cases if case.hidden]
        if not hidden:
            return
        groups = [each for question in exercise.questions for each in public_examples(exercise, question, precondition)]
    source = exercise.language.text(exercise.reference.source)
    reached = [Case("", call) for examples in groups for call in _reachable(examples, source)]
    shown = set(inputs_of([*reached, *(case for case, _run in inner_answers(exercise))]))
    if names := [f"`{case.name}`" for case, inputs in zip(hidden, inputs_of(hidden), strict=True) if inputs in shown]:
        outcome.notes.append(
            f"Hints may show the input of these hidden cases: {', '.join(names[:NAMES_SHOWN])}"
            f"{' …' if names[NAMES_SHOWN:] else ''}. It can be reached from the public cases alone."
        )


def _reachable(examples: Examples, source: str) -> Iterator[Call]:
    likely, doubtful = examples.guesses(source)
    pending = [*(case.call for case in examples.cases), *likely, *doubtful]
    seen, left = set(map(repr, pending)), SHRINK_STEPS
    for call in pending:  # grows as inputs are shrunk
        yield call
        for smaller in smaller_calls(call) if left > 0 else ():
            text = repr(smaller)
            left -= 1 + len(text) // 500
            if left <= 0:
                break
            if text not in seen and examples.domain.is_alike(smaller):
                seen.add(text)
                pending.append(smaller)
