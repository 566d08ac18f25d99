"""The feedback as plain text, for a site that shows it in place of our page."""

from typing import Any

from grader.i18n import _
from grader.model.schema import Assignment
from grader.model.verdicts import Report
from grader.plugins.parts import Kind
from grader.reports import terminal
from grader.reports.text import visible


def feedback(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    if not report.results:  # there was no file to run
        return visible("".join(f"{finding.title}\n{finding.message}\n" for finding in report.findings))
    return terminal.render(report, kind, assignment) + visible(_("Graded file: {file}").format(file=report.file)) + "\n"
