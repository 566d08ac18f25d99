"""Takes a student's work, to check it or to hand it in. The pages and the API both use this."""

from flask import abort, g
from werkzeug.exceptions import Conflict

from grader.course.term import STUDENT_VIEW
from grader.i18n import _
from grader.records import attempts, feedback, originals
from grader.records.fingerprint import digest
from grader.records.workers.protocol import FeedbackOptions, GradingRequest
from grader.server.access import visitor
from grader.server.assignments import ServedAssignment
from grader.server.cautions import days_late, doubts, late_cost
from grader.server.checks import PublicCheck
from grader.server.queue import queue
from grader.server.results import own_transcript
from grader.server.site import site
from grader.server.uploads import UploadedWork

CHECK_SECONDS = 10
"""A hand-in waits this long for the check on which its cautions rest. Its time is still that of its arrival."""


class Unconfirmed(Conflict):
    """The work is later than the student was told, or may waste an attempt, so they are asked first."""

    def __init__(self, cautions: list[str], days: int) -> None:
        super().__init__("\n".join(cautions))
        self.days = days


def hand_in(
    served: ServedAssignment,
    work: UploadedWork,
    options: FeedbackOptions,
    *,
    key: str,
    days_accepted: int | None,
    sure: bool,
    doubt: str = "",
) -> int:
    """Returns the attempt's id once it is committed. Its time is when the request arrived.

    Unless the student is `sure`, they are asked about the caller's `doubt`, and before work that looks mistaken
    uses up a limited attempt.
    """
    if visitor().id == STUDENT_VIEW:
        abort(403, _("In Student View you can check work, but not hand it in."))
    now, transcript, submission = g.arrived, own_transcript(), work.submission
    standing = transcript.standings[served.id]
    lateness, limit = standing.rules.lateness_at(now), standing.rules.homework.entry.attempts
    days, cautions = days_late(now, transcript, served.id), [doubt] if doubt and not sure else []
    is_later = days_accepted is not None and days > days_accepted
    if (is_later or (limit and not sure)) and not lateness.too_late and standing.attempts_left != 0:
        check = check_of(served, work, options)
        queue().checks.wait_for(check, CHECK_SECONDS)
        cautions += doubts(served, standing, work, check.verdict)
        if is_later or cautions:
            cautions += late_cost(now, transcript, served.id, check.verdict)
    # With the work in the key, a form that is sent again with another file is another attempt.
    key, student = digest((key, submission)), visitor().id
    with site().store.writing() as db:
        try:
            attempt = attempts.hand_in(
                db, student, served.id, submission, key=key, limit=limit, time=now, team=standing.rules.team.members
            )
        except attempts.NoAttemptsLeft as error:
            abort(403, str(error))
        if not feedback.options_of(db, attempt.id):  # a repeated request gets its receipt, however late it is by now
            if lateness.too_late:
                abort(
                    403, " ".join([*late_cost(now, transcript, served.id), _("Ask your instructor for an extension.")])
                )
            if cautions:
                raise Unconfirmed(cautions, days)
            feedback.ask(db, attempt.id, options)
            if work.original:
                originals.save(db, attempt.id, work.original)
    queue().wake()
    return attempt.id


def check_of(served: ServedAssignment, work: UploadedWork, options: FeedbackOptions) -> PublicCheck:
    """Returns the student's newest check if it is of this work, and otherwise starts one."""
    request = GradingRequest(work.submission, options=options, check=True)
    own = [check for check in queue().checks.all() if (check.student, check.assignment) == (visitor().id, served.id)]
    if own and (own[-1].request, own[-1].original) == (request, work.original):
        return own[-1]
    return start_check(served, work, options)


def start_check(
    served: ServedAssignment,
    work: UploadedWork,
    options: FeedbackOptions,
    question: str = "",
    own_input: str | None = None,
) -> PublicCheck:
    request = GradingRequest(work.submission, options=options, check=True, question=question, own_input=own_input)
    check = PublicCheck(visitor().id, served.id, request, work.original)
    queue().checks.add(check)
    queue().wake()
    return check
