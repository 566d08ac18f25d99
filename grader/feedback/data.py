"""The report as JSON. Its keys are a contract: add, never change."""

import json
from typing import Any

import msgspec

from grader import Assignment, Finding, Kind, Report, _
from grader.feedback.text import rerun_command
from grader.model.cells import cell_keys
from grader.model.project import Listing

FORMAT = 1


def as_data(report: Report) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "assignment": report.assignment,
        "passed": report.passed,
        "score": report.score,
        "max_score": report.max_score,
        "findings": [_finding(finding, report.listing) for finding in report.findings],
        "remarks": [_finding(remark, report.listing) for remark in report.remarks],
        "cases": [
            {"name": result.case.name, "passed": result.passed, "hidden": result.case.hidden}
            | _question(result.case.question)
            for result in report.results
        ],
        "withheld_cases": report.withheld,
        "criteria": msgspec.to_builtins(report.criteria),
        "rerun": rerun_command(report),
        "sandbox": report.protections,
    }


def _finding(finding: Finding, listing: Listing) -> dict[str, Any]:
    """Returns a finding as JSON data.

    Its `file` is null only where there are several files, and the finding is about none of them in particular.
    """
    file = finding.file or (listing.main if finding.line or len(listing.files) == 1 else "")
    data: dict[str, Any] = msgspec.to_builtins(finding) | {"file": file or None}
    if finding.line and file != listing.main:  # a reader that knows only `line` would look in the main file
        data["message"] += " " + _("See line {line} of `{file}`.").format(line=finding.line, file=file)
    for key in ("fix", "partial_fix"):
        if data[key]:
            data[key].setdefault("file", listing.main)
    data |= cell_keys(listing.files.get(file, ""), finding.line)
    return {key: value for key, value in data.items() if value or key not in ("question", "fix", "partial_fix")}


def _question(name: str) -> dict[str, str]:
    return {"question": name} if name else {}


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    return json.dumps(as_data(report), indent=2) + "\n"
