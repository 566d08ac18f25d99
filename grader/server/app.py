"""Puts the site together."""

import hashlib
from contextlib import ExitStack
from urllib.parse import urlsplit

from flask import Flask, g, request, session
from flask_wtf.csrf import CSRFProtect
from werkzeug.exceptions import HTTPException

from grader.errors import GraderError
from grader.i18n import LANGUAGES, N_, speaking
from grader.intake import times
from grader.records import tokens
from grader.records.drafts import Saver
from grader.server import ace, api, asking, attempts, drafts, history, marking, signing_in, staff, student, workspace
from grader.server.access import Sessions, check_access
from grader.server.limits import UPLOAD_BYTES, RateLimiter, check_rate
from grader.server.lti.launching import end_withdrawn_launch
from grader.server.lti.setup import add_lti
from grader.server.opening import hide_unopened
from grader.server.pages import protect
from grader.server.queue import Queue
from grader.server.refusals import outage, refusal
from grader.server.site import Site, site


def create_app(site: Site, workers: int | None = None, scheduler: str | None = None) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions.update(
        site=site, queue=Queue(site, workers, scheduler), rates=RateLimiter(), saver=Saver(site.store)
    )
    with site.store.writing() as db:
        key = tokens.secret(db, "cookies")
    app.session_interface = Sessions()
    app.config.update(
        SECRET_KEY=key,
        # Browsers share cookies between the ports of a host, so each course needs a name of its own.
        SESSION_COOKIE_NAME="grade-" + hashlib.sha256(key.encode()).hexdigest()[:8],
        SESSION_COOKIE_PATH=urlsplit(site.url).path or "/",
        MAX_CONTENT_LENGTH=UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=UPLOAD_BYTES,
        WTF_CSRF_TIME_LIMIT=None,  # a student may keep the page open all evening
        WTF_CSRF_SSL_STRICT=False,  # it compares the referrer with a Host header that a proxy may have changed
    )
    app.before_request(_begin)
    app.before_request(end_withdrawn_launch)
    app.before_request(check_access)
    app.before_request(hide_unopened)
    app.before_request(check_rate)
    forms = CSRFProtect(app)
    for part in (api, drafts, workspace):  # each needs a header of its own instead
        forms.exempt(part.blueprint)
    app.after_request(protect)
    app.teardown_request(lambda _error: g.pop("language", ExitStack()).close())
    app.register_error_handler(HTTPException, refusal)
    app.register_error_handler(GraderError, outage)
    for part in (signing_in, student, workspace, drafts, ace, api, staff, marking, attempts, asking, history):
        app.register_blueprint(part.blueprint)
    site.staff_links += [
        ("staff.term", N_("The term")),
        ("asking.questions", N_("Questions")),
        ("history.changes", N_("History")),
    ]
    add_lti(app, site)
    return app


def _begin() -> None:
    g.arrived, g.language = times.now(), ExitStack()
    wanted = session.get("language") or request.accept_languages.best_match(LANGUAGES, site().language)
    g.language.enter_context(speaking(wanted))
