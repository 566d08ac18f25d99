"""A student's pages."""

import io
import secrets
import zipfile

from flask import Blueprint, abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.course.standing import EXCLUSIONS, Standing
from grader.i18n import _, current_language, localised
from grader.model.cells import is_notebook
from grader.model.project import Submission
from grader.records import attempts
from grader.records.workers.work import Wish
from grader.server import results, submitting
from grader.server.access import MARKERS, STUDENT, open_to, seen_attempt, visitor
from grader.server.assignments import ServedAssignment
from grader.server.pages import download, render
from grader.server.queue import queue
from grader.server.results import own_transcript
from grader.server.site import served_assignment, site
from grader.server.uploads import pasted_file, submission_from

blueprint = Blueprint("student", __name__)


@blueprint.get("/assignments")
@open_to(STUDENT)
def overview() -> ResponseReturnValue:
    transcript = own_transcript()
    titles = {id_: localised(served_assignment(id_).exercise.assignment.title) for id_ in transcript.standings}
    return render("assignments.html", transcript=transcript, titles=titles)


@blueprint.get("/assignments/<assignment>")
@open_to(STUDENT)
def assignment(assignment: str) -> ResponseReturnValue:
    served, check = served_assignment(assignment), queue().checks.get(request.args.get("edit", ""), visitor().id)
    if not check:
        return _assignment_page(served)
    work = check.order.submission
    language = served.exercise.registry.language_of(work.name)
    return _assignment_page(served, code=language.text(work.source), written_in=language.name)


@blueprint.post("/assignments/<assignment>")
@open_to(STUDENT)
def send(assignment: str) -> ResponseReturnValue:
    served, form, wish = served_assignment(assignment), request.form, Wish(current_language())
    try:
        submission = _sent_work(served)
        if form.get("action") == "hand-in":
            try:
                key, days = form.get("key") or secrets.token_hex(), form.get("days_late", 0, int)
                id_ = submitting.hand_in(served, submission, wish, key=key, days_accepted=days)
                return redirect(url_for(".attempt", id_=id_), 303)
            except submitting.Unconfirmed:  # the page of a check holds the work, the warning and the button
                flash(_("Not handed in yet! Your work is late. Read the note below, then press Hand in."), "bad")
        pasted = 1 if form.get("code") and not any(request.files.getlist("files")) else None
        return redirect(url_for(".check", id_=submitting.start_check(served, submission, wish).id, pasted=pasted), 303)
    except HTTPException as refusal:
        flash(_("Nothing was handed in.") + f" {refusal.description}", "bad")
        page = _assignment_page(served, code=form.get("code", ""), written_in=form.get("language", ""))
        return page, refusal.code or 400


@blueprint.get("/assignments/<assignment>/files/<path:name>")
@open_to(STUDENT, *MARKERS)
def starting_file(assignment: str, name: str) -> ResponseReturnValue:
    files = served_assignment(assignment).starting_files()
    return download(name, files[name]) if name in files else abort(404)


@blueprint.get("/checks/<id_>")
@open_to(STUDENT)
def check(id_: str) -> ResponseReturnValue:
    check = results.own_check(id_)
    result, served = results.check_result(check), served_assignment(check.assignment)
    values = _hand_in_values(served, own_transcript().standings[served.id])
    page = render("result.html", ready=result.ready, check=check, result=result, **values)
    return results.check_exports(check, page)["html"] if result.ready else page


@blueprint.get("/checks/<id_>/state")
@open_to(STUDENT)
def check_state(id_: str) -> ResponseReturnValue:
    return {"state": results.check_result(results.own_check(id_)).state}


@blueprint.get("/attempts/<int:id_>")
@open_to(STUDENT)
def attempt(id_: int) -> ResponseReturnValue:
    own = results.own_attempt(id_)
    result, values = (
        results.attempt_result(own),
        _hand_in_values(served_assignment(own.assessed.attempt.assignment), own.standing),
    )
    page = render("result.html", ready=result.ready, check=None, assessed=own.assessed, result=result, **values)
    return results.attempt_exports(own, page)["html"] if result.ready else page


@blueprint.get("/attempts/<int:id_>/state")
@open_to(STUDENT)
def attempt_state(id_: int) -> ResponseReturnValue:
    return {"state": results.attempt_result(results.own_attempt(id_)).state}


@blueprint.get("/attempts/<int(max=2147483647):id_>/work")
@open_to(STUDENT, *MARKERS)
def work(id_: int) -> ResponseReturnValue:
    if visitor().role == STUDENT:
        results.own_attempt(id_)
    else:
        seen_attempt(id_)
    with site().store.reading() as db:
        submission = attempts.submission_of(db, id_) or abort(404)
        reports = {path: data for path, data in attempts.documents_of(db, id_).items() if not is_notebook(path)}
    if not (submission.files or reports):
        return download(submission.name, submission.source)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in (reports | submission.project).items():
            archive.writestr(name, data)
    return download(f"attempt-{id_}.zip", packed.getvalue())


def _sent_work(served: ServedAssignment) -> Submission:
    if "check" in request.form:
        check = results.own_check(request.form["check"])
        return check.order.submission if check.assignment == served.id else abort(404)
    files = [(file.filename, file.read()) for file in request.files.getlist("files") if file.filename]
    if not files:
        if not (code := request.form.get("code", "")).strip():
            abort(400, _("Choose a file, or paste your code."))
        files = [pasted_file(served, code, request.form.get("language", ""))]
    return submission_from(served, files)


def _assignment_page(served: ServedAssignment, code: str = "", written_in: str = "") -> str:
    values = _hand_in_values(served, own_transcript().standings[served.id])
    return render("assignment.html", **values, code=code, written_in=written_in)


def _hand_in_values(served: ServedAssignment, standing: Standing) -> dict[str, object]:
    """Returns what every page with a Hand in button or a receipt needs."""
    return {
        "served": served,
        "title": localised(served.exercise.assignment.title),
        "standing": standing,
        "lateness": standing.rules.lateness_at(g.arrived),
        "warning": submitting.late_warning(standing, g.arrived),
        "key": secrets.token_hex(16),
        "exclusions": EXCLUSIONS,
    }
