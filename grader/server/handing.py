"""Checking and handing in, and what a student may see of the results. The pages and the terminal share all of it."""

import zlib
from datetime import datetime

from flask import abort, g
from msgspec import Struct
from werkzeug.exceptions import Conflict, NotFound

from grader.classroom.fingerprint import digest
from grader.classroom.outputs.pages import page_with_sum
from grader.classroom.records import Graded
from grader.classroom.workers.work import Order, Wish, unpacked
from grader.course import times
from grader.course.records import UNUSABLE, WAITING
from grader.course.rows import student_row
from grader.course.standing import Judged, Standing
from grader.course.store import attempts, feedback
from grader.course.term import Transcript
from grader.i18n import N_, _
from grader.model.verdicts import Submission
from grader.server.access import visitor
from grader.server.checks import Check
from grader.server.offers import Offer
from grader.server.queue import queue
from grader.server.site import site

PENDING, SCORED, DONE, FAILED = "waiting", "scored", "done", "failed"
"""How far grading has come. `scored` means that hints are still to come."""

BROKE = N_("The grader had an error. Your work did not cause this. Try again, or tell your instructor.")
NO_PUBLIC_CASES = N_("This assignment has no public cases, so there is no result to show yet.")
"""Shown in place of a pass with 0 out of 0."""


class Unconfirmed(Conflict):
    """The work is later than the student was told, so they are asked first."""

    def __init__(self, warning: str, days: int) -> None:
        super().__init__(warning)
        self.days = days


class Result(Struct, frozen=True):
    state: str
    problem: str = ""
    fault: bool = False
    """The problem is the grader's own."""

    @property
    def ready(self) -> bool:
        return self.state in (SCORED, DONE)


class Own(Struct, frozen=True):
    """One of the visitor's attempts, as a student may see it."""

    transcript: Transcript
    standing: Standing
    judged: Judged


def offer_of(assignment: str) -> Offer:
    if assignment not in site().term.course.assignments:
        abort(404)
    return site().offers[assignment]


def own_transcript() -> Transcript:
    return site().term.transcript(visitor().id, as_student=True)


def late_warning(standing: Standing, now: datetime) -> str:
    terms = standing.terms
    lateness = terms.lateness_at(now)
    warning = lateness.why(times.shown(terms.due, terms.zone))
    if warning and standing.counted and terms.homework.entry.keep == "last" and not lateness.too_late:
        warning += " " + _("It replaces your earlier attempt, even if its score is lower.")
    return warning


def hand_in(offer: Offer, submission: Submission, wish: Wish, *, key: str, days_accepted: int | None) -> int:
    """Returns the attempt's id once it is committed. Its time is when the request arrived."""
    now, standing = g.arrived, own_transcript().standings[offer.id]
    lateness, limit = standing.terms.lateness_at(now), standing.terms.homework.entry.attempts
    # With the work in the key, a form that is sent again with another file is another attempt.
    key, student = digest((key, submission)), visitor().id
    with site().store.writing() as db:
        try:
            attempt = attempts.hand_in(db, student, offer.id, submission, key=key, limit=limit, time=now)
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


def start_check(offer: Offer, submission: Submission, wish: Wish, question: str = "") -> Check:
    check = Check(visitor().id, offer.id, Order(submission, wish=wish, check=True, question=question))
    queue().checks.add(check)
    queue().wake()
    return check


def own_check(id_: str) -> Check:
    check = queue().checks.get(id_, visitor().id)
    if not check:
        abort(404, _("This check is no longer kept. Check your work again."))
    return check


def check_result(check: Check) -> Result:
    if not check.outcome:
        return Result(PENDING)
    if isinstance(check.outcome, Graded) and not check.outcome.verdict.max_score:
        return Result(FAILED, _(NO_PUBLIC_CASES))
    if isinstance(check.outcome, Graded):
        return Result(SCORED if check.hints_due else DONE)
    return Result(FAILED, _(BROKE), fault=True)


def check_exports(check: Check) -> dict[str, bytes]:
    outcome = check.outcome
    return {"html": zlib.decompress(outcome.page)} | unpacked(outcome.exports) if isinstance(outcome, Graded) else {}


def own_attempt(id_: int) -> Own:
    """Another student's attempt is answered like one that does not exist."""
    transcript = own_transcript()
    for standing in transcript.standings.values():
        for judged in standing.attempts:
            if judged.attempt.id == id_:
                return Own(transcript, standing, judged)
    raise NotFound


def attempt_result(own: Own) -> Result:
    attempt = own.judged.attempt
    if attempt.verdict and not attempt.verdict.max_score:
        return Result(FAILED, _(NO_PUBLIC_CASES))
    if attempt.verdict:
        with site().store.reading() as db:
            # Hints that are due for hidden cases alone must not show that one failed.
            return Result(SCORED if attempt.verdict.failed and feedback.hints_due(db, attempt.id) else DONE)
    if attempt.state == WAITING:
        return Result(PENDING)
    if attempt.state == UNUSABLE:
        return Result(FAILED, attempt.reason + " " + _("It uses no attempt."))
    return Result(FAILED, _(BROKE) + " " + _("It uses no attempt."), fault=True)


def attempt_exports(own: Own) -> dict[str, bytes]:
    """The page of the attempt that stands for the assignment has the sum and the staff's comments."""
    attempt = own.judged.attempt
    with site().store.reading() as db:
        exports = feedback.exports(db, attempt.id, public_only=own.standing.terms.public_only)
    if exports["html"] and own.judged is own.standing.displayed:
        exports["html"] = page_with_sum(exports["html"], student_row(own.transcript, attempt.assignment))
    return exports
