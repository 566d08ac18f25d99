"""Saves what someone is typing: their work on an assignment, or a form. static/drafts.js is the other side."""

import hmac
from typing import Annotated, Any, TypeVar

import msgspec
from flask import Blueprint, Response, abort, current_app, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, generate_csrf
from msgspec import Meta, Struct

from grader.i18n import _
from grader.records import drafts
from grader.records.drafts import SavedDraft, Texts
from grader.server.access import MARKERS, STUDENT, open_to, visitor
from grader.server.site import served_assignment, site

WORK, FORM = "work/", "form/"
"""A topic starts with one of these, and goes on with an assignment's id or a form's name."""
WORK_BYTES, FORM_BYTES = 1 << 20, 64 << 10
DRAFTS = 500
"""For each person."""
HEADER = "X-Visitor"
"""Our scripts send the tag of the person for whom the page was made. No other site can add a header to a request."""

T = TypeVar("T")
Name = Annotated[str, Meta(max_length=300)]

blueprint = Blueprint("drafts", __name__)


class DraftRequest(Struct, frozen=True):
    topic: Name
    version: Name
    base: Name
    """The version that the browser last knew to be stored."""
    texts: Texts
    renew: bool = False
    """The sign-in had ended, so the page's forms need a new token."""


@blueprint.before_request
def require_same_visitor() -> None:
    """Takes the place of a CSRF token, which a new sign-in would outdate.

    A page that one student left open must do nothing in the name of the next.
    """
    if request.method == "POST" and HEADER not in request.headers:
        raise CSRFError
    if request.headers.get(HEADER, own_tag()) != own_tag():
        abort(403, _("Someone else is signed in now. Open your own link again."))


@blueprint.post("/drafts")
@open_to(STUDENT, *MARKERS)
def save() -> ResponseReturnValue:
    _require_within(WORK_BYTES, (request.content_length or 0) // 3)  # JSON may spell a text at greater length
    sent, person = read_json(DraftRequest), visitor().id
    is_form = sent.topic.startswith(FORM)
    if not is_form and sent.topic != WORK + served_assignment(sent.topic.removeprefix(WORK)).id:
        abort(404)
    _require_within(FORM_BYTES if is_form else WORK_BYTES, size_of(sent.texts))
    if is_form and sent.texts:
        with site().store.reading() as db:
            if drafts.count_others(db, person, sent.topic) >= DRAFTS:
                abort(413, _("You have {count} drafts. Send or empty some of them.").format(count=DRAFTS))
    wanted = drafts.Save(person, sent.topic, sent.texts, sent.version, sent.base)
    current_app.extensions["saver"].commit(wanted)
    if wanted.rival:
        return Response(msgspec.json.encode(wanted.rival), 409, mimetype="application/json")
    return {"csrf_token": generate_csrf()} if sent.renew else {}


@blueprint.get("/drafts")
@open_to(STUDENT, *MARKERS)
def newer() -> ResponseReturnValue:
    """Gives the stored draft, unless it is the `base` that the page has."""
    draft = own_draft(request.args.get("topic", ""))
    is_other = draft and draft.version != request.args.get("base")
    return Response(msgspec.json.encode(draft if is_other else None), mimetype="application/json")


@blueprint.after_app_request
def remove_sent_draft(response: Response) -> Response:
    """A form that was taken is answered by a redirect, and one that was refused by a page."""
    if response.status_code in (302, 303) and visitor().id and (name := request.form.get("draft")):
        with site().store.writing() as db:
            drafts.remove(db, visitor().id, FORM + name)
    return response


def read_json(shape: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, _("The server cannot read this request: {reason}").format(reason=str(error)[:200]))


def size_of(texts: Texts) -> int:
    return len(msgspec.json.encode(texts))


def own_draft(topic: str) -> SavedDraft | None:
    with site().store.reading() as db:
        return drafts.get(db, visitor().id, topic)


def own_tag() -> str:
    """Stands for the visitor in a browser's storage and among its tabs, without naming them."""
    return _keyed("tag")[:16]


def draft_settings(topic: str, stored: SavedDraft | None) -> dict[str, Any]:
    """Returns what drafts.js needs. Only this visitor gets the key to their copies in the browser."""
    return {
        "topic": topic,
        "tag": own_tag(),
        "key": _keyed("key"),
        "version": stored.version if stored else "",
        "texts": stored and stored.texts,
    }


def form_draft(name: str) -> dict[str, Any]:
    """A page that refuses a form has the fields as they were sent, and may have brought some up to date."""
    settings = draft_settings(FORM + name, own_draft(FORM + name))
    return settings | {"texts": None} if request.form.get("draft") == name else settings


def _require_within(limit: int, size: int) -> None:
    if size > limit:
        abort(413, _("A draft can hold {size} KB. Make yours shorter.").format(size=limit >> 10))


def _keyed(purpose: str) -> str:
    message = f"{purpose} {visitor().id}".encode(errors="replace")
    return hmac.new(current_app.config["SECRET_KEY"].encode(), message, "sha256").hexdigest()
