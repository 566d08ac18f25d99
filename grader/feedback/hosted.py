"""The feedback as plain text, for a site that shows it in place of our page."""

from typing import Any

from msgspec.structs import replace

from grader import Assignment, Kind, Report, _, clipped
from grader.feedback import terminal
from grader.feedback.fix_text import changed_rows
from grader.feedback.text import visible


def feedback(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    if not report.results:  # there was no file to run
        return visible("".join(f"{finding.title}\n{finding.message}\n" for finding in report.findings))
    # With the change in it, the terminal's text would point to a page, and there is none here.
    hints = tuple(
        replace(finding, fix=finding.any_fix and replace(finding.any_fix, source=""), partial_fix=None)
        for finding in report.findings
    )
    text = terminal.render(replace(report, findings=hints), kind, assignment)
    return text + visible(_graded(report)) + "\n" + _changes(report)


def _graded(report: Report) -> str:
    if len(report.listing.files) > 1:
        return _("Graded files: {files}").format(files=clipped(", ".join(report.listing.files), 1000))
    return _("Graded file: {file}").format(file=report.file)


def _changes(report: Report) -> str:
    """Returns the lines that the fixes change. Plain text cannot be folded away, so they come last."""
    fixes = {(fix.file, fix.source): fix for finding in report.findings if (fix := finding.any_fix) and fix.source}
    lines = []
    for fix in fixes.values():
        lines += ["", _("Try it yourself first. This is the change:")]
        lines += [fix.file] if len(report.listing.files) > 1 else []
        lines += [f"{mark} {clipped(row, 300)}" for mark, row in changed_rows(report.listing, fix)]
    return "".join(visible(line) + "\n" for line in lines)
