"""A student's pages."""

import io
import secrets
import zipfile

from flask import Blueprint, abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.classroom.workers.work import Wish
from grader.course.standing import EXCLUSIONS, Standing
from grader.course.store import attempts
from grader.i18n import _, current_language, localised
from grader.model.verdicts import Submission
from grader.server import handing
from grader.server.access import STAFF, STUDENT, open_to, visitor
from grader.server.handing import offer_of, own_transcript
from grader.server.offers import Offer
from grader.server.pages import download, dressed, render
from grader.server.queue import queue
from grader.server.site import site
from grader.server.uploads import pasted_file, submission_from

blueprint = Blueprint("student", __name__)


@blueprint.get("/assignments")
@open_to(STUDENT)
def overview() -> ResponseReturnValue:
    transcript = own_transcript()
    titles = {id_: localised(offer_of(id_).exercise.assignment.title) for id_ in transcript.standings}
    return render("assignments.html", transcript=transcript, titles=titles)


@blueprint.get("/assignments/<assignment>")
@open_to(STUDENT)
def assignment(assignment: str) -> ResponseReturnValue:
    offer, check = offer_of(assignment), queue().checks.get(request.args.get("edit", ""), visitor().id)
    if not check:
        return _assignment_page(offer)
    work = check.order.submission
    language = offer.exercise.registry.language_of(work.name)
    return _assignment_page(offer, code=language.text(work.source), written_in=language.name)


@blueprint.post("/assignments/<assignment>")
@open_to(STUDENT)
def send(assignment: str) -> ResponseReturnValue:
    offer, form, wish = offer_of(assignment), request.form, Wish(current_language())
    try:
        submission = _sent_work(offer)
        if form.get("action") == "hand-in":
            try:
                key, days = form.get("key") or secrets.token_hex(), form.get("days_late", 0, int)
                id_ = handing.hand_in(offer, submission, wish, key=key, days_accepted=days)
                return redirect(url_for(".attempt", id_=id_), 303)
            except handing.Unconfirmed:  # the page of a check holds the work, the warning and the button
                flash(_("Not handed in yet! It is late now. Read the note below, then press Hand in."), "bad")
        pasted = 1 if form.get("code") and not any(request.files.getlist("files")) else None
        return redirect(url_for(".check", id_=handing.start_check(offer, submission, wish).id, pasted=pasted), 303)
    except HTTPException as refusal:
        flash(_("Nothing was handed in.") + f" {refusal.description}", "bad")
        page = _assignment_page(offer, code=form.get("code", ""), written_in=form.get("language", ""))
        return page, refusal.code or 400


@blueprint.get("/assignments/<assignment>/files/<path:name>")
@open_to(STUDENT, STAFF)
def starting_file(assignment: str, name: str) -> ResponseReturnValue:
    files = offer_of(assignment).starting_files()
    return download(name, files[name]) if name in files else abort(404)


@blueprint.get("/checks/<id_>")
@open_to(STUDENT)
def check(id_: str) -> ResponseReturnValue:
    check = handing.own_check(id_)
    result, offer = handing.check_result(check), offer_of(check.assignment)
    page = handing.check_exports(check)["html"] if result.ready else b""
    terms = _terms(offer, own_transcript().standings[offer.id])
    return _result_page(page, check=check, result=result, **terms)


@blueprint.get("/checks/<id_>/state")
@open_to(STUDENT)
def check_state(id_: str) -> ResponseReturnValue:
    return {"state": handing.check_result(handing.own_check(id_)).state}


@blueprint.get("/attempts/<int:id_>")
@open_to(STUDENT)
def attempt(id_: int) -> ResponseReturnValue:
    own = handing.own_attempt(id_)
    result, terms = handing.attempt_result(own), _terms(offer_of(own.judged.attempt.assignment), own.standing)
    page = handing.attempt_exports(own)["html"] if result.ready else b""
    return _result_page(page, check=None, judged=own.judged, result=result, **terms)


@blueprint.get("/attempts/<int:id_>/state")
@open_to(STUDENT)
def attempt_state(id_: int) -> ResponseReturnValue:
    return {"state": handing.attempt_result(handing.own_attempt(id_)).state}


@blueprint.get("/attempts/<int(max=2147483647):id_>/work")
@open_to(STUDENT, STAFF)
def work(id_: int) -> ResponseReturnValue:
    if visitor().role == STUDENT:
        handing.own_attempt(id_)
    with site().store.reading() as db:
        submission = attempts.submission_of(db, id_) or abort(404)
    if not submission.files:
        return download(submission.name, submission.source)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in (submission.files | {submission.name: submission.source}).items():
            archive.writestr(name, data)
    return download(f"attempt-{id_}.zip", packed.getvalue())


def _sent_work(offer: Offer) -> Submission:
    if "check" in request.form:
        check = handing.own_check(request.form["check"])
        return check.order.submission if check.assignment == offer.id else abort(404)
    files = [(file.filename, file.read()) for file in request.files.getlist("files") if file.filename]
    if not files:
        if not (code := request.form.get("code", "")).strip():
            abort(400, _("Choose a file, or paste your code."))
        files = [pasted_file(offer, code, request.form.get("language", ""))]
    return submission_from(offer, files)


def _assignment_page(offer: Offer, code: str = "", written_in: str = "") -> str:
    values = _terms(offer, own_transcript().standings[offer.id])
    return render("assignment.html", **values, code=code, written_in=written_in)


def _result_page(feedback: bytes, **values: object) -> str:
    own = render("result.html", ready=bool(feedback), **values)
    return dressed(feedback, own) if feedback else own


def _terms(offer: Offer, standing: Standing) -> dict[str, object]:
    """What every page with a Hand in button or a receipt needs."""
    return {
        "offer": offer,
        "title": localised(offer.exercise.assignment.title),
        "standing": standing,
        "lateness": standing.terms.lateness_at(g.arrived),
        "warning": handing.late_warning(standing, g.arrived),
        "key": secrets.token_hex(16),
        "exclusions": EXCLUSIONS,
    }
