"""What a student may see of their own checks and attempts. The pages and the API both use this."""

from flask import abort
from msgspec import Struct
from werkzeug.exceptions import NotFound

from grader.course.assessment import AssessedAttempt
from grader.course.rows import student_row
from grader.course.standing import Standing
from grader.course.term import Transcript
from grader.feedback.page import draw
from grader.feedback.record import Feedback
from grader.feedback.storing import decode
from grader.i18n import N_, _
from grader.model.sums import Sum
from grader.publish.pages import as_worded_now
from grader.records import feedback, results
from grader.records.facts import UNUSABLE, WAITING, Stage
from grader.records.workers.protocol import BAD_INPUT, Graded, unpacked
from grader.server.access import visitor
from grader.server.checks import PublicCheck
from grader.server.queue import queue
from grader.server.site import offered, site

PENDING, SCORED, DONE, FAILED = "waiting", "scored", "done", "failed"
"""These states say how far grading has come. `scored` means that hints are still to come."""

GRADER_ERROR = N_("The grader had an error. Your work did not cause this. Try again, or tell your instructor.")
NO_PUBLIC_CASES = N_("This assignment has no public cases, so there is no result to show yet.")
"""This is shown in place of a pass with 0 out of 0."""


class Result(Struct, frozen=True):
    state: str
    problem: str = ""
    fault: bool = False
    """The problem is the grader's own."""

    @property
    def ready(self) -> bool:
        return self.state in (SCORED, DONE)


class OwnAttempt(Struct, frozen=True):
    """One of the visitor's attempts, as a student may see it."""

    transcript: Transcript
    standing: Standing
    assessed: AssessedAttempt


def own_transcript() -> Transcript:
    return site().term.transcript(visitor().id, as_student=True, of=offered())


def own_check(id_: str) -> PublicCheck:
    check = queue().checks.get(id_, visitor().id)
    if not check or check.assignment not in offered():
        abort(404, _("This check is too old. Check your work again."))
    return check


def check_result(check: PublicCheck) -> Result:
    if not check.outcome:
        return Result(PENDING)
    if not isinstance(check.outcome, Graded):
        is_own = check.outcome.cause == BAD_INPUT
        return Result(FAILED, check.outcome.reason) if is_own else Result(FAILED, _(GRADER_ERROR), fault=True)
    if not check.verdict and check.request.own_input is None:
        return Result(FAILED, _(NO_PUBLIC_CASES))
    return Result(SCORED if check.hints_due else DONE)


def check_exports(check: PublicCheck, menu: str = "") -> dict[str, bytes]:
    outcome = check.outcome
    if not isinstance(outcome, Graded):
        return {}
    return _with_page(unpacked(outcome.exports), decode(outcome.page), check.assignment, None, menu)


def own_attempt(id_: int) -> OwnAttempt:
    """Another student's attempt is answered like one that does not exist."""
    transcript = own_transcript()
    for standing in transcript.standings.values():
        for assessed in standing.attempts:
            if assessed.attempt.id == id_:
                return OwnAttempt(transcript, standing, assessed)
    raise NotFound


def attempt_result(own: OwnAttempt) -> Result:
    attempt = own.assessed.attempt
    if attempt.verdict and not attempt.verdict.max_score:
        return Result(FAILED, _(NO_PUBLIC_CASES))
    if attempt.verdict:
        # Hints that are due for hidden cases alone must not show that one failed.
        return Result(SCORED if attempt.verdict.failed and attempt.stage == Stage.HINTS else DONE)
    if attempt.state == WAITING:
        return Result(PENDING)
    if attempt.state == UNUSABLE:
        return Result(FAILED, attempt.reason + " " + _("This did not use one of your attempts."))
    return Result(FAILED, _(GRADER_ERROR) + " " + _("This did not use one of your attempts."), fault=True)


def attempt_exports(own: OwnAttempt, menu: str = "") -> dict[str, bytes]:
    """The page of the attempt that stands for the assignment has the sum and the staff's comments."""
    attempt, public_only = own.assessed.attempt, own.standing.rules.public_only
    with site().store.reading() as db:
        views, exports = results.feedback(db, attempt.id), feedback.exports(db, attempt.id, public_only=public_only)
    if not views:
        return {"html": b""}
    total = student_row(own.transcript, attempt.assignment).sum if own.assessed is own.standing.displayed else None
    return _with_page(exports, views("public_page" if public_only else "page"), attempt.assignment, total, menu)


def _with_page(
    exports: dict[str, bytes], stored: Feedback, assignment: str, total: Sum | None, menu: str
) -> dict[str, bytes]:
    """Adds the page as `html`. With the site's `menu` it is a page of the site, and without it a file."""
    shown = decode(exports["html"]) if "html" in exports else stored  # in the student's own language
    page = draw(as_worded_now(shown, site().assignments[assignment].exercise), total, top=menu, served=bool(menu))
    return exports | {"html": page.encode(errors="replace")}
