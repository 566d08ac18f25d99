"""What each assignment was worth when it was last opened."""

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from grader.assignment.exercise import Exercise
from grader.errors import UsageError
from grader.grading.grade import grade_submission
from grader.i18n import _, localised
from grader.model.sums import StaffMark
from grader.records import marks, sheets, tables
from grader.records.facts import MarkScheme, StoredMark


def by_assignment(db: Connection) -> dict[str, MarkScheme]:
    return {
        row.assignment: msgspec.json.decode(row.scale, type=MarkScheme) for row in db.execute(select(tables.scales))
    }


def save(db: Connection, assignment: str, mark_scheme: MarkScheme) -> None:
    """Everyone who has a level of a rubric gets its new points."""
    old = by_assignment(db).get(assignment) or MarkScheme()
    former = tuple(item for item in (*old.former, *old.by_hand) if not mark_scheme.item(item))
    mark_scheme = replace(mark_scheme, former=former, renamed=_renamed(old, mark_scheme))

    def followed(mark: StaffMark) -> StaffMark:
        levels = mark_scheme.levels.get(mark_scheme.item(mark.item), {})
        text = _reworded(list(old.levels.get(old.item(mark.item), ())), list(levels)).get(mark.level, mark.level)
        return replace(mark, level=text, points=levels[text]) if text in levels else mark

    if mark_scheme.levels != old.levels:
        sheets.restate(db, followed, assignment=assignment)
        for stored in marks.all_marks(db, assignment=assignment):
            if (mark := followed(stored.mark)) != stored.mark:
                marks.follow_rubric(db, stored, mark)
    db.execute(tables.scales.delete().filter_by(assignment=assignment))
    db.execute(tables.scales.insert(), {"assignment": assignment, "scale": msgspec.json.encode(mark_scheme)})


def left_behind(db: Connection, assignment: str) -> dict[str, list[StoredMark]]:
    """Returns the students' marks under each item that `by_hand` has no more."""
    former = (by_assignment(db).get(assignment) or MarkScheme()).former
    own = [stored for stored in marks.all_marks(db, assignment=assignment) if not stored.for_group] if former else []
    found = {item: [stored for stored in own if stored.mark.item.casefold() == item.casefold()] for item in former}
    return {item: given for item, given in found.items() if given}


def move_marks(db: Connection, assignment: str, old: str, new: str, *, by: str) -> None:
    """Gives the marks of a former item to one of `by_hand`. Whoever has points for that already keeps those."""
    mark_scheme, given = by_assignment(db)[assignment], left_behind(db, assignment).get(old)
    if not (given and new in mark_scheme.by_hand):
        raise UsageError(_("This item is no longer in the assignment."))
    everyone = (stored.mark for stored in marks.all_marks(db, assignment=assignment))
    marked_again = {mark.target for mark in everyone if mark.points is not None and mark_scheme.item(mark.item) == new}
    for stored in given:
        mark = replace(stored.mark, item=new)
        if mark.target in marked_again:
            mark = replace(mark, points=None, level="")
        elif mark.level in mark_scheme.levels.get(new, ()):
            mark = replace(mark, points=mark_scheme.levels[new][mark.level])
        if mark.points is None and not mark.comment:
            marks.remove(db, stored.id, stored.version, by=by)
        else:
            marks.follow_rubric(db, stored, mark, by)


def mark_scheme_of(exercise: Exercise, *, require_sandbox: bool = False) -> MarkScheme:
    """Grades the reference, to learn what the assignment is worth.

    That also shows a broken assignment or sandbox once, not once for each student.
    """
    if exercise.recording:
        message = _("{file} is a student copy. Grade with the original assignment and its hidden cases.")
        raise UsageError(message.format(file=exercise.file))
    report = grade_submission(exercise, exercise.answer or exercise.reference, require_sandbox=require_sandbox)
    bonus = sum(criterion.max_score for criterion in report.criteria if criterion.bonus)
    return as_worded(MarkScheme(automatic_max=report.max_score, bonus=bonus), exercise)


def as_worded(mark_scheme: MarkScheme, exercise: Exercise) -> MarkScheme:
    """Returns the scale with the assignment's present title and `by_hand`."""
    rubrics = exercise.assignment.rubrics()
    return replace(
        mark_scheme,
        title=localised(exercise.assignment.title),
        by_hand={item: rubric.points for item, rubric in rubrics.items()},
        levels={
            item: {" ".join(level.text.split()): level.points for level in rubric.levels}
            for item, rubric in rubrics.items()
            if rubric.levels
        },
    )


def _renamed(old: MarkScheme, new: MarkScheme) -> dict[str, str]:
    """Pairs the items that went with those that came, in order, and follows earlier renamings."""
    went = [item.casefold() for item in old.by_hand if not new.item(item)]
    pairs = dict(zip(went, [item for item in new.by_hand if not old.item(item)], strict=False))
    earlier = {was: pairs.get(now.casefold(), now) for was, now in old.renamed.items() if not new.item(was)}
    return earlier | pairs


def _reworded(old: list[str], new: list[str]) -> dict[str, str]:
    """Returns the new text of each level that only changed its words: none was added, removed or moved."""
    changed = {was: now for was, now in zip(old, new, strict=False) if was != now}
    return changed if len(old) == len(new) and changed.keys().isdisjoint(new) else {}
