"""What a visitor is told when a request fails: a page, or JSON for a terminal."""

from flask import make_response, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from grader.errors import GraderError
from grader.i18n import N_, _
from grader.server.drafts import HEADER
from grader.server.limits import UPLOAD_BYTES
from grader.server.pages import render
from grader.server.signing_in import remember_page
from grader.server.site import log
from grader.server.submitting import Unconfirmed

BY_STATUS = {
    404: N_("There is no such page. Check the address."),
    405: N_("There is no such page. Check the address."),
    413: N_("What you sent is larger than the limit of {size} MB. Nothing was handed in. Send only your code."),
    500: N_("The server had an error. Try again, and tell your instructor if it happens again."),
    503: N_("The server cannot save or read anything now. Try again in a minute."),
}
"""These messages are for errors that were raised without one of ours."""


def refusal(error: HTTPException) -> ResponseReturnValue:
    status, message = error.code or 500, error.description
    if isinstance(error, CSRFError):
        message = _("This page is too old, or your browser blocks cookies. Go back, reload it and try again.")
    elif status in BY_STATUS and message == type(error).description:
        message = _(BY_STATUS[status]).format(size=UPLOAD_BYTES >> 20)
    if status == 401:
        remember_page()
    if request.path.startswith("/api/") or HEADER in request.headers:
        late = {"days_late": error.days} if isinstance(error, Unconfirmed) else {}
        response = make_response({"message": message} | late, status)
    elif status == 401 and request.blueprint != "front" and not (request.blueprint or "").startswith("lti"):
        response = make_response(render("sign_in.html", signed_out=True), status)
    else:
        response = make_response(render("refusal.html", message=message, status=status), status)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def outage(error: GraderError) -> ResponseReturnValue:
    """Answers after an error such as a full disk. The message names files, so it goes to the log alone."""
    log.error("%s", error)
    return refusal(ServiceUnavailable())
