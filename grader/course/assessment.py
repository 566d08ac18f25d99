"""Which of a student's attempts can count under the rules that hold for them, and which one does."""

from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo

from msgspec import Struct
from msgspec.structs import replace

from grader.course.course import CourseAssignment
from grader.course.lateness import Lateness, days_late, lateness
from grader.course.teams import Team
from grader.i18n import N_
from grader.intake.times import moments
from grader.model.results import Verdict
from grader.records.facts import FAULTY, WAITING, MarkScheme, StoredAttempt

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
    mark_scheme: MarkScheme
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
    attempt: StoredAttempt
    """Under `public_only`, the attempt's verdict is the public one."""
    time: datetime | None
    lateness: Lateness | None
    """This is None if it is not known how late the attempt was."""
    excluded: str
    """A key of EXCLUSIONS says why the attempt cannot count. It is empty if the attempt can count."""

    @property
    def verdict(self) -> Verdict | None:
        return self.attempt.verdict


def assess(rules: StudentRules, attempts: Sequence[StoredAttempt]) -> list[AssessedAttempt]:
    def order(attempt: StoredAttempt) -> tuple[datetime, int, int]:
        """Work with no time came just after the deadline if it is marked late, and else before it was filed."""
        assumed = rules.due + timedelta(seconds=1) if attempt.late else min(rules.due, attempt.filed or rules.due)
        return moments(attempt.time, rules.zone)[0] if attempt.time else assumed, attempt.upload, attempt.id

    assessed, used, limit = [], 0, rules.homework.entry.attempts
    # Canvas's numbers give the true order, wherever the deadline moves.
    numbered = all(attempt.upload for attempt in attempts)
    for attempt in sorted(attempts, key=lambda attempt: (attempt.upload if numbered else 0, order(attempt))):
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


def _lateness(rules: StudentRules, attempt: StoredAttempt) -> Lateness | None:
    if attempt.time:
        first, second = map(rules.lateness_at, moments(attempt.time, rules.zone))
        return first if first == second else None
    rule = rules.homework.late
    costs_nothing = not rule.percent_per_day and rule.days is None
    return None if attempt.late and not costs_nothing else Lateness()


def kept_attempt(rules: StudentRules, eligible: list[AssessedAttempt]) -> AssessedAttempt | None:
    def rank(candidate: AssessedAttempt) -> tuple[float, int]:
        assert candidate.verdict and candidate.lateness
        maximum = candidate.verdict.max_score + sum(rules.mark_scheme.by_hand.values())
        points = candidate.verdict.score - (candidate.verdict.bonus if candidate.lateness.percent == 100 else 0)
        return round(points - candidate.lateness.penalty(maximum), 2), -candidate.lateness.grace

    if rules.homework.entry.keep == "best":
        return max(eligible, key=rank, default=None)
    return eligible[-1] if eligible else None


def awaited_attempt(
    rules: StudentRules, candidates: list[AssessedAttempt], counted: AssessedAttempt | None
) -> AssessedAttempt | None:
    """The attempt with no verdict that may yet change the grade.

    A hand-in on the site is not awaited: it is graded in a moment, or else the student is told to try again.
    """
    if counted and counted.verdict and rules.homework.entry.keep == "best":
        on_time = not (counted.lateness and counted.lateness.days)
        if on_time and counted.verdict.score >= counted.verdict.max_score + rules.mark_scheme.bonus:
            return None
    for assessed in candidates:
        attempt = assessed.attempt
        ungraded = attempt.download and attempt.state in (WAITING, FAULTY)
        misread = attempt.cause == "encoding" and assessed is candidates[-1]
        if assessed.excluded == NO_VERDICT and (ungraded or misread):
            return assessed
    return None
