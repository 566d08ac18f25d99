"""Runs and judges a submission's cases, and groups the results into an Attempt for each question."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.assignment.sessions import SessionFor
from grader.errors import UsageError
from grader.grading.flags import with_encoding_stops
from grader.grading.probing import Prober
from grader.grading.throttle import Throttle, spread
from grader.grading.trimming import RunTrimmer, overran, with_short_trace, with_trace
from grader.i18n import _
from grader.model.calls import Budget, Call, other_loadings
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.verdicts import Case, CaseResult
from grader.plugins.attempts import Attempt
from grader.sandbox.session import Session
from grader.trusted import blamed_on

SLOW_TRIES = 2
"""How many tries with one other loading may run out of steps or time."""


def run_cases(
    exercise: Exercise, submission: Submission, cases: Sequence[tuple[Case, Run]], *, require_sandbox: bool = False
) -> tuple[list[CaseResult], dict[str, bool]]:
    """Runs each case, given with the reference's run. Returns the results, and which sandbox protections held."""
    language = exercise.registry.language_of(submission.name)
    with blamed_on(f"The language {language.name}"), exercise.sessions(submission) as session_for:
        protections = _protections(session_for(cases[0][0]), require_sandbox) if cases else {}
        runner = _Runner(exercise, session_for)
        # No public case may run in a process that has seen a hidden one.
        for _hidden, group in groupby(cases, key=lambda pair: pair[0].hidden):
            runner.run_all(list(group))
    results = [runner.results[id(case)] for case, _expected in cases]
    return with_encoding_stops(exercise, submission, results), protections


def attempt_of(
    exercise: Exercise, question: Question, submission: Submission, results: Sequence[CaseResult]
) -> Attempt:
    """What kinds and checks are given: the submission, with the results of one question."""
    language, prober, trimmer = exercise.registry.language_of(submission.name), Prober(), RunTrimmer()

    def probe(calls: Sequence[tuple[Call, Budget]]) -> list[Run]:
        with language.session(submission, question.assignment) as session:
            return [trimmer.trim(prober.run(session, call, budget)) for call, budget in calls]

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


class _Runner:
    def __init__(self, exercise: Exercise, session_for: SessionFor) -> None:
        self._exercise, self._session_for = exercise, session_for
        self._throttle, self._trimmer = Throttle(), RunTrimmer()
        self._slow_tries = Counter[str]()
        self.results: dict[int, CaseResult] = {}
        """By the id of the case."""

    def run_all(self, cases: Sequence[tuple[Case, Run]]) -> None:
        waiting = [pair for pair in cases if not self._run(*pair, self._throttle.first_try)]
        for case, expected in spread(waiting):
            self._run(case, expected, self._throttle.second_try)

    def _run(self, case: Case, expected: Run, try_out: Callable[..., Run | None]) -> bool:
        """Runs and judges a case, and says whether it has its result now."""
        kind, question, session = self._exercise.kind, self._exercise.question_of(case), self._session_for(case)
        earlier = [result for result in self.results.values() if result.case.question == case.question]
        with blamed_on(f"The kind {kind.name}"):
            budget = kind.budget(question.assignment, case, expected)
            will_be_examined = question.checks or not all(result.passed for result in earlier)
            traced = bool(will_be_examined) or kind.needs_trace(question.assignment, case, earlier)
        # Work that overran once is likely to again, and recording a whole trace takes as long as the run.
        brief = traced and any(overran(result.run) for result in earlier)
        run = try_out(session, case, with_short_trace(budget) if brief else budget, traced=traced)
        if run and brief and run.trace_cut and not overran(run):
            run = try_out(session, case, budget, traced=traced)
        if not run:
            return False
        with blamed_on(f"The kind {kind.name}"):
            faults = kind.judge(question.assignment, case, run, expected)
        if faults and run.forgave and (passed := self._passed_otherwise(session, case, expected, budget)):
            self.results[id(case)] = passed
            return True
        if faults and not traced:
            run = with_trace(session, case.call, budget, run)
        self.results[id(case)] = CaseResult(case, self._trimmer.trim(run), expected, faults)
        return True

    def _passed_otherwise(self, session: Session, case: Case, expected: Run, budget: Budget) -> CaseResult | None:
        """Tries a failed case with each other way to load the work, since forgiveness must only ever help."""
        kind, assignment = self._exercise.kind, self._exercise.question_of(case).assignment
        for call in other_loadings(case.call):
            if self._slow_tries[call.loading] >= SLOW_TRIES:
                continue
            run = session.run(call, budget)
            self._slow_tries[call.loading] += bool(run.stop and run.stop.reason in ("loop", "steps", "time"))
            with blamed_on(f"The kind {kind.name}"):
                faults = kind.judge(assignment, case, run, expected)
            if not faults:
                return CaseResult(replace(case, call=call), self._trimmer.trim(run), expected, faults)
        return None
