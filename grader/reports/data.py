"""The report as JSON. Its keys are a contract: add, never change."""

import json
from typing import Any

import msgspec

from grader.model.schema import Assignment
from grader.model.verdicts import Report
from grader.plugins.parts import Kind
from grader.reports.text import rerun_command

FORMAT = 1


def as_data(report: Report) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "assignment": report.assignment,
        "passed": report.passed,
        "score": report.score,
        "max_score": report.max_score,
        "findings": msgspec.to_builtins(report.findings),
        "cases": [
            {"name": each.case.name, "passed": each.passed, "hidden": each.case.hidden} for each in report.results
        ],
        "withheld_cases": report.withheld,
        "criteria": msgspec.to_builtins(report.criteria),
        "rerun": rerun_command(report),
        "sandbox": report.protections,
    }


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    return json.dumps(as_data(report), indent=2) + "\n"
