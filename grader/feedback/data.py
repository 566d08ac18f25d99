"""The report as JSON. Its keys are a contract: add, never change."""

import json
from typing import Any

import msgspec

from grader import Assignment, Finding, Kind, Report
from grader.feedback.text import rerun_command
from grader.model.cells import cell_keys

FORMAT = 1


def as_data(report: Report) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "assignment": report.assignment,
        "passed": report.passed,
        "score": report.score,
        "max_score": report.max_score,
        "findings": [_finding(each) | cell_keys(report.source, each.line) for each in report.findings],
        "remarks": [_finding(each) | cell_keys(report.source, each.line) for each in report.remarks],
        "cases": [
            {"name": each.case.name, "passed": each.passed, "hidden": each.case.hidden} | _question(each.case.question)
            for each in report.results
        ],
        "withheld_cases": report.withheld,
        "criteria": msgspec.to_builtins(report.criteria),
        "rerun": rerun_command(report),
        "sandbox": report.protections,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(finding)
    return {key: value for key, value in data.items() if value or key not in ("question", "fix")}


def _question(name: str) -> dict[str, str]:
    return {"question": name} if name else {}


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    return json.dumps(as_data(report), indent=2) + "\n"
