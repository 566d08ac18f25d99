"""Runs and judges a submission's cases, and groups the results into an Attempt for each question."""

from collections.abc import Sequence

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.errors import UsageError, blamed_on
from grader.grading.throttle import Throttle, with_trace
from grader.i18n import _
from grader.model.project import Submission
from grader.model.runs import Budget, Call, Run
from grader.model.verdicts import Case, CaseResult
from grader.plugins.attempts import Attempt
from grader.sandbox.session import Session


def run_cases(
    exercise: Exercise, submission: Submission, cases: Sequence[tuple[Case, Run]], *, require_sandbox: bool = False
) -> tuple[list[CaseResult], dict[str, bool]]:
    """Runs each case, given with the reference's run. Returns the results, and which sandbox protections held."""
    throttle, language = Throttle(), exercise.registry.language_of(submission.name)
    results: list[CaseResult] = []
    protections: dict[str, bool] = {}
    with blamed_on(f"The language {language.name}"), exercise.sessions(submission) as session_for:
        for case, expected in cases:
            session = session_for(case)
            protections = protections or _protections(session, require_sandbox)
            earlier = [result for result in results if result.case.question == case.question]
            results.append(_run_case(exercise, session, throttle, case, expected, earlier))
    return results, protections


def attempt_of(
    exercise: Exercise, question: Question, submission: Submission, results: Sequence[CaseResult]
) -> Attempt:
    """What kinds and checks are given: the submission, with the results of one question."""
    language, throttle = exercise.registry.language_of(submission.name), Throttle()

    def probe(calls: Sequence[tuple[Call, Budget]]) -> list[Run]:
        with language.session(submission, question.assignment) as session:
            return [throttle.keep(throttle.run(session, call, budget)) for call, budget in calls]

    with blamed_on(f"The language {language.name}"):
        listing = language.listing(submission)
    own = tuple(result for result in results if result.case.question == question.name)
    return Attempt(question.assignment, submission, language, listing, own, probe)


def _protections(session: Session, required: bool) -> dict[str, bool]:
    protections = session.start()
    if missing := [name for name, holds in protections.items() if required and not holds]:
        message = _("Refusing to run the code: this machine lacks these protections: {names}. See `grade doctor`.")
        raise UsageError(message.format(names=", ".join(missing)))
    return protections


def _run_case(
    exercise: Exercise, session: Session, throttle: Throttle, case: Case, expected: Run, earlier: Sequence[CaseResult]
) -> CaseResult:
    kind, question = exercise.kind, exercise.question_of(case)
    with blamed_on(f"The kind {kind.name}"):
        budget = kind.budget(question.assignment, case, expected)
        will_be_examined = question.checks or not all(each.passed for each in earlier)
        traced = bool(will_be_examined) or kind.needs_trace(question.assignment, case, earlier)
    run = throttle.run(session, case.call, budget, traced=traced, question=case.question)
    with blamed_on(f"The kind {kind.name}"):
        faults = kind.judge(question.assignment, case, run, expected)
    if faults and not traced:
        run = with_trace(session, case.call, budget, run)
    return CaseResult(case, throttle.keep(run), expected, faults)
