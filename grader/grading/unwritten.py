"""Tells a student that a function is not written yet, where the run showed only a wrong answer or an error."""

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.explain.alignment import functions_of
from grader.explain.lessons import make_finding
from grader.explain.patches import with_line_feeds
from grader.explain.precedence import TABLE
from grader.explain.stages import CallGraph
from grader.grading.findings import located
from grader.grading.solutions import LONGEST_FILE, written_names
from grader.i18n import _
from grader.model.project import Submission
from grader.model.verdicts import CaseResult, Finding, Report


def with_unwritten(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """The report with that finding in place of each one whose case called such a function."""
    failed = {result.case.name: result for result in report.results if not result.passed and not result.case.hidden}
    findings = [
        _unwritten(exercise, report, failed[finding.case], finding)
        if finding.case in failed and finding.code in TABLE and not finding.any_fix
        else finding
        for finding in report.findings
    ]
    different = {
        (finding.question, finding.code, finding.file, finding.line, finding.message): finding for finding in findings
    }
    return replace(report, findings=tuple(different.values()))


def _unwritten(exercise: Exercise, report: Report, result: CaseResult, finding: Finding) -> Finding:
    language, listing = exercise.registry.languages[report.language], report.listing
    texts = {path: with_line_feeds(text) for path, text in listing.files.items() if len(text) <= LONGEST_FILE}
    graph = CallGraph(listing, {path: functions_of(language, text) for path, text in texts.items()})
    if not (call := graph.unwritten(result, written_names(exercise))):
        return finding
    message = _("`{function}` is not written yet.").format(function=call.function)
    found = make_finding("not-implemented", message, call.start, case=finding.case, question=finding.question)
    return located(found, listing)
