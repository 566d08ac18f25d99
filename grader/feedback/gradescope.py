"""The report as Gradescope's results.json."""

import json
from typing import Any

from grader import Assignment, CaseResult, Kind, Report, _, clipped, line_name
from grader.feedback.hosted import feedback
from grader.feedback.text import visible

CASE_CHARACTERS = 2000


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    # The points belong to criteria, so cases carry a status and no score.
    tests: list[dict[str, Any]] = [
        {"name": criterion.title, "score": criterion.score, "max_score": criterion.max_score}
        # A test that is worth 0 would show as passed, whatever it earned.
        | (
            {"max_score": 0, "status": "passed" if criterion.score >= criterion.max_score else "failed"}
            if criterion.bonus
            else {}
        )
        | _cause(report, criterion.name)
        for criterion in report.criteria
    ]
    tests += [
        {
            "name": visible(_("Case") + f": {result.case.name}"),
            "status": "passed" if result.passed else "failed",
            "output": _details(result, kind, report.assignment_for(result, assignment)),
        }
        for result in report.results
    ]
    results = {
        "score": report.score,
        "output": feedback(report, kind, assignment),
        # By default Gradescope would read the output as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"max_score": report.max_score, "findings": [finding.code for finding in report.findings]},
        "tests": tests,
    }
    return json.dumps(results, indent=2) + "\n"


def _cause(report: Report, question: str) -> dict[str, str]:
    cause = report.cause(question)
    if not cause:
        return {}
    line = _("line {line}").format(line=line_name(cause.line, cause.file)) if cause.line else ""
    parts = (f"{cause.title} [{cause.code}]".strip(), line, cause.message, cause.next_step)
    return {"output": visible(clipped("\n".join(filter(None, parts)), CASE_CHARACTERS))}


def _details(result: CaseResult, kind: Kind[Any], assignment: Assignment) -> str:
    if result.passed or result.case.hidden:
        return ""
    description = kind.describe(assignment, result)
    faults = [fault for fault in dict.fromkeys(result.faults.values()) if fault not in description]
    return visible(clipped("\n".join([*faults, description]), CASE_CHARACTERS))
