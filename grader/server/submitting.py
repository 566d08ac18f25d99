"""Takes a student's work, to check it or to hand it in. The pages and the API both use this."""

from datetime import datetime

from flask import abort, g
from werkzeug.exceptions import Conflict

from grader.course.standing import Standing
from grader.course.term import STUDENT_VIEW
from grader.i18n import _
from grader.intake import times
from grader.model.project import Submission
from grader.records import attempts, feedback
from grader.records.fingerprint import digest
from grader.records.workers.work import Order, Wish
from grader.server.access import visitor
from grader.server.assignments import ServedAssignment
from grader.server.checks import Check
from grader.server.queue import queue
from grader.server.results import own_transcript
from grader.server.site import site


class Unconfirmed(Conflict):
    """The work is later than the student was told, so they are asked first."""

    def __init__(self, warning: str, days: int) -> None:
        super().__init__(warning)
        self.days = days


def late_warning(standing: Standing, now: datetime) -> str:
    rules = standing.rules
    lateness = rules.lateness_at(now)
    warning = lateness.why(times.shown(rules.due, rules.zone))
    if warning and standing.counted and rules.homework.entry.keep == "last" and not lateness.too_late:
        warning += " " + _("It replaces your earlier attempt, even if its score is lower.")
    return warning


def hand_in(
    served: ServedAssignment, submission: Submission, wish: Wish, *, key: str, days_accepted: int | None
) -> int:
    """Returns the attempt's id once it is committed. Its time is when the request arrived."""
    if visitor().id == STUDENT_VIEW:
        abort(403, _("In Student View you can check work, but not hand it in."))
    now, standing = g.arrived, own_transcript().standings[served.id]
    lateness, limit = standing.rules.lateness_at(now), standing.rules.homework.entry.attempts
    # With the work in the key, a form that is sent again with another file is another attempt.
    key, student = digest((key, submission)), visitor().id
    with site().store.writing() as db:
        try:
            attempt = attempts.hand_in(
                db, student, served.id, submission, key=key, limit=limit, time=now, team=standing.rules.team.members
            )
        except attempts.NoAttemptsLeft as error:
            abort(403, str(error))
        if not feedback.wish_of(db, attempt.id):  # a repeated request gets its receipt, however late it is by now
            if lateness.too_late:
                abort(403, late_warning(standing, now) + " " + _("Ask your instructor for an extension."))
            if days_accepted is not None and lateness.days > days_accepted:
                raise Unconfirmed(late_warning(standing, now), lateness.days)
            feedback.ask(db, attempt.id, wish)
    queue().wake()
    return attempt.id


def start_check(served: ServedAssignment, submission: Submission, wish: Wish, question: str = "") -> Check:
    check = Check(visitor().id, served.id, Order(submission, wish=wish, check=True, question=question))
    queue().checks.add(check)
    queue().wake()
    return check
