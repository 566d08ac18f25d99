"""What `grade submit --to` and `grade login` talk to. A bearer token signs in, so no cookie and no CSRF apply."""

import json
from typing import Annotated, Any

import msgspec
from flask import Blueprint, Response, abort, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from grader.assignment.validation import not_one_of
from grader.classroom.records import Verdict
from grader.classroom.workers.work import Wish
from grader.course import times
from grader.course.standing import EXCLUSIONS
from grader.errors import UsageError
from grader.i18n import _, current_language
from grader.model.verdicts import Submission
from grader.reports.data import FORMAT
from grader.server import handing
from grader.server.access import STAFF, STUDENT, open_to, visitor
from grader.server.handing import Own, Result
from grader.server.offers import Offer
from grader.server.site import site
from grader.server.uploads import recognise, submission_from

blueprint = Blueprint("api", __name__, url_prefix="/api")


class Sent(Struct, frozen=True):
    name: str
    source: bytes
    files: dict[str, bytes] = {}
    assignment: str = ""
    formats: Annotated[tuple[str, ...], Meta(max_length=20)] = ()
    key: str = ""
    """The same key with the same work is the same attempt."""
    days_late: int | None = None
    """How late the student accepts it to be. None accepts any lateness that still counts."""
    question: str = ""
    """A check runs only this one. A hand-in runs them all."""


@blueprint.get("/me")
@open_to(STUDENT, STAFF, bearer=True)
def me() -> ResponseReturnValue:
    return {"id": visitor().id, "name": visitor().name, "course": site().term.course.settings.title}


@blueprint.post("/checks")
@open_to(STUDENT, bearer=True)
def start_check() -> ResponseReturnValue:
    sent, offer, submission, wish = _read()
    return {"id": handing.start_check(offer, submission, wish, sent.question).id}, 202


@blueprint.get("/checks/<id_>")
@open_to(STUDENT, bearer=True)
def check(id_: str) -> ResponseReturnValue:
    check = handing.own_check(id_)
    return _answer(handing.check_result(check), handing.check_exports(check))


@blueprint.post("/attempts")
@open_to(STUDENT, bearer=True)
def hand_in() -> ResponseReturnValue:
    sent, offer, submission, wish = _read()
    id_ = handing.hand_in(offer, submission, wish, key=sent.key, days_accepted=sent.days_late)
    return {"id": id_, "hand_in": _receipt(handing.own_attempt(id_))}, 202


@blueprint.get("/attempts/<int:id_>")
@open_to(STUDENT, bearer=True)
def attempt(id_: int) -> ResponseReturnValue:
    own = handing.own_attempt(id_)
    result, exports = handing.attempt_result(own), {}
    if own.judged.verdict:
        exports = _in_brief(own.judged.attempt.assignment, own.judged.verdict) | handing.attempt_exports(own)
    return _answer(result, exports, hand_in=_receipt(own))


def _read() -> tuple[Sent, Offer, Submission, Wish]:
    try:
        sent = msgspec.json.decode(request.get_data(), type=Sent)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, _("The server cannot read this request: {reason}").format(reason=str(error)[:200]))
    course = site().term.course
    if sent.assignment:
        try:
            offer = handing.offer_of(course.homework(sent.assignment).id)
        except UsageError:  # its message names the course file
            abort(404, not_one_of("assignment", sent.assignment[:100], course.assignments))
    else:
        offer = recognise(map(handing.offer_of, course.assignments), sent.name, sent.source)
    if sent.question:
        try:
            offer.exercise.public().only(sent.question)
        except UsageError as error:
            abort(400, str(error))
    exporters = offer.exercise.registry.exporters
    for name in sent.formats:
        if name not in exporters:
            abort(400, not_one_of("format", name[:100], exporters))
    wish = Wish(current_language(), tuple(dict.fromkeys(("html", "json", "text", *sent.formats))))
    return sent, offer, submission_from(offer, [(sent.name, sent.source)], sent.files), wish


def _answer(result: Result, exports: dict[str, bytes], **more: Any) -> Response:
    texts = {name: data.decode() for name, data in exports.items()} if result.ready else {}
    problem = {"problem": result.problem, "fault": result.fault} if result.problem else {}
    body = {"state": result.state, "exports": texts} | problem | more
    return Response(msgspec.json.encode(body), mimetype="application/json")


def _receipt(own: Own) -> dict[str, Any]:
    judged, terms = own.judged, own.standing.terms
    notes = [judged.lateness.why(times.shown(terms.due, terms.zone)) if judged.lateness else ""]
    if judged.verdict and judged is not own.standing.counted:
        notes.append(_(EXCLUSIONS[judged.excluded]) if judged.excluded else _("Another attempt counts."))
    if terms.public_only:
        notes.append(_("This score is from the public cases only. The results of the hidden cases come later."))
    return {
        "assignment": judged.attempt.assignment,
        "time": judged.time and judged.time.astimezone(terms.zone).isoformat(timespec="seconds"),
        "days_late": judged.lateness.days if judged.lateness else None,
        "attempts_left": own.standing.attempts_left,
        "counts": judged is own.standing.counted,
        "notes": list(filter(None, notes)),
        "url": site().url + url_for("student.attempt", id_=judged.attempt.id).removeprefix(request.script_root),
    }


def _in_brief(assignment: str, verdict: Verdict) -> dict[str, bytes]:
    """For an attempt whose own report is not kept: it came by another way, or took the score of equal work."""
    findings = [{"code": each.code, "message": each.message, "line": each.line} for each in verdict.findings]
    data = {"format": FORMAT, "assignment": assignment, "passed": verdict.score >= verdict.max_score}
    data |= {"score": verdict.score, "max_score": verdict.max_score, "findings": findings, "remarks": [], "cases": []}
    lines = [f"{verdict.score:g}/{verdict.max_score:g}", *(each.message for each in verdict.findings), ""]
    return {"json": json.dumps(data).encode(), "text": "\n".join(lines).encode()}
