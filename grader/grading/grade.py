"""One submission and one exercise in, one report out."""

from collections.abc import Sequence
from os.path import splitext
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.catalogue import selector
from grader.assignment.exercise import Exercise
from grader.explain.lessons import make_finding
from grader.grading.attempts import attempt_of, run_cases
from grader.grading.findings import default_example, located
from grader.grading.flags import flag_of
from grader.grading.hints import explain, with_diagnoses
from grader.grading.opening import open_work
from grader.grading.redaction import redact
from grader.grading.scoring import rounded_down, score
from grader.i18n import _, localised
from grader.inputs.own import takes_input
from grader.model.cells import NOTEBOOK, has_cells, numbering
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.stops import describe_stop
from grader.model.values import clipped
from grader.model.verdicts import CaseResult, Report


def grade(file: str | Path, assignment: str | Path | None = None, *, require_sandbox: bool = False) -> Report:
    """Grades a file, a folder or a zip, and gives the student's view: `grade("work.py", "gcd").score`."""
    exercise, submission = open_work(Path(file), assignment)
    report = score_submission(exercise, submission, require_sandbox=require_sandbox)
    return redact(explain(exercise, submission, report))


def score_submission(exercise: Exercise, submission: Submission, *, require_sandbox: bool = False) -> Report:
    """The staff's report with its final score and plain findings. `explain` improves those later."""
    cases = exercise.solved_cases
    language = exercise.registry.language_of(submission.name)
    with writing(language.notation), numbering(language.listing(submission)):
        results, protections = run_cases(exercise, submission, cases, require_sandbox=require_sandbox)
    return _report(exercise, submission, results, protections)


def grade_submission(exercise: Exercise, submission: Submission, *, require_sandbox: bool = False) -> Report:
    """The staff's report with all that its kind has to say, but with no hints."""
    report = score_submission(exercise, submission, require_sandbox=require_sandbox)
    return with_diagnoses(exercise, submission, report)


def without_hidden(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """What `score_submission` gives for `exercise.public()`, with no case run again.

    The public cases ran first, so their results owe nothing to the hidden ones.
    """
    results = [result for result in report.results if not result.case.hidden]
    return replace(_report(exercise.public(), submission, results, report.protections), selector=report.selector)


def _report(
    exercise: Exercise, submission: Submission, results: Sequence[CaseResult], protections: dict[str, bool]
) -> Report:
    language = exercise.registry.language_of(submission.name)
    listing = language.listing(submission)
    source = listing.files[listing.main]
    with writing(language.notation), numbering(listing):
        scores = [
            score(exercise.kind, question, attempt_of(exercise, question, submission, results))
            for question in exercise.questions
        ]
    criteria = tuple(criterion for scored in scores for criterion in scored.criteria)
    if all(criterion.bonus for criterion in criteria):  # as with -q, where there is nothing for a bonus to add to
        criteria = tuple(replace(criterion, bonus=False) for criterion in criteria)
    scores.sort(key=lambda scored: any(criterion.bonus for criterion in scored.criteria))  # required work is told first
    findings = tuple(finding for scored in scores for finding in scored.diagnosis.findings)
    examples = tuple(scored.diagnosis.example for scored in scores if scored.diagnosis.example)
    remarks = {(r.code, r.file, r.line, r.message, r.case): r for scored in scores for r in scored.remarks}
    report = Report(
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
        score=rounded_down(sum(criterion.score for criterion in criteria)),
        max_score=rounded_down(sum(criterion.max_score for criterion in criteria if not criterion.bonus)),
        criteria=criteria,
        findings=findings,
        results=tuple(results),
        example=examples[0] if examples else default_example(results, findings),
        protections=protections,
        withheld=exercise.withheld,
        remarks=tuple(remarks.values()),
        questions=tuple(question.name for question in exercise.questions if question.name),
        examples=examples,
        takes_input=takes_input(exercise),
        hints=exercise.assignment.hints,
        notes=tuple(note for scored in scores for note in scored.diagnosis.notes),
        flag=flag_of(exercise, submission, results),
    )
    return _for_tampering(report) if report.flag == "tampering" else report


def _for_tampering(report: Report) -> Report:
    """Makes the report on work that tampered.

    No result of such work can be trusted, so it earns nothing and nothing else is said of it.
    """
    stops = ((result.case, result.run.stop) for result in report.results)
    case, stop = next((case, stop) for case, stop in stops if stop and stop.reason == "tampering")
    message = describe_stop(Run(stop))
    note = _("The score is 0 for tampering, first seen in `{case}`. Read the code before you act on this.")
    return replace(
        report,
        score=0,
        criteria=tuple(replace(criterion, score=0) for criterion in report.criteria),
        findings=(located(make_finding("tampering", message, None if case.hidden else stop.line), report.listing),),
        remarks=(),
        example=None,
        examples=(),
        notes=(f"{note.format(case=case.name)} {clipped(stop.message, 200)}".strip(), *report.notes),
    )
