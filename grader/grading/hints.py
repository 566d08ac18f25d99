"""Improves the feedback after the verdict: for each failed question, a small input, the cause, and the line to fix.

This takes far longer than scoring and changes no score, so a caller can show the score first.
"""

import os

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.i18n import _
from grader.model.cells import line_name, numbering
from grader.model.edits import Repair
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.verdicts import Finding, Report
from grader.sandbox.machine import MachineFault

KEEP_THEIR_LINE = ("missing-bounds-check",)
"""These findings point at the access that lacks a guard, even if the fix adds the guard on another line."""


def with_hints(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """Takes and gives a whole report, which still has to be redacted."""
    if all(result.passed for result in report.results):
        return report
    searches = report.hints != "none" and not os.environ.get("GRADE_NO_SEARCH")
    for step in (_with_causes, _with_fixes) if searches else (_with_causes,):
        try:
            with writing(exercise.registry.language_of(submission.name).notation), numbering(report.listing):
                report = step(exercise, submission, report)
        except Exception as error:
            # A fault in a hint must never lose the grade.
            if isinstance(error, MachineFault) or os.environ.get("GRADE_DEBUG"):
                raise
    return report


def _with_causes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.grading.causes import with_causes

    return with_causes(exercise, submission, report)


def _with_fixes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.explain.cause_from_fix import cause_from_fix
    from grader.grading.repair import as_fix, find_repair

    findings = list(report.findings)
    for question in exercise.questions:
        root = report.cause(question.name)
        if root and (repair := find_repair(exercise, question, submission, report)):
            fix = as_fix(repair, report.source, public_only=bool(exercise.withheld or exercise.recording))
            cause = replace(cause_from_fix(root, repair), fix=fix)
            if not (cause.line in fix.lines or (cause.line and cause.code in KEEP_THEIR_LINE)):
                cause = _moved(cause, _line_to_show(cause, repair))
            # A generator whose result is ignored never starts, which also makes the code look as if it did not recurse.
            explained = (cause.code, "not-recursive") if cause.code == "result-ignored" else (cause.code,)
            repeats = [each for each in findings if each.question == root.question and each.code in explained]
            others = [each for each in findings if each is root or each not in repeats]
            findings = [cause if each is root else each for each in others]
    return replace(report, findings=tuple(findings))


def _line_to_show(cause: Finding, repair: Repair) -> int:
    """The line of the first edit.

    An inserted statement is passed over unless the cause is that something is missing.
    """
    changes = [edit for edit in repair.edits if edit.kind != "insert"]
    is_about_a_gap = cause.line or cause.code.startswith("missing-")
    return (repair.edits if is_about_a_gap or not changes else changes)[0].line


def _moved(finding: Finding, line: int) -> Finding:
    """The finding on the line of its fix.

    An exception's advice was about the line that raised it, so it is replaced.
    """
    if finding.code != "exception" or not finding.line:
        return replace(finding, line=line)
    where = _("The error shows on line {raised}, but its cause is on line {line}.")
    return replace(finding, line=line, next_step=where.format(raised=line_name(finding.line), line=line_name(line)))
