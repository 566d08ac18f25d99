"""What each assignment was worth when it was last opened."""

import msgspec
from sqlalchemy import Connection, select

from grader.assignment.exercise import Exercise
from grader.errors import UsageError
from grader.grading.grade import grade_submission
from grader.i18n import _, localised
from grader.records import tables
from grader.records.facts import Scale


def all_scales(db: Connection) -> dict[str, Scale]:
    return {row.assignment: msgspec.json.decode(row.scale, type=Scale) for row in db.execute(select(tables.scales))}


def save(db: Connection, assignment: str, scale: Scale) -> None:
    db.execute(tables.scales.delete().filter_by(assignment=assignment))
    db.execute(tables.scales.insert(), {"assignment": assignment, "scale": msgspec.json.encode(scale)})


def scale_of(exercise: Exercise, *, require_sandbox: bool = False) -> Scale:
    """Grades the reference, to learn what the assignment is worth.

    That also shows a broken assignment or sandbox once, not once for each student.
    """
    if exercise.recording:
        message = _("{file} is a student copy. Grade with the original assignment and its hidden cases.")
        raise UsageError(message.format(file=exercise.file))
    report = grade_submission(exercise, exercise.reference, require_sandbox=require_sandbox)
    bonus = sum(criterion.max_score for criterion in report.criteria if criterion.bonus)
    return Scale(localised(exercise.assignment.title), report.max_score, exercise.assignment.by_hand, bonus)
