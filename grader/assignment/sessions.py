"""The sandbox sessions in which one file runs the cases of several questions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from grader.assignment.questions import Question, question_of
from grader.model.schema import Assignment, Limits
from grader.model.verdicts import Case
from grader.sandbox.session import Session

SessionFor = Callable[[Case], Session]


@contextmanager
def open_sessions(open_one: Callable[[Assignment], Session], questions: Sequence[Question]) -> Iterator[SessionFor]:
    """Gives the session for each case. Questions with the same limits share one, which spares a compilation."""
    opened: dict[Limits, Session] = {}
    with ExitStack() as stack:

        def session_for(case: Case) -> Session:
            assignment = question_of(questions, case).assignment
            if assignment.limits not in opened:
                opened[assignment.limits] = stack.enter_context(open_one(assignment))
            return opened[assignment.limits]

        yield session_for
