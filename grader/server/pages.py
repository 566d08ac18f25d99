"""Renders the site's own pages, and gives every response the headers that limit what a browser does with it."""

import base64
import hashlib
import io
from functools import cache
from pathlib import Path
from typing import Any

from flask import Response, g, get_flashed_messages, request, send_file, session, url_for
from flask_wtf.csrf import generate_csrf

from grader.feedback.page import script
from grader.feedback.templating import environment, script_json
from grader.intake import times
from grader.model.sums import number
from grader.publish import dashboard
from grader.records import messages
from grader.server import ace
from grader.server.access import may, visitor
from grader.server.drafts import form_draft, own_tag
from grader.server.site import site

HERE = Path(__file__).parent
FOLDERS = (
    HERE / "templates",
    HERE / "static",
    HERE / "lti" / "templates",
    HERE / "lti" / "static",
    dashboard.HERE / "templates",
)


def render(template: str, **values: Any) -> str:
    course = site().term.course
    shared = {
        "course": course,
        "visitor": visitor(),
        "request": request,
        "url_for": url_for,
        "csrf_token": generate_csrf,
        "messages": lambda: get_flashed_messages(with_categories=True),
        "may": may,
        "thread_of": _thread_of,
        "staff_links": site().staff_links,
        "when": lambda time: times.shown(time, course.zone),
        "figure": number,
        "own_tag": own_tag,
        "form_draft": form_draft,
        "script_json": script_json,
        "ace": ace.script(),
    }
    page = environment(*FOLDERS).get_template(template).render(shared | values)
    return page.encode(errors="replace").decode()


def _thread_of(assignment: str, student: str) -> list[messages.Message]:
    with site().store.reading() as db:
        return messages.thread(db, assignment, student)


def download(name: str, data: bytes) -> Response:
    """Sends a file that the browser saves and never shows, whatever it holds."""
    return send_file(io.BytesIO(data), "application/octet-stream", True, name.rpartition("/")[2])


def script_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@cache
def _our_scripts() -> str:
    """Pages hold their scripts inline, and Jinja's `include` drops a file's last newline."""

    def included(*files: Path) -> str:
        return "".join(file.read_text("utf-8").removesuffix("\n") for file in files)

    published = dashboard.HERE / "static"
    scripts = [script(), *map(included, [*sorted(HERE.glob("**/static/*.js")), published / "navigation.js"])]
    scripts += [included(published / "plain.js", published / name) for name in ("dashboard.js", "term.js")]
    return " ".join([*map(script_hash, scripts), f"'{ace.script().integrity}'"])


def protect(response: Response) -> Response:
    """Adds the security headers. A view may set `g.form_action` and `g.framed_by` or `g.framed_by_us` to allow more."""
    framed_by = g.get("framed_by") or session.get("framed_by") or ""
    policy = {
        "default-src": "'none'",
        "script-src": _our_scripts(),
        "style-src": "'unsafe-inline'",
        "img-src": "data:",
        "connect-src": "'self'",
        "frame-src": "'self'",
        "base-uri": "'none'",
        "form-action": g.get("form_action", "'self'"),
        "frame-ancestors": f"'self' {framed_by}".strip() if g.get("framed_by_us") else framed_by or "'none'",
    }
    response.headers["Content-Security-Policy"] = "; ".join(f"{name} {value}" for name, value in policy.items())
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if not response.cache_control.immutable:
        response.headers["Cache-Control"] = "no-store"
    if site().url.startswith("https:"):
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response
