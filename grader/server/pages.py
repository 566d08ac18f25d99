"""Renders the site's own pages, and gives every response the headers that limit what a browser does with it."""

import base64
import hashlib
import io
import re
from functools import cache
from pathlib import Path
from typing import Any

from flask import Response, g, get_flashed_messages, request, send_file, session, url_for
from flask_wtf.csrf import generate_csrf

from grader.feedback.page import script
from grader.feedback.templating import environment
from grader.intake import times
from grader.model.sums import number
from grader.publish import dashboard
from grader.server.access import visitor
from grader.server.site import site

HERE = Path(__file__).parent
FOLDERS = (HERE / "templates", HERE / "static", HERE / "lti" / "templates", HERE / "lti" / "static")


def render(template: str, **values: Any) -> str:
    course = site().term.course
    shared = {
        "course": course,
        "visitor": visitor(),
        "request": request,
        "url_for": url_for,
        "csrf_token": generate_csrf,
        "messages": lambda: get_flashed_messages(with_categories=True),
        "staff_links": site().staff_links,
        "when": lambda time: times.shown(time, course.zone),
        "figure": number,
    }
    page = environment(*FOLDERS).get_template(template).render(shared | values)
    return page.encode(errors="replace").decode()


def with_menu(page: bytes, top: str) -> str:
    """Puts the site's menu at the top of a page that was made as a file, such as the dashboard."""
    text = re.sub(r'<meta http-equiv="Content-Security-Policy"[^>]*>', "", page.decode(), count=1)
    # Such a page ends with its script. No student's text comes that far down.
    if closing := re.fullmatch(r"(?s)(.*)</script>\s*</body>\s*</html>\s*", text.rpartition("<script>")[2]):
        g.scripts = script_hash(closing[1])
    return text.replace("<body>", "<body>" + top, 1)


def download(name: str, data: bytes) -> Response:
    """Sends a file that the browser saves and never shows, whatever it holds."""
    return send_file(io.BytesIO(data), "application/octet-stream", True, name.rpartition("/")[2])


def script_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@cache
def _our_scripts() -> str:
    """Pages hold their scripts inline, and Jinja's `include` drops a file's last newline."""
    files = [*sorted(HERE.glob("**/static/*.js")), dashboard.HERE / "static" / "navigation.js"]
    texts = [file.read_text("utf-8") for file in files]
    return " ".join([*(script_hash(text.removesuffix("\n")) for text in texts), script_hash(script())])


def protect(response: Response) -> Response:
    """A view may set `g.scripts`, `g.form_action` and `g.framed_by` to allow more."""
    policy = {
        "default-src": "'none'",
        "script-src": f"{_our_scripts()} {g.get('scripts', '')}".strip(),
        "style-src": "'unsafe-inline'",
        "img-src": "data:",
        "connect-src": "'self'",
        "base-uri": "'none'",
        "form-action": g.get("form_action", "'self'"),
        "frame-ancestors": g.get("framed_by") or session.get("framed_by") or "'none'",
    }
    response.headers["Content-Security-Policy"] = "; ".join(f"{name} {value}" for name, value in policy.items())
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-store"
    if site().url.startswith("https:"):
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response
