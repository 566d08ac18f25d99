"""Where one student stands in one assignment. It is worked out from the facts each time, and never stored."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.course.assessment import (
    NO_VERDICT,
    TOO_LATE,
    UNKNOWN_TIME,
    VOID,
    AssessedAttempt,
    StudentRules,
    assess,
    awaited_attempt,
    kept_attempt,
)
from grader.course.flags import about_attempts, about_marks, about_rivals, about_tampering, still_to_do
from grader.course.marks import groups_of, kept_marks, misfits, once_each, shared_marks
from grader.intake.times import shown
from grader.model.sums import StaffMark, Sum, scaled
from grader.records.facts import StoredAttempt, StoredMark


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
    def to_do(self) -> str:
        return "" if self.rules.excused else still_to_do(self.sum)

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
        return max(limit - sum(assessed.attempt.uses_an_attempt for assessed in self.attempts), 0)

    @property
    def displayed(self) -> AssessedAttempt | None:
        """Returns the attempt whose feedback stands for the assignment: the one that counts, or else the newest."""
        return self.counted or _displayed(self.candidates)


def standing(
    rules: StudentRules, attempts: Sequence[StoredAttempt], marks: Sequence[StoredMark], now: datetime
) -> Standing:
    """Works out a student's standing. `marks` are the student's own, and those for everyone with some cause or fix."""
    assessed = assess(rules, attempts)
    counted = kept_attempt(rules, [candidate for candidate in assessed if not candidate.excluded])
    not_void = [candidate for candidate in assessed if candidate.excluded != VOID]
    only_too_late = bool(not_void) and all(candidate.excluded == TOO_LATE for candidate in not_void)
    newest = max((candidate.attempt.id for candidate in not_void), default=0)
    absent = rules.homework.is_plain or rules.is_past_due(now)
    cause = ""
    if not counted and not_void:
        cause = not_void[-1].attempt.cause
    elif not counted and absent:
        cause = "no-submission"
    astray = [] if rules.public_only else _for_other_work(marks, assessed, counted)
    total = _sum(rules, _displayed(not_void) if only_too_late else counted, marks, astray, newest, cause)
    candidates = not_void[not_void.index(counted) :] if counted and rules.homework.entry.keep == "last" else not_void
    awaited = awaited_attempt(rules, candidates, counted) if total.override is None else None
    if rules.excused:
        status = "excused"
    elif total.override is not None:
        status = "overridden"
    elif counted:
        status = "unfinished" if total.unfinished or awaited else "graded"
    elif any(candidate.excluded in (NO_VERDICT, UNKNOWN_TIME) for candidate in not_void):
        status = "unfinished"
    elif not_void:
        status = TOO_LATE
    else:
        status = "missing" if rules.is_past_due(now) else "open"
    flags = [] if rules.excused else about_marks(total, marks, astray, newest) + misfits(total.marks, rules.mark_scheme)
    if not (rules.excused or rules.homework.is_plain or total.override is not None):
        flags += about_attempts(candidates) + about_rivals(rules, counted, not_void)
    flags += about_tampering(counted, not_void, total.override is not None)
    note = " ".join(stored.mark.comment for stored in marks if stored.out_of)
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
    preferred = [assessed for assessed in attempts if assessed.verdict] or attempts
    return preferred[-1] if preferred else None


def _for_other_work(
    marks: Sequence[StoredMark], attempts: list[AssessedAttempt], counted: AssessedAttempt | None
) -> list[StoredMark]:
    """The marks that were given for other work than that which counts.

    An extension, a regrade or a cancelled attempt can make other work count, though none came in.
    """
    if not (counted and marks):
        return []
    others = {name for other in attempts for name in (other.attempt.work, other.attempt.submission)}
    others -= {counted.attempt.work, counted.attempt.submission}
    return [stored for stored in marks if stored.work in others and not (stored.out_of or stored.for_group)]


def _sum(
    rules: StudentRules,
    counted: AssessedAttempt | None,
    marks: Sequence[StoredMark],
    astray: list[StoredMark],
    newest: int,
    cause: str,
) -> Sum:
    """Adds up the final score. `astray` are the marks for another attempt. `cause` says why no attempt counts."""
    verdict = counted.verdict if counted else None
    latest = counted.attempt.id if counted else newest  # an attempt that does not count outdates no comment
    own = [_as_read(one, one.predates(latest) or one in astray) for one in marks if not (one.out_of or one.for_group)]
    for_groups = [stored.mark for stored in marks if stored.for_group]
    shared = shared_marks(groups_of(verdict, cause), for_groups) if for_groups else []
    if verdict and verdict.findings:
        shared += kept_marks(marks, shared, latest, public_only=rules.public_only)
    total = Sum(
        automatic=verdict.score if verdict else None,
        automatic_max=verdict.max_score if verdict else rules.mark_scheme.automatic_max,
        bonus=verdict.bonus if verdict else 0,
        by_hand=rules.mark_scheme.by_hand,
        marks=(*once_each(own, rules.mark_scheme), *shared),
        public_only=rules.public_only,
        awaits_groups=bool(verdict and verdict.hints_due and any(mark.points for mark in for_groups)),
    )
    if counted and counted.lateness and counted.lateness.days:
        why = counted.lateness.why(shown(rules.due, rules.zone))
        total = replace(total, penalty=counted.lateness.penalty(total.max_score), why_late=why)
    for stored in marks:
        # A final score would give the hidden cases away. It keeps its share of a maximum that has changed.
        if stored.out_of and not rules.public_only:
            total = replace(total, override=scaled(stored.mark.points or 0, stored.out_of, total.max_score))
    return total


def _as_read(stored: StoredMark, stale: bool) -> StaffMark:
    """The mark as a student reads it: the text of its level starts its comment."""
    mark = stored.mark
    return replace(mark, stale=stale, comment="\n".join(filter(None, (mark.level, mark.comment))))
