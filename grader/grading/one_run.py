"""Explains one run that a student asked to see, as the page explains its own."""

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.explain.faults import passed_over
from grader.explain.stepping import with_line_steps
from grader.grading.attempts import run_cases
from grader.grading.grade import grade_submission
from grader.grading.hints import with_hints
from grader.model.project import Submission
from grader.model.verdicts import CaseResult, Example, Report


def explain_run(exercise: Exercise, submission: Submission, result: CaseResult) -> Example:
    """A failed run with its first wrong step. The whole work is graded, since only a verified fix is evidence."""
    example = Example(result)
    with passed_over():
        report = with_hints(exercise, submission, grade_submission(exercise, submission))
        public = (candidate for candidate in report.examples if not candidate.result.case.hidden)
        if replayed := next(
            (candidate for candidate in public if candidate.result.case.call == result.case.call), None
        ):
            example = replayed
        elif not _is_cured(exercise, submission, report, result):
            report = replace(report, findings=())
        stepped = with_line_steps(exercise, submission, replace(report, example=example, examples=()))
        return stepped.example or example
    return example


def _is_cured(exercise: Exercise, submission: Submission, report: Report, result: CaseResult) -> bool:
    """An input of the student's own may show a mistake that the fix leaves."""
    cause = report.cause(result.case.question)
    if not cause or not cause.fix:
        return False
    fixed = submission.with_file(cause.fix.file or report.listing.main, cause.fix.source.encode())
    [again], _protections = run_cases(exercise, fixed, [(result.case, result.expected)])
    return again.passed
