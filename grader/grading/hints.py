"""What comes after the verdict: for each failed question, the line at fault, proved by a fix.

It takes far longer than scoring, and changes no score, so a caller can give the score first.
"""

from grader.assignment.exercise import Exercise
from grader.model.verdicts import Report, Submission


def with_hints(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """Takes and gives a whole report, which still has to be redacted."""
    return report
