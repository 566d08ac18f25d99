"""One submission and one exercise in, one report out."""

from collections.abc import Callable, Sequence
from os.path import splitext
from pathlib import Path

from grader.assignment.catalogue import selector
from grader.assignment.exercise import Exercise
from grader.grading.attempts import attempt_of, run_cases
from grader.grading.hints import with_hints
from grader.grading.opening import open_work
from grader.grading.redaction import redact
from grader.grading.scoring import Score, explained, rounded_down, score
from grader.i18n import localised
from grader.model.cells import NOTEBOOK, has_cells, numbering
from grader.model.notation import writing
from grader.model.project import Listing, Submission
from grader.model.verdicts import CaseResult, Example, Finding, Report
from grader.plugins.parts import Kind


def grade(file: str | Path, assignment: str | Path | None = None, *, require_sandbox: bool = False) -> Report:
    """Grades a file, a folder or a zip, and gives the student's view: `grade("work.py", "gcd").score`."""
    exercise, submission = open_work(Path(file), assignment)
    report = grade_submission(exercise, submission, require_sandbox=require_sandbox)
    return redact(with_hints(exercise, submission, report))


def grade_submission(
    exercise: Exercise,
    submission: Submission,
    *,
    require_sandbox: bool = False,
    on_verdict: Callable[[Report], object] | None = None,
) -> Report:
    """The whole report, with hidden cases and no hints yet. For the public cases alone, pass `exercise.public()`.

    `on_verdict` gets a report as soon as the points are known. Its findings are not final.
    """
    cases = list(zip(exercise.cases, exercise.expected, strict=True))
    language = exercise.registry.language_of(submission.name)
    listing = language.listing(submission)
    with writing(language.notation), numbering(listing):
        results, protections = run_cases(exercise, submission, cases, require_sandbox=require_sandbox)
        attempts = [(each, attempt_of(exercise, each, submission, results)) for each in exercise.questions]
        scores = [score(exercise.kind, *each) for each in attempts]
        if on_verdict:
            on_verdict(_report(exercise, submission, listing, results, protections, scores))
        scores = [explained(exercise.kind, *each, scored) for each, scored in zip(attempts, scores, strict=True)]
    return _report(exercise, submission, listing, results, protections, scores)


def _report(
    exercise: Exercise,
    submission: Submission,
    listing: Listing,
    results: Sequence[CaseResult],
    protections: dict[str, bool],
    scores: Sequence[Score],
) -> Report:
    language = exercise.registry.language_of(submission.name)
    source = listing.files[listing.main]
    criteria = tuple(criterion for each in scores for criterion in each.criteria)
    findings = tuple(finding for each in scores for finding in each.findings)
    examples = tuple(each.diagnosis.example for each in scores if each.diagnosis.example)
    return Report(
        assignment=exercise.id,
        selector=selector(exercise),
        title=localised(exercise.assignment.title),
        statement=exercise.statement,
        kind=exercise.kind.name,
        file=splitext(submission.name)[0] + NOTEBOOK if has_cells(source) else submission.name,
        language=language.name,
        syntax=language.syntax,
        source=source,
        listing=listing,
        score=rounded_down(sum(each.score for each in criteria)),
        max_score=rounded_down(sum(each.max_score for each in criteria)),
        criteria=criteria,
        findings=findings,
        results=tuple(results),
        example=examples[0] if examples else _default_example(results, findings),
        protections=protections,
        withheld=exercise.withheld,
        remarks=tuple({(r.code, r.line, r.message): r for each in scores for r in each.remarks}.values()),
        questions=tuple(question.name for question in exercise.questions if question.name),
        examples=examples,
        lessons=exercise.kind.lessons,
        takes_input=type(exercise.kind).own_case is not Kind.own_case,
        hints=exercise.assignment.hints,
        notes=tuple(note for each in scores for note in each.diagnosis.notes),
    )


def _default_example(results: Sequence[CaseResult], findings: Sequence[Finding]) -> Example | None:
    """The public case that the first finding names, or else a failed one, or else any run to replay."""
    public = [result for result in results if not result.case.hidden]
    traced = [result for result in public if result.run.trace]
    if not traced:
        return None
    named = findings[0].case if findings else None
    result = next((each for each in public if each.case.name == named), min(traced, key=lambda each: each.passed))
    shows_nothing = result.passed and named not in (None, result.case.name)
    return Example(result, rerun=() if shows_nothing else ("--case", result.case.name))
