"""What being late costs. The Gradescope autograder uses it too."""

import math
from datetime import datetime, timedelta, tzinfo

from msgspec import Struct

from grader.course.schema import Late
from grader.i18n import _
from grader.intake.times import moments
from grader.model.sums import number

DAY = timedelta(hours=24)


class Lateness(Struct, frozen=True, gc=False):
    days: int = 0
    """Each started day after the due time counts."""
    grace: int = 0
    """Grace days pay for this many of the late days."""
    percent: float = 0
    """The penalty is this percentage of the maximum."""
    too_late: bool = False

    def penalty(self, max_score: float) -> float:
        return round(max_score * self.percent / 100, 2)

    def why(self, due: str) -> str:
        if not self.days:
            return ""
        sentences = [_("The work was due at {due}. Days late: {days}.").format(due=due, days=self.days)]
        if self.grace:
            sentences.append(_("Grace days used: {days}.").format(days=self.grace))
        if self.too_late:
            sentences.append(_("That is too late to count."))
        elif self.percent:
            sentences.append(_("That costs {percent}% of the maximum.").format(percent=number(self.percent)))
        return " ".join(sentences)


def days_late(handed_in: datetime, due: datetime, zone: tzinfo, grace: timedelta = timedelta()) -> int:
    """A day lasts 24 hours, or until the clock shows the due time again if that is later.

    Work within `grace` is on time. For later work, the days still count from the due time.
    """
    if handed_in.timestamp() <= due.timestamp() + grace.total_seconds():
        return 0
    days = math.ceil((handed_in.timestamp() - due.timestamp()) / DAY.total_seconds())
    if days > 1 and handed_in <= max(moments(due.astimezone(zone) + (days - 1) * DAY, zone)):
        return days - 1
    return days


def lateness(days: int, rule: Late, grace_left: int = 0) -> Lateness:
    """Grace days pay for late days, but do not move the last day on which work counts."""
    if rule.days is not None and days > rule.days:
        return Lateness(days, percent=100, too_late=True)
    grace = min(days, grace_left) if rule.percent_per_day else 0
    return Lateness(days, grace, min((days - grace) * rule.percent_per_day, 100))
