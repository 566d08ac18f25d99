"""What comes after the verdict: for each failed question, a small input, the cause, and a line proved by a fix.

It takes far longer than scoring, and changes no score, so a caller can give the score first.
"""

import os

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.i18n import _
from grader.model.cells import numbering
from grader.model.edits import Repair
from grader.model.notation import writing
from grader.model.verdicts import Finding, Report, Submission
from grader.sandbox.machine import MachineFault

AT_THE_ACCESS = ("missing-bounds-check",)
"""These findings are about the line that lacks a guard. The fix says where the guard is."""


def with_hints(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """Takes and gives a whole report, which still has to be redacted."""
    if all(result.passed for result in report.results):
        return report
    searches = report.hints != "none" and not os.environ.get("GRADE_NO_SEARCH")
    for step in (_with_causes, _with_fixes) if searches else (_with_causes,):
        try:
            with writing(exercise.registry.language_of(submission.name).notation), numbering(report.source):
                report = step(exercise, submission, report)
        except Exception as error:  # no grade may be lost for the sake of a hint
            if isinstance(error, MachineFault) or os.environ.get("GRADE_DEBUG"):
                raise
    return report


def _with_causes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.grading.causes import with_causes

    return with_causes(exercise, submission, report)


def _with_fixes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.diagnosis.naming import named_by_fix
    from grader.grading.repair import as_fix, find_repair

    findings = list(report.findings)
    for question in exercise.questions:
        root = report.cause(question.name)
        if root and (repair := find_repair(exercise, question, submission, report)):
            fix = as_fix(repair, report.source, public_only=bool(exercise.withheld or exercise.recording))
            cause = replace(named_by_fix(root, repair), fix=fix)
            if not (cause.line in fix.lines or (cause.line and cause.code in AT_THE_ACCESS)):
                cause = _moved(cause, _line_to_show(cause, repair))
            # A generator that nothing reads never starts, so its recursive call is there but goes unseen.
            explained = (cause.code, "not-recursive") if cause.code == "result-ignored" else (cause.code,)
            repeats = [each for each in findings if each.question == root.question and each.code in explained]
            others = [each for each in findings if each is root or each not in repeats]
            findings = [cause if each is root else each for each in others]
    return replace(report, findings=tuple(findings))


def _line_to_show(cause: Finding, repair: Repair) -> int:
    """Of several edits, one that adds a statement is seldom about a cause in which nothing is missing."""
    changes = [edit for edit in repair.edits if edit.kind != "insert"]
    is_about_a_gap = cause.line or cause.code.startswith("missing-")
    return (repair.edits if is_about_a_gap or not changes else changes)[0].line


def _moved(finding: Finding, line: int) -> Finding:
    """The advice for an exception is about the line that raised it, which has turned out to be sound."""
    if finding.code != "exception" or not finding.line:
        return replace(finding, line=line)
    where = _("The error shows on line {raised}, but its cause is on line {line}.").format(
        raised=finding.line, line=line
    )
    return replace(finding, line=line, next_step=where)
