"""A student's pages."""

import secrets

from flask import Blueprint, abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.course.assessment import EXCLUSIONS
from grader.course.standing import Standing
from grader.disk import zipped
from grader.i18n import _, current_language, localised
from grader.records import comments_seen, messages
from grader.records.facts import StoredAttempt
from grader.records.fingerprint import digest
from grader.records.workers.protocol import FeedbackOptions
from grader.server import editing, results, submitting, workspace
from grader.server.access import MARKERS, STUDENT, open_to, seen_attempt, visitor
from grader.server.assignments import ServedAssignment
from grader.server.cautions import days_late, doubts, late_cost, receipt_for
from grader.server.drafts import WORK, own_draft
from grader.server.pages import download, render
from grader.server.queue import queue
from grader.server.results import own_transcript
from grader.server.site import served_assignment, site
from grader.server.uploads import UploadedWork, pasted_file, uploaded_files, work_from

blueprint = Blueprint("student", __name__)


@blueprint.get("/assignments")
@open_to(STUDENT)
def overview() -> ResponseReturnValue:
    transcript = own_transcript()
    standings = transcript.standings
    return render(
        "assignments.html",
        transcript=transcript,
        now=g.arrived,
        titles={id_: localised(served_assignment(id_).exercise.assignment.title) for id_ in standings},
        news={id_: len(new_comments(standing)) for id_, standing in standings.items()},
        unsent=[id_ for id_, standing in standings.items() if _has_newer_draft(standing)],
    )


@blueprint.get("/assignments/<assignment>")
@open_to(STUDENT)
def assignment(assignment: str) -> ResponseReturnValue:
    served, check = served_assignment(assignment), queue().checks.get(request.args.get("edit", ""), visitor().id)
    if not check:
        return _assignment_page(served, plain="plain" in request.args)
    work = check.request.submission
    language = served.exercise.registry.language_of(work.name)
    return _assignment_page(served, code=language.text(work.source), written_in=language.name)


@blueprint.post("/assignments/<assignment>")
@open_to(STUDENT)
def send(assignment: str) -> ResponseReturnValue:
    """Takes the plain form, and the form above a check."""
    served, form, options = served_assignment(assignment), request.form, FeedbackOptions(current_language())
    try:
        work, pasted = _sent_work(served), 1 if form.get("code") and not any(request.files.getlist("files")) else None
        if form.get("action") != "hand-in":
            return redirect(url_for(".check", id_=submitting.start_check(served, work, options).id, pasted=pasted), 303)
        try:
            key, days = form.get("key") or secrets.token_hex(), form.get("days_late", 0, int)
            id_ = submitting.hand_in(served, work, options, key=key, days_accepted=days, sure="sure" in form)
            if "check" in form:
                results.own_check(form["check"]).receipt = id_
            return redirect(url_for(".attempt", id_=id_), 303)
        except submitting.Unconfirmed:  # the page of a check holds the work, the cautions and the button
            check = submitting.check_of(served, work, options)
            return redirect(url_for(".check", id_=check.id, pasted=pasted, asked=1), 303)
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
    transcript, work = own_transcript(), UploadedWork(check.request.submission, check.original)
    standing = transcript.standings[served.id]
    page = render(
        "result.html",
        **_hand_in_values(served, standing),
        ready=result.ready,
        check=check,
        result=result,
        days_late=days_late(g.arrived, transcript, served.id),
        receipt=check.receipt or receipt_for(standing, work),
        cautions=doubts(served, standing, work, check.verdict)
        + late_cost(g.arrived, transcript, served.id, check.verdict),
    )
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
    if result.ready and own.assessed is own.standing.displayed:
        note_comments_seen(own.standing)
    values["files"] = _names_sent(own.assessed.attempt)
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
    sent = editing.work_of(id_) or abort(404)
    if sent.original:
        return download(*sent.original)
    if len(sent.files) == 1:
        return download(sent.submission.name, sent.submission.source)
    return download(f"attempt-{id_}.zip", zipped(sent.files))


def _names_sent(attempt: StoredAttempt) -> list[str]:
    """Returns the names for a receipt. A notebook goes by its own name, and not by that of the code made from it."""
    if not (sent := editing.work_of(attempt.id)):
        return [attempt.file]
    main = sent.original[0] if sent.original and sent.original[0].lower().endswith(".ipynb") else attempt.file
    return [main, *sorted(sent.submission.files), *sent.submission.documents]


def _sent_work(served: ServedAssignment) -> UploadedWork:
    if "check" in request.form:
        check = results.own_check(request.form["check"])
        return UploadedWork(check.request.submission, check.original) if check.assignment == served.id else abort(404)
    if not (files := uploaded_files()):
        if not (code := request.form.get("code", "")).strip():
            abort(400, _("Choose a file, or paste your code."))
        files = [pasted_file(served, code, request.form.get("language", ""))]
    return work_from(served, files)


def _has_newer_draft(standing: Standing) -> bool:
    served, newest = served_assignment(standing.rules.homework.id), editing.latest(standing)
    draft = own_draft(WORK + served.id)
    if not draft or (newest and editing.is_after(newest, draft)):
        return False
    return editing.is_unsent(served, standing, draft)


def _assignment_page(served: ServedAssignment, code: str = "", written_in: str = "", *, plain: bool = True) -> str:
    """Draws an assignment's page. Unless it is `plain`, a script puts the editor in the place of the form."""
    transcript = own_transcript()
    standing = transcript.standings[served.id]
    note_comments_seen(standing)
    return render(
        "assignment.html",
        **_hand_in_values(served, standing),
        cautions=late_cost(g.arrived, transcript, served.id),
        editor=None if plain else workspace.opening(served, standing),
        key=secrets.token_hex(16),
        code=code,
        written_in=written_in,
    )


def _hand_in_values(served: ServedAssignment, standing: Standing) -> dict[str, object]:
    """Returns what every page with a Hand in button or a receipt needs."""
    return {
        "served": served,
        "title": localised(served.exercise.assignment.title),
        "standing": standing,
        "lateness": standing.rules.lateness_at(g.arrived),
        "exclusions": EXCLUSIONS,
    }


def new_comments(standing: Standing) -> set[str]:
    """Returns their digests. A comment that was changed is new again."""
    shown = {digest((mark.item, mark.points, mark.comment, mark.file, mark.line)) for mark in standing.sum.marks}
    with site().store.reading() as db:
        said = messages.thread(db, standing.rules.homework.id, visitor().id)
        shown |= {digest(message.id) for message in said if message.from_staff}
        return shown - comments_seen.of(db, visitor().id, standing.rules.homework.id)


def note_comments_seen(standing: Standing) -> None:
    if new := new_comments(standing):
        with site().store.writing() as db:
            comments_seen.add(db, visitor().id, standing.rules.homework.id, new)
