"""What the staff should look at in a student's attempts and marks."""

from collections.abc import Callable, Iterable, Sequence

from grader.course.assessment import EXCLUSIONS, NO_VERDICT, AssessedAttempt, StudentRules
from grader.course.teams import Team
from grader.i18n import _
from grader.model.sums import Sum, number
from grader.records.facts import MarkScheme, StoredAttempt, StoredMark


def still_to_do(total: Sum) -> str:
    """Says which marks the score awaits. That is routine, so it is no flag."""
    if total.unfinished and total.unmarked:
        message = _("The automatic score is {score}. Still to mark: {items}.")
        return message.format(score=number(total.automatic), items=", ".join(total.unmarked))
    return _("The score awaits the marks for causes and fixes, which come with the hints.") if total.unfinished else ""


def about_marks(total: Sum, marks: Sequence[StoredMark], astray: list[StoredMark], newest: int) -> list[str]:
    """Flags about a student's marks. `astray` are the marks for another attempt than the one that counts."""
    flags = []
    stale = [stored for stored in marks if stored.predates(newest)]
    if any(stored.out_of for stored in stale):
        flags.append(_("New work came in after the override, which still sets the score. Check it."))
    if items := ", ".join(dict.fromkeys(stored.mark.item or "-" for stored in stale if not stored.out_of)):
        flags.append(_("New work came in after these marks: {items}. Check them.").format(items=items))
    if items := ", ".join(dict.fromkeys(stored.mark.item or "-" for stored in astray if stored not in stale)):
        flags.append(_("These marks are for an attempt that does not count: {items}. Check them.").format(items=items))
    for stored in marks:
        if stored.out_of and stored.out_of != total.max_score:
            message = _("The override was {score} out of {out_of}, and is scaled to the new maximum.")
            flags.append(message.format(score=number(stored.mark.points), out_of=number(stored.out_of)))
    if bonus := sum(
        max(own.mark.points or 0, 0) for own in marks if not (own.mark.item or own.out_of or own.for_group)
    ):
        message = _("{points} points have no item, so they are a bonus. Give them an item.")
        flags.append(message.format(points=number(bonus)))
    if any(mark.points for mark in total.marks) and (total.override is not None or total.automatic is None):
        flags.append(_("The marks add no points, since they need an automatic score and no override."))
    elif total.earned > total.ceiling:
        flags.append(_("The sum, {sum}, is cut to the maximum.").format(sum=number(total.earned)))
    return flags


def about_rivals(rules: StudentRules, counted: AssessedAttempt | None, attempts: list[AssessedAttempt]) -> list[str]:
    """Flags different work from teammates in a download with no times, where nothing says which came last."""
    if not counted or counted.time or counted.attempt.upload or rules.homework.entry.keep == "best":
        return []
    kept = counted.attempt
    others = (other.attempt for other in attempts if other.attempt.download == kept.download and not other.excluded)
    rivals = [f"#{other.id}" for other in others if other.student != kept.student]
    message = _("Teammates handed in different work with no time. Attempt #{id} counts, not {others}. Check it.")
    return [message.format(id=kept.id, others=", ".join(rivals))] if rivals else []


def about_attempts(candidates: list[AssessedAttempt]) -> list[str]:
    flags = []
    for assessed in candidates:
        attempt, excluded = assessed.attempt, assessed.excluded
        if excluded:
            why = attempt.reason if excluded == NO_VERDICT and attempt.reason else _(EXCLUSIONS[excluded])
            flags.append(_("Attempt #{id} does not count.").format(id=attempt.id) + f" {why}")
        elif attempt.outdated:
            flags.append(
                _("Outdated: attempt #{id} still has its score from before the regrade.").format(id=attempt.id)
            )
    return flags


def about_tampering(counted: AssessedAttempt | None, attempts: list[AssessedAttempt], overridden: bool) -> list[str]:
    flags = []
    flagged = {one.attempt.id: one.verdict.flag for one in attempts if one.verdict}
    counted_flag = flagged.pop(counted.attempt.id, "") if counted else ""
    if not overridden and counted_flag == "tampering":
        flags.append(_("The work tampers with the grader, so it scores 0. Read it, then set an override."))
    if tampering := [f"#{attempt}" for attempt, flag in flagged.items() if flag == "tampering"]:
        flags.append(_("Other attempts tamper with the grader: {ids}. Read them.").format(ids=", ".join(tampering)))
    return flags


def about_teammates(
    mark_scheme: MarkScheme, own: Sequence[StoredMark], theirs: Iterable[Sequence[StoredMark]]
) -> list[str]:
    """Names neither a teammate nor their points, which an assistant of another section may not see."""

    def points(marks: Sequence[StoredMark]) -> dict[str, float]:
        sums: dict[str, float] = {}
        for mark in (stored.mark for stored in marks):
            if mark.points is not None and (item := mark_scheme.item(mark.item)):
                sums[item] = round(sums.get(item, 0) + mark.points, 2)
        return sums

    others = list(map(points, theirs))
    items = [item for item, value in points(own).items() if any(other.get(item, value) != value for other in others)]
    message = _("A teammate has other points for: {items}. Check that this is meant.")
    return [message.format(items=", ".join(items))] if items else []


def about_moves(
    student: str,
    team: Team,
    counted: StoredAttempt | None,
    made_with: Iterable[StoredAttempt],
    name_of: Callable[[str], str],
) -> list[str]:
    """Says where an edit of the table has changed whose work counts. It may be a correction, or meant for later work.

    `made_with` are the attempts that were filed while the student was in their team.
    """
    flags = []
    own = counted.id if counted and student in (counted.student, *counted.team.splitlines()) else 0
    newer = (attempt for attempt in made_with if attempt.id > own)
    if lost := [attempt for attempt in newer if attempt.student not in team.members and not attempt.void]:
        message = _("The teams changed, so attempt #{id} of {who} no longer counts for this student. Check the table.")
        flags.append(message.format(id=lost[-1].id, who=name_of(lost[-1].student)))
    if counted and counted.team and student not in counted.team.splitlines():
        message = _("The teams changed: attempt #{id} was handed in without this student. Check the table.")
        flags.append(message.format(id=counted.id))
    return flags
