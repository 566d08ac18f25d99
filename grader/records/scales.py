"""What each assignment was worth when it was last opened."""

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from grader.assignment.exercise import Exercise
from grader.errors import UsageError
from grader.grading.grade import grade_submission
from grader.i18n import _, localised
from grader.model.sums import Mark
from grader.records import marks, sheets, tables
from grader.records.facts import Scale


def all_scales(db: Connection) -> dict[str, Scale]:
    return {row.assignment: msgspec.json.decode(row.scale, type=Scale) for row in db.execute(select(tables.scales))}


def save(db: Connection, assignment: str, scale: Scale) -> None:
    """Everyone who has a level of a rubric gets its new points."""
    old = all_scales(db).get(assignment) or Scale()
    scale = replace(scale, former=tuple(item for item in (*old.former, *old.by_hand) if not scale.item(item)))

    def followed(mark: Mark) -> Mark:
        levels = scale.levels.get(scale.item(mark.item), {})
        text = _reworded(list(old.levels.get(old.item(mark.item), ())), list(levels)).get(mark.level, mark.level)
        return replace(mark, level=text, points=levels[text]) if text in levels else mark

    if scale.levels != old.levels:
        sheets.restate(db, followed, assignment=assignment)
        for stored in marks.all_marks(db, assignment=assignment):
            if (mark := followed(stored.mark)) != stored.mark:
                marks.follow_level(db, stored, mark)
    db.execute(tables.scales.delete().filter_by(assignment=assignment))
    db.execute(tables.scales.insert(), {"assignment": assignment, "scale": msgspec.json.encode(scale)})


def scale_of(exercise: Exercise, *, require_sandbox: bool = False) -> Scale:
    """Grades the reference, to learn what the assignment is worth.

    That also shows a broken assignment or sandbox once, not once for each student.
    """
    if exercise.recording:
        message = _("{file} is a student copy. Grade with the original assignment and its hidden cases.")
        raise UsageError(message.format(file=exercise.file))
    report = grade_submission(exercise, exercise.answer or exercise.reference, require_sandbox=require_sandbox)
    bonus = sum(criterion.max_score for criterion in report.criteria if criterion.bonus)
    return as_worded(Scale(automatic_max=report.max_score, bonus=bonus), exercise)


def as_worded(scale: Scale, exercise: Exercise) -> Scale:
    """Returns the scale with the assignment's present title and `by_hand`."""
    rubrics = exercise.assignment.rubrics()
    return replace(
        scale,
        title=localised(exercise.assignment.title),
        by_hand={item: rubric.points for item, rubric in rubrics.items()},
        levels={
            item: {" ".join(level.text.split()): level.points for level in rubric.levels}
            for item, rubric in rubrics.items()
            if rubric.levels
        },
    )


def _reworded(old: list[str], new: list[str]) -> dict[str, str]:
    """Returns the new text of each level that only changed its words: none was added, removed or moved."""
    changed = {was: now for was, now in zip(old, new, strict=False) if was != now}
    return changed if len(old) == len(new) and changed.keys().isdisjoint(new) else {}
