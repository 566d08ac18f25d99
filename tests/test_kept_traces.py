"""How much of each run's trace is kept."""

from grader.assignment.exercise import Exercise
from grader.grading.grade import score_submission
from grader.grading.trimming import SHORT_TRACE
from grader.model.project import Submission

ASSIGNMENT = """\
format: 1
title: Down
kind: function
reference: down.py
cases: [{call: down(-1)}, {call: down(400)}, {call: down(-2)}]
"""
REFERENCE = "def down(n):\n    return down(n - 1) if n > 0 else 0\n"
ENDLESS_BELOW_ZERO = b"def down(n):\n    while n < 0:\n        down(0)\n    return down(n - 1) if n else 0\n"


def test_a_run_that_ends_keeps_its_whole_trace_after_one_that_overran(tmp_path):
    (tmp_path / "down.py").write_text(REFERENCE)
    (tmp_path / "down.yaml").write_text(ASSIGNMENT)
    report = score_submission(Exercise(tmp_path / "down.yaml"), Submission("work.py", ENDLESS_BELOW_ZERO))
    kept = [(result.passed, len(result.run.trace), result.run.trace_cut) for result in report.results]
    assert kept == [(False, SHORT_TRACE, True), (True, 2 * 401, False), (False, SHORT_TRACE, True)]
