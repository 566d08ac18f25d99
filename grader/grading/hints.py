"""Improves the feedback after the verdict: for each failed question, a small input, the cause, and the line to fix.

This takes far longer than scoring and changes no score, so a caller can show the score first.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.errors import blamed_on
from grader.explain.faults import passed_over
from grader.grading.attempts import attempt_of
from grader.grading.findings import diagnosis_of, for_question, hidden_names, is_loaded, public_part, with_explanation
from grader.i18n import _
from grader.model.cells import line_name, numbering
from grader.model.edits import Repair
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.verdicts import Diagnosis, Finding, Report
from grader.plugins.parts import Kind

Step = Callable[[Exercise, Submission, Report], Report]

KEEP_THEIR_LINE = ("missing-bounds-check",)
"""These findings point at the access that lacks a guard, even if the fix adds the guard on another line."""


def explain(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """Takes what `score_submission` gave, and gives a report that still has to be redacted."""
    report = with_hints(exercise, submission, _tried(with_diagnoses, exercise, submission, report))
    return report if report.passed else _tried(_with_line_steps, exercise, submission, report)


def with_diagnoses(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """The report with the findings that its kind left until after the score."""
    kind = exercise.kind
    if type(kind).diagnose_further is Kind.diagnose_further or report.flag == "tampering":
        return report
    for question in exercise.questions:
        if all(result.passed for result in report.results_of(question.name)):
            continue
        public = public_part(attempt_of(exercise, question, submission, report.results))
        if public.results and not is_loaded(public):
            continue
        with _wording(exercise, report):
            first = diagnosis_of(kind, question, public)
            with blamed_on(f"The kind {kind.name}"):
                further = for_question(kind, question, public, kind.diagnose_further(public, first))
        if further != first:
            report = with_explanation(report, question.name, first.findings, further)
            report = replace(report, notes=tuple(dict.fromkeys((*report.notes, *further.notes))))
    return report


def with_hints(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """Takes what `grade_submission` gave, and gives a report that still has to be redacted."""
    if all(result.passed for result in report.results) or report.flag == "tampering":
        return report
    report = _tried(_with_causes, exercise, submission, report)
    if report.hints == "none" or os.environ.get("GRADE_NO_SEARCH"):
        return report
    return _tried(_with_fixes, exercise, submission, report)


def _tried(step: Step, exercise: Exercise, submission: Submission, report: Report) -> Report:
    """The report after a step, or as it was if the step failed."""
    with passed_over(), _wording(exercise, report):
        return step(exercise, submission, report)
    return report


@contextmanager
def _wording(exercise: Exercise, report: Report) -> Iterator[None]:
    with writing(exercise.registry.languages[report.language].notation), numbering(report.listing):
        yield


def _with_causes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.grading.causes import with_causes

    return with_causes(exercise, submission, report)


def _with_line_steps(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.explain.stepping import with_line_steps

    return with_line_steps(exercise, submission, report)


def _with_fixes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.explain.cause_from_fix import cause_from_fix
    from grader.grading.repair import as_fix, find_repair

    for question in exercise.questions:
        root = report.cause(question.name)
        if root and (repair := find_repair(exercise, question, submission, report)):
            fix = as_fix(repair, report.listing, public_only=bool(exercise.withheld or exercise.recording))
            cause = replace(cause_from_fix(root, repair), fix=fix)
            is_on_the_fix = cause.file == fix.file and cause.line in fix.lines
            if not (is_on_the_fix or (cause.line and cause.code in KEEP_THEIR_LINE)):
                cause = _moved(cause, fix.file, _line_to_show(cause, repair))
            # A generator whose result is ignored never starts, which also makes the code look as if it did not recurse.
            explained = ("not-recursive",) if cause.code == "result-ignored" else ()
            hidden = hidden_names(report.results)
            old = [root, *(each for each in report.findings if each.code in explained and each.case not in hidden)]
            report = with_explanation(report, question.name, old, Diagnosis((cause,)))
    return report


def _line_to_show(cause: Finding, repair: Repair) -> int:
    """The line of the first edit.

    An inserted statement is passed over unless the cause is that something is missing.
    """
    changes = [edit for edit in repair.edits if edit.kind != "insert"]
    is_about_a_gap = cause.line or cause.code.startswith("missing-")
    return (repair.edits if is_about_a_gap or not changes else changes)[0].line


def _moved(finding: Finding, file: str, line: int) -> Finding:
    """The finding on the line of its fix.

    An exception's advice was about the line that raised it, so it is replaced.
    """
    if finding.code != "exception" or not finding.line:
        return replace(finding, file=file, line=line)
    where = _("The error shows on line {raised}, but its cause is on line {line}.")
    advice = where.format(raised=line_name(finding.line, finding.file), line=line_name(line, file))
    return replace(finding, file=file, line=line, next_step=advice)
