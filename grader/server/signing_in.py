"""The front page, signing in with a personal link, and the choice of language."""

import time
from urllib.parse import quote, urlsplit

from flask import Blueprint, abort, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.i18n import LANGUAGES, _
from grader.intake import times
from grader.records import checksums, tokens
from grader.server import access
from grader.server.access import ANYONE, MARKERS, STRANGER, STUDENT, open_to, visitor
from grader.server.limits import count_request
from grader.server.pages import render
from grader.server.site import site

blueprint = Blueprint("front", __name__)


@blueprint.get("/")
@open_to(*ANYONE)
def home() -> ResponseReturnValue:
    if visitor().role == STRANGER:
        return render("sign_in.html", signed_out=False)
    return redirect(url_for("staff.overview" if visitor().role in MARKERS else "student.overview"))


@blueprint.get("/health")
@open_to(*ANYONE)
def health() -> ResponseReturnValue:
    """Checks that the store works. It writes, since a full disk or a read-only database still answers queries."""
    recent = site().health_checks
    if time.monotonic() - recent[0] > 1:  # anyone may ask, and must not crowd out the hand-ins
        with site().store.writing() as db:
            checksums.save(db, "", times.now().isoformat())
        recent.append(time.monotonic())
    return {"status": "ok"}


@blueprint.get("/sign-in")
@open_to(*ANYONE)
def sign_in_page() -> ResponseReturnValue:
    """A link has its token after the #, which a browser never sends: so no log or proxy sees it."""
    return render("sign_in.html", signed_out=False)


@blueprint.post("/sign-in")
@open_to(*ANYONE)
def sign_in() -> ResponseReturnValue:
    who = access.owner_of(request.form.get("token", "").rpartition("#")[2].strip(), tokens.LINK)
    if who.role == STRANGER:
        abort(401, _("This link does not work. Copy all of it, or ask your instructor for a new one."))
    count_request(who)
    wanted = session.get("wanted", "")
    access.sign_in(who.id)
    is_for_staff = wanted.startswith("/staff")
    return redirect(_own_address(wanted if is_for_staff != (who.role == STUDENT) else ""), 303)


@blueprint.post("/sign-out")
@open_to(*ANYONE)
def sign_out() -> ResponseReturnValue:
    access.sign_out()
    return redirect(url_for(".home"), 303)


@blueprint.post("/language")
@open_to(*ANYONE)
def language() -> ResponseReturnValue:
    if request.form.get("language") in LANGUAGES:
        session["language"] = request.form["language"]
    return redirect(_own_address(_referring_page()), 303)


def remember_page() -> None:
    """Notes where someone who is signed out wanted to be, so that their link takes them there."""
    if request.blueprint not in ("api", "front"):
        is_script = request.referrer and request.headers.get("Accept") == "*/*"
        is_page = request.method == "GET" and not is_script
        session["wanted"] = (quote(request.path) if is_page else _referring_page())[:1000]


def _referring_page() -> str:
    address = urlsplit(request.referrer or "")
    return address.path.removeprefix(request.script_root) + (address.query and f"?{address.query}")


def _own_address(page: str) -> str:
    return url_for("front.home") + page.lstrip("/\\\t\r\n")
