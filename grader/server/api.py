"""What `grade submit --to` and `grade login` talk to. A bearer token signs in, so no cookie and no CSRF apply."""

import json
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from flask import Blueprint, Response, abort, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from grader.assignment.beside import ExpectedFiles
from grader.assignment.validation import not_one_of
from grader.course.assessment import EXCLUSIONS
from grader.errors import UsageError
from grader.feedback.data import FORMAT
from grader.files import SOURCE_BYTES
from grader.i18n import _, current_language
from grader.intake import times
from grader.model.results import Verdict
from grader.records.workers.protocol import FeedbackOptions
from grader.server import results, submitting
from grader.server.access import MARKERS, STUDENT, open_to, visitor
from grader.server.assignments import ServedAssignment
from grader.server.cautions import cost_to_team, grace_taken, score_of
from grader.server.drafts import read_json
from grader.server.results import OwnAttempt, Result
from grader.server.site import offered, served_assignment, site
from grader.server.uploads import UploadedWork, recognise, work_from

blueprint = Blueprint("api", __name__, url_prefix="/api")


class SubmitRequest(Struct, frozen=True):
    name: str
    source: bytes
    files: dict[str, bytes] = {}
    assignment: str = ""
    formats: Annotated[tuple[str, ...], Meta(max_length=20)] = ()
    key: str = ""
    """The same key with the same work is the same attempt."""
    days_late: int | None = None
    """The student accepts that the work is this many days late. None accepts any lateness that still counts."""
    sure: bool = True
    """If not, the student is asked before work that looks mistaken uses up a limited attempt."""
    question: str = ""
    """A check runs only this question. A hand-in runs them all."""
    names_main: bool = True
    """Whether `name` is the main file. If not, it is one among `files`, and the server chooses."""

    @property
    def candidates(self) -> dict[str, bytes]:
        return {self.name: self.source} | ({} if self.names_main else self.files)


@blueprint.get("/me")
@open_to(STUDENT, *MARKERS, bearer=True)
def me() -> ResponseReturnValue:
    return {"id": visitor().id, "name": visitor().name, "course": site().term.course.settings.title}


@blueprint.post("/files")
@open_to(STUDENT, bearer=True)
def files() -> ResponseReturnValue:
    """Says which files the assignment takes, so that a terminal sends those and no others."""
    sent = read_json(SubmitRequest)
    return msgspec.structs.asdict(ExpectedFiles.of(_assignment(sent).exercise, sent.source[:SOURCE_BYTES]))


@blueprint.post("/checks")
@open_to(STUDENT, bearer=True)
def start_check() -> ResponseReturnValue:
    sent, served, work, options = _read()
    return {"id": submitting.start_check(served, work, options, sent.question).id}, 202


@blueprint.get("/checks/<id_>")
@open_to(STUDENT, bearer=True)
def check(id_: str) -> ResponseReturnValue:
    check = results.own_check(id_)
    return _answer(results.check_result(check), results.check_exports(check))


@blueprint.post("/attempts")
@open_to(STUDENT, bearer=True)
def hand_in() -> ResponseReturnValue:
    sent, served, work, options = _read()
    id_ = submitting.hand_in(served, work, options, key=sent.key, days_accepted=sent.days_late, sure=sent.sure)
    return {"id": id_, "hand_in": _receipt(results.own_attempt(id_))}, 202


@blueprint.get("/attempts/<int:id_>")
@open_to(STUDENT, bearer=True)
def attempt(id_: int) -> ResponseReturnValue:
    own = results.own_attempt(id_)
    result, exports = results.attempt_result(own), {}
    if own.assessed.verdict:
        exports = _short_reports(own.assessed.attempt.assignment, own.assessed.verdict) | results.attempt_exports(own)
    return _answer(result, exports, hand_in=_receipt(own))


def _assignment(sent: SubmitRequest) -> ServedAssignment:
    if not offered():
        abort(404, _("No assignment is open yet."))
    if not sent.assignment:
        return recognise(map(served_assignment, offered()), sent.candidates)
    id_ = ""
    with suppress(UsageError):  # its message names the course file, and assignments that have not opened
        id_ = site().term.course.homework(sent.assignment).id
    if id_ not in offered():
        abort(404, not_one_of("assignment", sent.assignment[:100], offered()))
    return served_assignment(id_)


def _read() -> tuple[SubmitRequest, ServedAssignment, UploadedWork, FeedbackOptions]:
    sent = read_json(SubmitRequest)
    served = _assignment(sent)
    if sent.question:
        try:
            served.exercise.public().only(sent.question)
        except UsageError as error:
            abort(400, str(error))
    exporters = served.exercise.registry.exporters
    for name in sent.formats:
        if name not in exporters:
            abort(400, not_one_of("format", name[:100], exporters))
    options = FeedbackOptions(current_language(), tuple(dict.fromkeys(("html", "json", "text", *sent.formats))))
    return sent, served, work_from(served, sent.candidates.items(), sent.files if sent.names_main else {}), options


def _answer(result: Result, exports: dict[str, bytes], **more: Any) -> Response:
    texts = {name: data.decode() for name, data in exports.items()} if result.ready else {}
    problem = {"problem": result.problem, "fault": result.fault} if result.problem else {}
    body = {"state": result.state, "exports": texts} | problem | more
    return Response(msgspec.json.encode(body), mimetype="application/json")


def _receipt(own: OwnAttempt) -> dict[str, Any]:
    assessed, rules = own.assessed, own.standing.rules
    notes = [assessed.lateness.why(times.shown(rules.due, rules.zone)) if assessed.lateness else ""]
    if assessed.verdict and assessed is not own.standing.counted:
        notes.append(_(EXCLUSIONS[assessed.excluded]) if assessed.excluded else _("Another attempt counts."))
    if assessed.verdict and assessed is own.standing.counted and own.standing.sum.penalty:
        notes.append(_("With the late penalty, your score is {score}.").format(score=score_of(own.standing)))
    if assessed is own.standing.counted and assessed.lateness and assessed.lateness.grace:
        notes += grace_taken(own.transcript, assessed.attempt.assignment)
    if assessed.time:
        notes += cost_to_team(assessed.time, own.transcript, assessed.attempt.assignment)
    if rules.public_only:
        notes.append(_("This score is from the public cases only. The results of the hidden cases come later."))
        notes.append(_("Until then, your total and the attempt that counts are provisional."))
    return {
        "assignment": assessed.attempt.assignment,
        "time": assessed.time and assessed.time.astimezone(rules.zone).isoformat(timespec="seconds"),
        "days_late": assessed.lateness.days if assessed.lateness else None,
        "attempts_left": own.standing.attempts_left,
        "counts": assessed is own.standing.counted,
        "notes": list(filter(None, notes)),
        "url": site().url + url_for("student.attempt", id_=assessed.attempt.id).removeprefix(request.script_root),
    }


def _short_reports(assignment: str, verdict: Verdict) -> dict[str, bytes]:
    """Returns short reports for an attempt that came in a download or shares the result of equal work."""
    findings = [{"code": finding.code, "message": finding.message, "line": finding.line} for finding in verdict.shown]
    data = {"format": FORMAT, "assignment": assignment, "passed": not verdict.required}
    data |= {"score": verdict.score, "max_score": verdict.max_score, "findings": findings, "remarks": [], "cases": []}
    lines = [f"{verdict.score:g}/{verdict.max_score:g}", *(finding.message for finding in verdict.shown), ""]
    return {"json": json.dumps(data).encode(), "text": "\n".join(lines).encode()}
