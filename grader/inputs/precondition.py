"""An assignment's `valid` condition. Like all code in a YAML file, it runs only in the sandbox."""

from contextlib import ExitStack

from grader.assignment.exercise import Exercise
from grader.inputs.calls import integer
from grader.model.calls import Budget, Call, free_names
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.verdicts import Case
from grader.sandbox.session import Session

BUDGET = Budget(steps=200_000, depth=2_000)
PROGRAM_NAMES = ("stdin", "numbers")
PROGRAM_ARGUMENTS = 4
"""A Domain reads standard input as this many arguments. A program's condition is about them all."""


class Precondition:
    """Tests inputs against `valid`. Use it as a context manager, which closes its sandboxes."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._sessions: dict[str, Session] = {}
        self._parameters_of: dict[tuple[str, ...], list[str]] = {}
        self._stack = ExitStack()

    def __enter__(self) -> "Precondition":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def condition(self, case: Case) -> tuple[str, list[str]]:
        """The condition that holds for this case, if any, and the names of the values that it is given."""
        assignment, call = self._exercise.question_of(case).assignment, case.call
        valid = assignment.valid if call.form != "session" else ""
        function = call.function[0] if call.function else ""
        text = valid if isinstance(valid, str) else valid.get(function, "")
        names = self._parameters(call) if text else []
        return (text, names) if set(names) & set(free_names([text.strip()])) else ("", [])

    def stated(self, case: Case) -> list[int]:
        """The positions of the arguments that the condition is about."""
        text, names = self.condition(case)
        if text and case.call.form == "program":
            return list(range(PROGRAM_ARGUMENTS))
        return [place for place, name in enumerate(names) if name in free_names([text.strip()])]

    def allows(self, case: Case, expected: Run | None = None) -> bool:
        """Whether a case meets `valid`.

        A script's arguments are known only from a run of it, so without `expected` it is allowed.
        """
        text, names = self.condition(case)
        call = case.call
        if not text or (call.script and not expected):
            return True
        if expected and call.script:
            asked = Call(("valid",), tuple(expected.args_before))
        elif call.function:
            asked = Call(("valid",), call.args, call.kwargs, call.globals)
        else:
            numbers = [number for word in call.stdin.split() if (number := integer(word)) is not None]
            asked = Call(("valid",), (call.stdin, numbers))
        parameters = ", ".join(f"{name}=None" for name in names)
        source = f"def valid({parameters}, *_):\n    return bool(\n{text}\n)\n"
        if source not in self._sessions:
            python = self._exercise.registry.languages["python"]  # `valid` is Python in every assignment
            file = Submission("valid.py", source.encode())
            session = python.session(file, self._exercise.question_of(case).assignment)
            self._sessions[source] = self._stack.enter_context(session)
        return self._sessions[source].run(asked, BUDGET, traced=False).value is True

    def _parameters(self, call: Call) -> list[str]:
        if call.form == "program":
            return list(PROGRAM_NAMES)
        if call.signature:
            return list(call.signature.parameters)
        exercise = self._exercise
        if call.function not in self._parameters_of:
            self._parameters_of[call.function] = exercise.language.parameters(exercise.reference_text, call.function)
        return self._parameters_of[call.function]
