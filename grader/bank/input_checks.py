"""Checks the cases against `valid`, and against the inputs that hints may show."""

from collections.abc import Iterator

from grader.assignment.exercise import Exercise
from grader.assignment.recording import inputs_of
from grader.bank.log import CheckLog
from grader.inputs.answers import inner_answers
from grader.inputs.examples import ExampleCases, public_examples
from grader.inputs.precondition import Precondition
from grader.inputs.shrinking import smaller_calls
from grader.model.calls import Call
from grader.model.verdicts import Case

SHRINK_STEPS = 3_000
NAMES_SHOWN = 5


def check_own_inputs(exercise: Exercise, log: CheckLog) -> None:
    if exercise.kind.takes_inputs:
        with Precondition(exercise) as precondition:
            _check_valid(exercise, precondition, log)
            _check_hints(exercise, precondition, log)


def _check_valid(exercise: Exercise, precondition: Precondition, log: CheckLog) -> None:
    for case, run in exercise.solved_cases:
        if not run.stop and not precondition.allows(case, run):
            log.fail(f"The case `{case.name}` does not meet `valid`. Fix the condition, or the case.")
    is_written = any(question.assignment.valid for question in exercise.questions)
    if is_written and not any(precondition.condition(case)[0] for case in exercise.cases):
        log.fail("`valid` names no parameter of a function that the cases call.")


def _check_hints(exercise: Exercise, precondition: Precondition, log: CheckLog) -> None:
    hidden = [case for case in exercise.cases if case.hidden]
    if not hidden:
        return
    groups = [
        examples for question in exercise.questions for examples in public_examples(exercise, question, precondition)
    ]
    reached = [Case("", call) for examples in groups for call in _reachable(examples, exercise.reference_text)]
    shown = set(inputs_of([*reached, *(case for case, _run in inner_answers(exercise))]))
    if names := [f"`{case.name}`" for case, inputs in zip(hidden, inputs_of(hidden), strict=True) if inputs in shown]:
        listed = ", ".join(names[:NAMES_SHOWN]) + (" …" if len(names) > NAMES_SHOWN else "")
        log.notes.append(
            f"Hints may show the input of these hidden cases: {listed}. It can be reached from the public cases alone."
            " If a case must stay secret, give it a larger input that is unlike the public ones. If not, leave it."
        )


def _reachable(examples: ExampleCases, source: str) -> Iterator[Call]:
    """The examples, the guesses made from them, and what these shrink to. A long input uses up more steps."""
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
