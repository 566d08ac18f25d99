"""The report as Classroom 50's result.json. Its runner sets the variables that say whose work this is."""

import json
import math
import os
from datetime import datetime, timezone
from typing import Any

from grader import Assignment, Kind, Report, _
from grader.feedback.hosted import feedback

VARIABLES = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
}


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    # Scores must be whole and add up. One entry holds them all, so that only one rounding costs the student.
    most = math.ceil(report.max_score)
    score = max(math.floor(report.score), most if report.score >= report.max_score else 0)
    most = max(most, score)  # Classroom 50 rejects a result whose bonus passes the maximum
    total = {"test-name": report.title or report.assignment, "passed": report.passed, "score": score, "max-score": most}
    cases = [
        {"test-name": _("Case") + f": {result.case.name}", "passed": result.passed, "score": 0, "max-score": 0}
        for result in report.results
    ]
    identity = {key: os.environ.get(name, "") for key, name in VARIABLES.items()}
    result = {
        "schema": "classroom50/result/v1",
        **identity,
        "review": os.environ.get("REVIEW_URL") or identity["commit"],
        "datetime": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),  # the runner puts the commit's here
        "score": score,
        "max-score": most,
        "tests": [total | {"output": feedback(report, kind, assignment)}, *cases],
    }
    return json.dumps(result, indent=2) + "\n"
