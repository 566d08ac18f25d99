"""Puts the site together."""

import hashlib
from contextlib import ExitStack
from urllib.parse import urlsplit

from flask import Flask, g, request, session
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException

from grader.course.store import tokens
from grader.i18n import LANGUAGES, _, speaking
from grader.server import signing_in
from grader.server.access import Sessions, check_access
from grader.server.pages import protect, render
from grader.server.site import Site, site


def create_app(site: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["site"] = site
    with site.store.writing() as db:
        key = tokens.secret(db, "cookies")
    app.session_interface = Sessions()
    app.config.update(
        SECRET_KEY=key,
        # Browsers share cookies between the ports of a host, so each course needs a name of its own.
        SESSION_COOKIE_NAME="grade-" + hashlib.sha256(key.encode()).hexdigest()[:8],
        SESSION_COOKIE_PATH=urlsplit(site.url).path or "/",
        WTF_CSRF_TIME_LIMIT=None,  # a student may keep the page open all evening
        WTF_CSRF_SSL_STRICT=False,  # it compares the referrer with a Host header that a proxy may have changed
    )
    app.before_request(_choose_language)
    app.before_request(check_access)
    CSRFProtect(app)
    app.after_request(protect)
    app.teardown_request(lambda _error: g.pop("language", ExitStack()).close())
    app.register_error_handler(HTTPException, _refusal)
    app.register_blueprint(signing_in.blueprint)
    return app


def _choose_language() -> None:
    g.language = ExitStack()
    wanted = session.get("language") or request.accept_languages.best_match(LANGUAGES, site().language)
    g.language.enter_context(speaking(wanted))


def _refusal(error: HTTPException) -> ResponseReturnValue:
    message = error.description
    if isinstance(error, CSRFError):
        message = _("This page is too old, or your browser blocks cookies. Go back, reload it and try again.")
    return render("refusal.html", message=message, status=error.code), error.code or 500
