"""What a page says about a student besides their stored feedback."""

from grader.assignment.exercise import Exercise
from grader.feedback.making import reworded, ungraded
from grader.feedback.page import StudentBanner
from grader.feedback.record import Feedback
from grader.i18n import _, localised, speaking
from grader.intake.people import FAULT, Student

OURS = (FAULT, "cannot-run", "unmatched")
"""Causes whose reasons name the instructor's files or other students."""


def without_verdict(title: str, student: Student, sources: dict[str, bytes] | None = None) -> Feedback:
    """Says why a student has no automatic score. Staff get the `sources` too, to mark them by hand."""
    assert student.problem
    reason = _("Your work did not cause this.") if student.problem.cause in OURS else student.problem.reason
    return ungraded(title, reason, sources)


def banner_of(student: Student) -> StudentBanner:
    about = [student.name and student.key, student.id, student.submitted, _("late") if student.late else ""]
    return StudentBanner(student.name or student.key, " · ".join(dict.fromkeys(filter(None, about))), student.note)


def as_worded_now(feedback: Feedback, exercise: Exercise) -> Feedback:
    """Returns stored feedback under the assignment's present title and statement, whose edits regrade nothing."""
    with speaking(feedback.language):
        return reworded(feedback, localised(exercise.assignment.title), exercise.task.html())
