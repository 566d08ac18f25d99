"""An input that is given as text, as with `grade trace --input`, and what to compare its run with."""

from contextlib import suppress

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.errors import AssignmentError, UsageError
from grader.model.calls import Budget, Call
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.verdicts import Case
from grader.plugins.parts import Kind
from grader.trusted import blamed_on


def takes_input(exercise: Exercise) -> bool:
    """Whether the kind can make a case from a student's text."""
    return type(exercise.kind).own_case is not Kind.own_case


def own_case(exercise: Exercise, text: str, origin: str) -> Case:
    """A case of the question whose functions the input calls. `origin` names the input in errors."""
    found, errors = [], []
    for question in exercise.questions:
        try:
            found.append(own_case_of(exercise, question, text, origin))
        except UsageError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    found.sort(key=lambda own: own.call.form == "session")  # a question of sessions takes any text
    for own in found:
        if any(case.call.function == own.call.function for case in exercise.question_of(own).cases):
            return own
    return found[0]


def own_case_of(exercise: Exercise, question: Question, text: str, origin: str) -> Case:
    try:
        with blamed_on(f"The kind {exercise.kind.name}"):
            return exercise.adopted(exercise.kind.own_case(question.assignment, text, origin), question)
    except AssignmentError as error:
        raise UsageError(f"{origin}: {error}") from None


def input_text(call: Call) -> str:
    """The text from which `own_case` makes this call."""
    if call.script:
        return call.script[-1]
    if call.form == "program" or not call.function:
        return call.stdin
    arguments = [*map(repr, call.args), *(f"{name}={value!r}" for name, value in call.kwargs.items())]
    return f"{call.function[0]}({', '.join(arguments)})"


def sample_input(exercise: Exercise) -> str | None:
    """The text of some case's input, for a student to change. None if the exercise takes no input of theirs."""
    for question in () if exercise.kind.sealed else exercise.questions:
        for case in sorted(question.cases, key=lambda case: case.call.form == "session")[:3]:
            with suppress(UsageError):
                text = exercise.kind.own_text(question.assignment, case) or input_text(case.call)
                own_case(exercise, text, "")
                return text
    return None


def has_answer(exercise: Exercise, case: Case) -> bool:
    """Whether there is a right result to compare with. A student copy has one only for its own cases."""
    return not exercise.recording or any(case == known for known, _run in exercise.solved_cases)


def expected_for(exercise: Exercise, case: Case) -> Run:
    """The reference's run of a case that `has_answer`."""
    if exercise.recording:
        return next(run for known, run in exercise.solved_cases if known == case)
    with exercise.sessions(exercise.reference) as session_for:
        budget = exercise.question_of(case).assignment.limits.reference_budget
        return exercise.kind.solved(case) or session_for(case).run(case.call, budget, traced=False)


def expected_from_own_run(exercise: Exercise, case: Case, submission: Submission) -> Run:
    """What to expect of a case with no answer: the student's own result, with the reference's most steps and depth.

    Judged against itself, a run shows only the faults that need no reference.
    """
    longest = _longest_run(exercise)
    with exercise.sessions(submission) as session_for:
        run = session_for(case).run(case.call, budget_without_answer(exercise, case), traced=False)
    return replace(run, steps=longest.steps, depth=longest.depth)


def budget_without_answer(exercise: Exercise, case: Case) -> Budget:
    """The budget that goes with the reference's longest run."""
    with blamed_on(f"The kind {exercise.kind.name}"):
        return exercise.kind.budget(exercise.question_of(case).assignment, case, _longest_run(exercise))


def _longest_run(exercise: Exercise) -> Run:
    return max(exercise.expected, key=lambda run: run.steps)
