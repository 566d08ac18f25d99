"""Where one student stands in one assignment. It is worked out from the facts each time, and never stored."""

from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo

from msgspec import Struct
from msgspec.structs import replace

from grader.course.course import CourseAssignment
from grader.course.lateness import Lateness, days_late, lateness
from grader.course.marks import groups_of, misfits, shared_marks
from grader.course.teams import Team
from grader.i18n import N_, _
from grader.intake.times import moments, shown
from grader.model.results import Verdict
from grader.model.sums import Mark, Sum, number, scaled
from grader.records.facts import FAULTY, WAITING, Attempt, Scale, StoredMark

VOID, OVER_LIMIT, TOO_LATE, UNKNOWN_TIME, NO_VERDICT = "void", "over-limit", "too-late", "unknown-time", "no-verdict"
EXCLUSIONS = {
    VOID: N_("The staff cancelled this attempt."),
    OVER_LIMIT: N_("It came after all attempts were used."),
    TOO_LATE: N_("It came too late."),
    UNKNOWN_TIME: N_("It may be late, but the download does not say by how much."),
    NO_VERDICT: N_("It has not been graded."),
}


class StudentRules(Struct, frozen=True, kw_only=True):
    """What holds for this student in this assignment."""

    homework: CourseAssignment
    scale: Scale
    zone: tzinfo
    due: datetime
    """The due time includes any extension."""
    excused: bool
    team: Team
    grace_left: int
    """These grace days are left after the assignments that are due earlier."""
    hidden_shown: bool
    """This tells whether the student may know the results of the hidden cases yet."""
    public_only: bool
    """This is the student's own view, and the results of the hidden cases are still withheld."""

    def is_past_due(self, now: datetime) -> bool:
        return now > self.due + self.homework.grace

    def lateness_at(self, time: datetime) -> Lateness:
        if self.excused:
            return Lateness()
        return lateness(days_late(time, self.due, self.zone, self.homework.grace), self.homework.late, self.grace_left)


class AssessedAttempt(Struct, frozen=True, gc=False):
    attempt: Attempt
    """Under `public_only`, the attempt's verdict is the public one."""
    time: datetime | None
    lateness: Lateness | None
    """This is None if it is not known how late the attempt was."""
    excluded: str
    """A key of EXCLUSIONS says why the attempt cannot count. It is empty if the attempt can count."""

    @property
    def verdict(self) -> Verdict | None:
        return self.attempt.verdict


class Standing(Struct, frozen=True, kw_only=True):
    rules: StudentRules
    attempts: list[AssessedAttempt]
    """The oldest attempt comes first."""
    counted: AssessedAttempt | None
    candidates: list[AssessedAttempt]
    """These are the attempt that counts and those that could take its place."""
    awaited: AssessedAttempt | None
    """It may take the place of the attempt that counts, but has no score yet. So the student has none either."""
    sum: Sum
    status: str
    """`graded` and `overridden` have a score, `missing` and `too-late` score 0, and `unfinished`, `open` and `excused`
    have none.
    """
    flags: list[str]
    """Each flag names something that the staff should look at."""
    override_note: str
    """Only the staff see this note."""

    @property
    def untimed(self) -> bool:
        """Tells whether the score rests on work whose lateness is not known. It is no flag: a whole download has it."""
        if self.rules.homework.is_plain or self.status in ("excused", "overridden") or not self.counted:
            return False
        return not self.counted.time and self.counted.attempt.late is None

    @property
    def score(self) -> float | None:
        if self.status in ("missing", TOO_LATE):
            return 0
        return None if self.status in ("excused", "unfinished") else self.sum.score

    @property
    def share(self) -> float | None:
        """Returns the score as a fraction of the maximum."""
        score = self.score
        return score / self.sum.max_score if score else score

    @property
    def grace_used(self) -> int:
        if self.status in ("overridden", "excused") or not (self.counted and self.counted.lateness):
            return 0
        return self.counted.lateness.grace

    @property
    def outdated(self) -> bool:
        """Tells whether the score rests on a result that waits to be graded again."""
        if self.status in ("overridden", "excused"):
            return False
        return any(assessed.attempt.outdated and not assessed.excluded for assessed in self.candidates)

    @property
    def attempts_left(self) -> int | None:
        limit = self.rules.homework.entry.attempts
        if limit is None:
            return None
        return max(limit - sum(each.attempt.uses_an_attempt for each in self.attempts), 0)

    @property
    def displayed(self) -> AssessedAttempt | None:
        """Returns the attempt whose feedback stands for the assignment: the one that counts, or else the newest."""
        return self.counted or _displayed(self.candidates)


def standing(rules: StudentRules, attempts: Sequence[Attempt], marks: Sequence[StoredMark], now: datetime) -> Standing:
    """`marks` are the student's own, and those for everyone with some cause or fix."""
    assessed = _assess(rules, attempts)
    counted = _kept(rules, [each for each in assessed if not each.excluded])
    not_void = [each for each in assessed if each.excluded != VOID]
    only_too_late = bool(not_void) and all(each.excluded == TOO_LATE for each in not_void)
    newest = max((each.attempt.id for each in not_void), default=0)
    absent = rules.homework.is_plain or rules.is_past_due(now)
    cause = "" if counted else not_void[-1].attempt.cause if not_void else "no-submission" if absent else ""
    total = _sum(rules, _displayed(not_void) if only_too_late else counted, marks, newest, cause)
    candidates = not_void[not_void.index(counted) :] if counted and rules.homework.entry.keep == "last" else not_void
    awaited = _awaited(rules, candidates, counted) if total.override is None else None
    if rules.excused:
        status = "excused"
    elif total.override is not None:
        status = "overridden"
    elif counted:
        status = "unfinished" if total.unfinished or awaited else "graded"
    elif any(each.excluded in (NO_VERDICT, UNKNOWN_TIME) for each in not_void):
        status = "unfinished"
    elif not_void:
        status = TOO_LATE
    else:
        status = "missing" if rules.is_past_due(now) else "open"
    flags = [] if rules.excused else _about_marks(total, marks, newest) + misfits(total.marks, rules.scale)
    if not (rules.excused or rules.homework.is_plain or total.override is not None):
        flags += _about_attempts(candidates) + _about_rivals(rules, counted, not_void)
    flagged = {one.attempt.id: one.verdict.flag for one in not_void if one.verdict}
    counted_flag = flagged.pop(counted.attempt.id, "") if counted else ""
    if total.override is None and counted_flag == "tampering":
        flags.append(_("The work tampers with the grader, so it scores 0. Read it, then set an override."))
    if tampering := [f"#{attempt}" for attempt, flag in flagged.items() if flag == "tampering"]:
        flags.append(_("Other attempts tamper with the grader: {ids}. Read them.").format(ids=", ".join(tampering)))
    note = " ".join(each.mark.comment for each in marks if each.out_of)
    return Standing(
        rules=rules,
        attempts=assessed,
        counted=counted,
        candidates=candidates,
        awaited=awaited,
        sum=total,
        status=status,
        flags=flags,
        override_note=note,
    )


def _displayed(attempts: list[AssessedAttempt]) -> AssessedAttempt | None:
    """Returns the newest attempt that has a verdict, or else the newest."""
    preferred = [each for each in attempts if each.verdict] or attempts
    return preferred[-1] if preferred else None


def _awaited(
    rules: StudentRules, candidates: list[AssessedAttempt], counted: AssessedAttempt | None
) -> AssessedAttempt | None:
    """A hand-in on the site is not awaited: it is graded in a moment, or else the student is told to try again."""
    if counted and counted.verdict and rules.homework.entry.keep == "best":
        on_time = not (counted.lateness and counted.lateness.days)
        if on_time and counted.verdict.score >= counted.verdict.max_score + rules.scale.bonus:
            return None
    for assessed in candidates:
        attempt = assessed.attempt
        ungraded = attempt.download and attempt.state in (WAITING, FAULTY)
        misread = attempt.cause == "encoding" and assessed is candidates[-1]
        if assessed.excluded == NO_VERDICT and (ungraded or misread):
            return assessed
    return None


def _assess(rules: StudentRules, attempts: Sequence[Attempt]) -> list[AssessedAttempt]:
    def order(attempt: Attempt) -> tuple[datetime, int, int]:
        """Work with no time came just after the deadline if it is marked late, and else before it was filed."""
        assumed = rules.due + timedelta(seconds=1) if attempt.late else min(rules.due, attempt.filed or rules.due)
        return moments(attempt.time, rules.zone)[0] if attempt.time else assumed, attempt.upload, attempt.id

    assessed, used, limit = [], 0, rules.homework.entry.attempts
    # Canvas's numbers give the true order, wherever the deadline moves.
    numbered = all(attempt.upload for attempt in attempts)
    for attempt in sorted(attempts, key=lambda each: (each.upload if numbered else 0, order(each))):
        used += attempt.uses_an_attempt
        late = _lateness(rules, attempt)
        if attempt.void:
            excluded = VOID
        elif late and late.too_late:
            excluded = TOO_LATE
        elif limit and used > limit and attempt.uses_an_attempt:
            excluded = OVER_LIMIT
        elif not attempt.verdict:
            excluded = NO_VERDICT
        else:
            excluded = "" if late else UNKNOWN_TIME
        visible = replace(attempt, verdict=attempt.public) if rules.public_only else attempt
        assessed.append(AssessedAttempt(visible, order(attempt)[0] if attempt.time else None, late, excluded))
    return assessed


def _lateness(rules: StudentRules, attempt: Attempt) -> Lateness | None:
    if attempt.time:
        first, second = map(rules.lateness_at, moments(attempt.time, rules.zone))
        return first if first == second else None
    rule = rules.homework.late
    costs_nothing = not rule.percent_per_day and rule.days is None
    return None if attempt.late and not costs_nothing else Lateness()


def _kept(rules: StudentRules, eligible: list[AssessedAttempt]) -> AssessedAttempt | None:
    def rank(each: AssessedAttempt) -> tuple[float, int]:
        assert each.verdict and each.lateness
        maximum = each.verdict.max_score + sum(rules.scale.by_hand.values())
        points = each.verdict.score - (each.verdict.bonus if each.lateness.percent == 100 else 0)
        return round(points - each.lateness.penalty(maximum), 2), -each.lateness.grace

    if rules.homework.entry.keep == "best":
        return max(eligible, key=rank, default=None)
    return eligible[-1] if eligible else None


def _sum(
    rules: StudentRules, counted: AssessedAttempt | None, marks: Sequence[StoredMark], newest: int, cause: str
) -> Sum:
    """`cause` says why no attempt counts."""
    verdict = counted.verdict if counted else None
    latest = counted.attempt.id if counted else newest  # an attempt that does not count outdates no comment
    own = [_as_read(each, latest) for each in marks if not (each.out_of or each.for_group)]
    for_groups = [each.mark for each in marks if each.for_group]
    shared = shared_marks(groups_of(verdict, cause), for_groups) if for_groups else []
    total = Sum(
        automatic=verdict.score if verdict else None,
        automatic_max=verdict.max_score if verdict else rules.scale.automatic_max,
        bonus=verdict.bonus if verdict else 0,
        by_hand=rules.scale.by_hand,
        marks=(*own, *shared),
        public_only=rules.public_only,
        awaits_groups=bool(verdict and verdict.hints_due and any(mark.points for mark in for_groups)),
    )
    if counted and counted.lateness and counted.lateness.days:
        why = counted.lateness.why(shown(rules.due, rules.zone))
        total = replace(total, penalty=counted.lateness.penalty(total.max_score), why_late=why)
    for each in marks:
        # A final score would give the hidden cases away. It keeps its share of a maximum that has changed.
        if each.out_of and not rules.public_only:
            total = replace(total, override=scaled(each.mark.points or 0, each.out_of, total.max_score))
    return total


def _as_read(stored: StoredMark, newest: int) -> Mark:
    """The text of a level is the start of its mark's comment."""
    mark = stored.mark
    return replace(mark, stale=stored.predates(newest), comment="\n".join(filter(None, (mark.level, mark.comment))))


def _about_marks(total: Sum, marks: Sequence[StoredMark], newest: int) -> list[str]:
    flags = []
    stale = [stored for stored in marks if stored.predates(newest)]
    if any(stored.out_of for stored in stale):
        flags.append(_("New work came in after the override, which still sets the score. Check it."))
    if items := ", ".join(dict.fromkeys(stored.mark.item or "-" for stored in stale if not stored.out_of)):
        flags.append(_("New work came in after these marks: {items}. Check them.").format(items=items))
    for stored in marks:
        if stored.out_of and stored.out_of != total.max_score:
            message = _("The override was {score} out of {out_of}, and is scaled to the new maximum.")
            flags.append(message.format(score=number(stored.mark.points), out_of=number(stored.out_of)))
    if bonus := sum(
        max(own.mark.points or 0, 0) for own in marks if not (own.mark.item or own.out_of or own.for_group)
    ):
        message = _("{points} points have no item, so they are a bonus. Give them an item.")
        flags.append(message.format(points=number(bonus)))
    if total.unfinished and total.unmarked:
        message = _("The automatic score is {score}. Still to mark: {items}.")
        flags.append(message.format(score=number(total.automatic), items=", ".join(total.unmarked)))
    elif total.unfinished:
        flags.append(_("The score awaits the marks for causes and fixes, which come with the hints."))
    if any(mark.points for mark in total.marks) and (total.override is not None or total.automatic is None):
        flags.append(_("The marks add no points, since they need an automatic score and no override."))
    elif total.earned > total.ceiling:
        flags.append(_("The sum, {sum}, is cut to the maximum.").format(sum=number(total.earned)))
    return flags


def _about_rivals(rules: StudentRules, counted: AssessedAttempt | None, attempts: list[AssessedAttempt]) -> list[str]:
    """Nothing says which came last, if teammates handed in different work and its download has no times."""
    if not counted or counted.time or counted.attempt.upload or rules.homework.entry.keep == "best":
        return []
    kept = counted.attempt
    others = (other.attempt for other in attempts if other.attempt.download == kept.download and not other.excluded)
    rivals = [f"#{other.id}" for other in others if other.student != kept.student]
    message = _("Teammates handed in different work with no time. Attempt #{id} counts, not {others}. Check it.")
    return [message.format(id=kept.id, others=", ".join(rivals))] if rivals else []


def _about_attempts(candidates: list[AssessedAttempt]) -> list[str]:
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
