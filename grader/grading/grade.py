"""One submission and one exercise in, one report out."""

import math
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.bank import open_exercise, recognise, selector
from grader.assignment.exercise import Exercise
from grader.assignment.submission import read_submission
from grader.diagnosis.stops import explain_stop
from grader.errors import GraderFault, UsageError, blamed_on
from grader.grading.pacing import Pacer, with_trace
from grader.grading.redaction import redact
from grader.i18n import _, localised
from grader.model.notation import writing
from grader.model.runs import LOAD_FAILURES, Budget, Call, Run
from grader.model.verdicts import (
    Attempt,
    Case,
    CaseResult,
    Criterion,
    Diagnosis,
    Example,
    Finding,
    Report,
    Submission,
    source_lines,
)


def grade(file: str | Path, assignment: str | Path | None = None, *, require_sandbox: bool = False) -> Report:
    """Grade a file as `grade submit` does. The report is the student's: hidden cases are redacted."""
    exercise, submission = open_work(Path(file), assignment)
    return redact(grade_submission(exercise, submission, require_sandbox=require_sandbox))


def open_work(file: Path, assignment: str | Path | None) -> tuple[Exercise, Submission]:
    exercise = open_exercise(assignment) if assignment else recognise(file)
    return exercise, read_submission(file, exercise.registry.language_of(file.name))


def grade_submission(exercise: Exercise, submission: Submission, *, require_sandbox: bool = False) -> Report:
    """The whole report, hidden cases included."""
    cases = list(zip(exercise.cases, exercise.expected, strict=True))
    with writing(exercise.registry.language_of(submission.name).notation):  # after the cases got their names
        return _graded(exercise, submission, cases, require_sandbox)


def _graded(exercise: Exercise, submission: Submission, cases: list[tuple[Case, Run]], require_sandbox: bool) -> Report:
    attempt, protections = run_cases(exercise, submission, cases, require_sandbox=require_sandbox)
    loaded = not all(each.run.stop and each.run.stop.reason in LOAD_FAILURES for each in attempt.results)
    with blamed_on(f"The kind {exercise.kind.name}"):
        criteria = list(exercise.kind.score(attempt))
        diagnosis = (
            exercise.kind.diagnose(attempt) if loaded else Diagnosis((explain_stop(attempt, attempt.results[0]),))
        )
    findings = list(diagnosis.findings)
    if not findings and not all(result.passed for result in attempt.results):
        raise GraderFault(f"The kind {exercise.kind.name} failed a case without saying why.")

    attempted = loaded and not _nothing_written(attempt.results, findings)
    counts = attempted
    for use, check, options in exercise.checks:
        with blamed_on(f"The check {check.name}"):
            found = [_verified(finding) for finding in check.run(attempt, options)] if attempted else []
        findings += [each for each in found if all(each.code != known.code for known in diagnosis.findings)]
        counts &= not (found and use.required)
        criteria.append(Criterion(check.name, _(check.title or check.name), 0 if found else use.points, use.points))

    criteria = [replace(each, score=_rounded_down(each.score) if counts else 0) for each in criteria if each.max_score]
    lines = range(1, len(source_lines(attempt.source)) + 1)
    return Report(
        assignment=exercise.id,
        selector=selector(exercise),
        title=localised(exercise.assignment.title),
        statement=localised(exercise.assignment.statement),
        kind=exercise.kind.name,
        file=submission.name,
        language=attempt.language.name,
        syntax=attempt.language.syntax,
        source=attempt.source,
        score=_rounded_down(sum(each.score for each in criteria)),
        max_score=_rounded_down(sum(each.max_score for each in criteria)),
        criteria=tuple(criteria),
        findings=tuple(each if each.line in lines else replace(each, line=None) for each in findings),
        results=attempt.results,
        example=diagnosis.example or _default_example(attempt.results),
        protections=protections,
        withheld=exercise.withheld,
    )


def run_cases(
    exercise: Exercise, submission: Submission, cases: Sequence[tuple[Case, Run]], *, require_sandbox: bool = False
) -> tuple[Attempt, dict[str, bool]]:
    """Run and judge cases, each given with the reference's run. Also returns the protections that held."""
    kind, assignment, pacer = exercise.kind, exercise.assignment, Pacer()
    language = exercise.registry.language_of(submission.name)

    def probe(calls: Sequence[tuple[Call, Budget]]) -> list[Run]:
        with language.session(submission, assignment) as session:
            return [pacer.keep(pacer.run(session, call, budget)) for call, budget in calls]

    results: list[CaseResult] = []
    with blamed_on(f"The language {language.name}"), language.session(submission, assignment) as session:
        if missing := [name for name, holds in session.start().items() if require_sandbox and not holds]:
            message = _("Refusing to run the code: this machine lacks these protections: {names}. See `grade doctor`.")
            raise UsageError(message.format(names=", ".join(missing)))
        for case, expected in cases:
            with blamed_on(f"The kind {kind.name}"):
                budget = kind.budget(assignment, case, expected)
                looked_into = exercise.checks or not all(each.passed for each in results)
                traced = bool(looked_into) or kind.needs_trace(assignment, case, results)
            run = pacer.run(session, case.call, budget, traced=traced)
            with blamed_on(f"The kind {kind.name}"):
                faults = kind.judge(assignment, case, run, expected)
            if faults and not traced:
                run = with_trace(session, case.call, budget, run)
            results.append(CaseResult(case, pacer.keep(run), expected, faults))
        source = language.text(submission.source)
    return Attempt(assignment, submission, language, source, tuple(results), probe), session.protections


def _nothing_written(results: Sequence[CaseResult], findings: Sequence[Finding]) -> bool:
    """A stub passes a case or a check only by luck. Of several functions, though, one may be finished."""
    if not any(finding.code == "not-implemented" for finding in findings):
        return False
    return len({each.case.call.function for each in results}) == 1 or not any(each.passed for each in results)


def _default_example(results: Sequence[CaseResult]) -> Example | None:
    shown = [result for result in results if not result.case.hidden and result.run.trace]
    result = min(shown, key=lambda result: result.passed, default=None)
    return Example(result, rerun=("--case", result.case.name)) if result else None


def _verified(finding: object) -> Finding:
    if not isinstance(finding, Finding) or not isinstance(finding.message, str) or not isinstance(finding.code, str):
        raise TypeError(f"expected a Finding, got {finding!r}")
    return finding


def _rounded_down(points: float) -> float:
    """To two decimals, and never up to full marks."""
    rounded = math.floor(points * 100 + 1e-6) / 100
    return int(rounded) if rounded.is_integer() else rounded
