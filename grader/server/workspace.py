"""The editor on an assignment's page, and what its script asks for: checks, runs, uploads and hand-ins."""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from flask import Blueprint, abort, g, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct
from werkzeug.exceptions import BadRequest

from grader.course.standing import Standing
from grader.feedback.page import draw
from grader.feedback.record import Feedback
from grader.feedback.storing import decode
from grader.feedback.templating import environment
from grader.i18n import _, current_language
from grader.inputs.own import sample_input
from grader.records.drafts import Texts
from grader.records.workers.protocol import FeedbackOptions, Graded
from grader.server import ace, editing, results, submitting
from grader.server.access import STUDENT, open_to
from grader.server.assignments import ServedAssignment
from grader.server.checks import PublicCheck
from grader.server.drafts import WORK, draft_settings, own_draft, read_json, require_same_visitor
from grader.server.pages import FOLDERS
from grader.server.queue import queue
from grader.server.site import served_assignment
from grader.server.uploads import UploadedWork, are_helpers, uploaded_files, work_from

INPUT_LENGTH = 10_000
VERDICT_SECONDS = 3
"""A check is answered with its verdict if that comes within this time. Otherwise the page asks again."""

blueprint = Blueprint("workspace", __name__)
blueprint.before_request(require_same_visitor)


class EditorRequest(Struct, frozen=True):
    texts: Texts
    own_input: str | None = None
    key: Annotated[str, Meta(max_length=100)] = ""
    days_late: int = 0
    sure: bool = False


def opening(served: ServedAssignment, standing: Standing) -> dict[str, Any]:
    """Returns what the editor starts with. A draft goes before a newer hand-in only if it would otherwise be lost."""
    draft, newest = own_draft(WORK + served.id), editing.latest(standing)
    is_unsent = editing.is_unsent(served, standing, draft)
    is_behind = newest and (not draft or editing.is_after(newest, draft))
    work, newer = editing.work_of(newest.attempt.id) if newest and is_behind else None, None
    if newest and work and draft:
        if editing.gives(served, draft, work):
            work, is_unsent = None, False
        elif is_unsent or editing.would_lose(served, standing, draft, work):
            work, newer = None, newest.attempt.id
    queue().prepare(served)
    return _same_for_all(served, current_language()) | {
        "draft": draft_settings(WORK + served.id, draft) | {"texts": draft.texts if draft else {}},
        "handed_in": work and editing.opened(served, work),
        "is_unsent": is_unsent,
        "newer": newer,
    }


@lru_cache(maxsize=64)
def _same_for_all(served: ServedAssignment, _language: str) -> dict[str, Any]:
    exercise = served.exercise
    return {
        "stubs": editing.stub_texts(served),
        "given": editing.given_texts(served),
        "suffixes": {suffix: language.name for language in exercise.languages for suffix in language.suffixes},
        "modes": ace.modes(),
        "is_project": bool(exercise.assignment.work),
        "sample_input": sample_input(exercise.public()),
    }


@blueprint.post("/assignments/<assignment>/editor/check")
@open_to(STUDENT)
def check(assignment: str) -> ResponseReturnValue:
    served, sent = served_assignment(assignment), read_json(EditorRequest)
    if sent.own_input is not None and _same_for_all(served, current_language())["sample_input"] is None:
        abort(400, _("This assignment takes no input of your own."))
    if len(sent.own_input or "") > INPUT_LENGTH:
        abort(413, _("Your input is too long. Keep it within {count} characters.").format(count=INPUT_LENGTH))
    work, options = editing.work_in(served, sent.texts), FeedbackOptions(current_language())
    started = submitting.start_check(served, work, options, own_input=sent.own_input)
    queue().checks.wait_for(started, VERDICT_SECONDS)
    return _summary(started) | {"caution": editing.passed_over(served, sent.texts, work)}


@blueprint.get("/checks/<id_>/summary")
@open_to(STUDENT)
def summary(id_: str) -> ResponseReturnValue:
    """Gives only the state while that is the one that the page has `seen`."""
    own = results.own_check(id_)
    if not own.outcome:
        queue().checks.wait_for(own, VERDICT_SECONDS)
    state = results.check_result(own).state
    return {"state": state} if state == request.args.get("seen") else _summary(own)


@blueprint.get("/checks/<id_>/replay")
@open_to(STUDENT)
def replay(id_: str) -> ResponseReturnValue:
    outcome = results.own_check(id_).outcome
    if not isinstance(outcome, Graded):
        abort(404)
    g.framed_by_us = True
    return _drawn(decode(outcome.page), "replay_frame.html")


@blueprint.post("/assignments/<assignment>/editor/hand-in")
@open_to(STUDENT)
def hand_in(assignment: str) -> ResponseReturnValue:
    served, sent = served_assignment(assignment), read_json(EditorRequest)
    work, options = editing.work_in(served, sent.texts), FeedbackOptions(current_language())
    doubt = editing.passed_over(served, sent.texts, work)
    id_ = submitting.hand_in(
        served, work, options, key=sent.key, days_accepted=sent.days_late, sure=sent.sure, doubt=doubt
    )
    return {"url": url_for("student.attempt", id_=id_)}


@blueprint.post("/assignments/<assignment>/editor/upload")
@open_to(STUDENT)
def upload(assignment: str) -> ResponseReturnValue:
    """Answers with the editor's new files. Those that are no answer by themselves, such as data, join the others."""
    served, files = served_assignment(assignment), uploaded_files()
    own, code = _in_editor(served)
    try:
        work = work_from(served, files)
    except BadRequest:
        if not (joined := _joined(served, dict(files), code)):
            raise
    else:
        is_helper = not served.exercise.assignment.work and are_helpers(served, dict(files), code)
        if not (joined := _joined(served, dict(files), code) if is_helper else None):
            return {"texts": list(editing.opened(served, work).items())}
    return {"texts": list((own | editing.opened(served, joined)).items())}


def _in_editor(served: ServedAssignment) -> tuple[Texts, dict[str, bytes]]:
    """An upload may be what mends files that cannot be read, so those count as none."""
    try:
        own = msgspec.json.decode(request.form.get("texts", ""), type=Texts)
        return own, editing.files_in(served, editing.without_originals(own))
    except (BadRequest, msgspec.DecodeError):
        return {}, {}


def _joined(served: ServedAssignment, files: dict[str, bytes], code: dict[str, bytes]) -> UploadedWork | None:
    """Returns the editor's work with the uploaded files, if it takes them all along."""
    with suppress(BadRequest):
        joined = work_from(served, (code | files).items())
        if all(name in joined.files and data.strip() for name, data in files.items()):
            return joined
    return None


@blueprint.post("/attempts/<int:id_>/open")
@open_to(STUDENT)
def open_attempt(id_: int) -> ResponseReturnValue:
    served = served_assignment(results.own_attempt(id_).assessed.attempt.assignment)
    return {"texts": list(editing.opened(served, editing.work_of(id_) or abort(404)).items())}


def _summary(check: PublicCheck) -> dict[str, Any]:
    outcome, result = check.outcome, results.check_result(check)
    summary = {"state": result.state, "problem": result.problem, "url": url_for(".summary", id_=check.id)}
    if not (result.ready and isinstance(outcome, Graded)):
        return summary
    feedback = decode(outcome.page)
    findings = [finding for topic in feedback.topics for finding in topic.findings if finding.line]
    return summary | {
        "html": _drawn(feedback, "checked.html" if check.request.own_input is None else "ran.html"),
        "marks": [{"file": found.file, "line": found.line, "text": found.message} for found in findings],
        "replay": url_for(".replay", id_=check.id, state=result.state) if feedback.replays else None,
    }


def _drawn(feedback: Feedback, template: str) -> str:
    return draw(feedback, served=True, template=environment(*FOLDERS).get_template(template))
