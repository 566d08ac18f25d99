"""Who is asking, and whether a route is open to them. A route without a rule is open to nobody."""

from collections.abc import Callable
from typing import TypeVar

from flask import Flask, Response, abort, current_app, g, request, session
from flask.sessions import SecureCookieSessionInterface, SessionMixin
from msgspec import Struct

from grader.course.term import STUDENT_VIEW, Transcript
from grader.i18n import _
from grader.records import attempts, tokens
from grader.records.facts import StoredAttempt
from grader.server.site import site

STRANGER, STUDENT, ASSISTANT, STAFF = "stranger", "student", "assistant", "staff"
MARKERS = (ASSISTANT, STAFF)
"""STAFF alone is the instructors. A route that admits assistants must show only the students whom they see."""
ANYONE = (STRANGER, STUDENT, *MARKERS)

View = TypeVar("View", bound=Callable[..., object])


class Visitor(Struct, frozen=True):
    id: str = ""
    name: str = ""
    role: str = STRANGER
    sections: frozenset[str] | None = None
    """An assistant may be limited to these."""

    def sees(self, student: str) -> bool:
        """Tells whether this is a marker, and may read that student's records."""
        person = site().term.people.get(student)
        return bool(person and self.role in MARKERS and (self.sections is None or person.section in self.sections))


class Rule(Struct, frozen=True):
    roles: tuple[str, ...]
    bearer: bool


def open_to(*roles: str, bearer: bool = False) -> Callable[[View], View]:
    """Says which roles may use a route, and goes under the route's decorator.

    With `bearer`, the Authorization header signs in and cookies do not.
    """

    def mark(view: View) -> View:
        vars(view)["rule"] = Rule(roles, bearer)
        return view

    return mark


def visitor() -> Visitor:
    found: Visitor = g.get("visitor", Visitor())
    return found


def may(endpoint: str) -> bool:
    """Tells whether a route is open to the visitor's role."""
    rule: Rule | None = getattr(current_app.view_functions[endpoint], "rule", None)
    return bool(rule and visitor().role in rule.roles)


def own_students(about: str = "") -> list[Transcript]:
    """Returns the transcripts of those in the roster whom this marker sees. `about` is as for `Term.transcripts`."""
    return [transcript for transcript in site().term.enrolled(about=about) if visitor().sees(transcript.student)]


def seen_attempt(id_: int) -> tuple[StoredAttempt, str]:
    """Returns an attempt, with a student whose work it is and whom this marker sees. Any other does not exist."""
    with site().store.reading() as db:
        attempt = attempts.get(db, id_) or abort(404)
    owners = (attempt.student, *site().term.team(attempt.student, attempt.assignment).members)
    return attempt, next(filter(visitor().sees, owners), None) or abort(404)


def person(id_: str | None) -> Visitor:
    """Returns the visitor with this id.

    The course's files decide the role at each request, so whoever is taken out of them is out at once.
    """
    course = site().term.course
    if id_ in course.assistants:
        return Visitor(id_, course.staff[id_], ASSISTANT, course.assistants[id_])
    if id_ in course.staff:
        return Visitor(id_, course.staff[id_], STAFF)
    if id_ in course.students and id_ not in site().term.disputed:
        return Visitor(id_, course.students[id_].name or id_, STUDENT)
    return Visitor(STUDENT_VIEW, _("Student View"), STUDENT) if id_ == STUDENT_VIEW else Visitor()


def owner_of(token: str, kind: str) -> Visitor:
    if not token:
        return Visitor()
    with site().store.reading() as db:
        return person(tokens.owner(db, token, kind))


def sign_in(id_: str, *, framed_by: str = "") -> Visitor:
    """Starts a person's session.

    `framed_by` lists the origins that may show this visit's pages in a frame, with spaces between.
    """
    who = person(id_)
    if who.role == STRANGER:
        abort(403, _("You are not in this course. Ask your instructor to add you."))
    sign_out()
    with site().store.writing() as db:
        session["token"] = tokens.for_browser(db, id_)
    if framed_by:
        session["framed_by"] = framed_by
        in_frame = request.headers.get("Sec-Fetch-Dest") == "iframe"
        session["cross_site"] = in_frame and request.headers.get("Sec-Fetch-Site") != "none"
    g.visitor = who
    return who


def sign_out() -> None:
    if token := session.get("token"):
        with site().store.writing() as db:
            tokens.forget(db, token)
    for key in set(session) - {"language"}:
        del session[key]


def check_access() -> None:
    rule: Rule | None = getattr(current_app.view_functions.get(request.endpoint or ""), "rule", None)
    if rule and rule.bearer:
        header = request.authorization
        g.visitor = owner_of((header.token or "") if header and header.type == "bearer" else "", tokens.LINK)
    else:
        g.visitor = owner_of(session.get("token", ""), tokens.BROWSER)
    if request.routing_exception:
        return
    if rule and visitor().role in rule.roles:
        student = (request.view_args or {}).get("student")
        if student is not None and not visitor().sees(student):
            abort(404)
        return
    if visitor().role == STRANGER:
        abort(401, _("You are not signed in, or your link no longer works. Ask your instructor for a new link."))
    if visitor().role == STUDENT:
        abort(403, _("Only the staff can do this."))
    abort(
        403, _("Only an instructor can do this.") if rule and STAFF in rule.roles else _("Only students can do this.")
    )


class Sessions(SecureCookieSessionInterface):
    """A frame in another site gets no SameSite=Lax cookie, so there the cookie is one that only that site can use."""

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        """Deletes a cookie of the other kind. A browser keeps both, and sends both if the LMS shares our domain."""
        if response.cache_control.immutable:  # it is the same for everyone, whatever their cookie
            return
        before = self.open_session(app, request) if session.modified else None
        if before and (partitioned := bool(before.get("cross_site"))) != self.get_cookie_partitioned(app):
            name, path = self.get_cookie_name(app), self.get_cookie_path(app)
            response.delete_cookie(name, path, partitioned=partitioned, samesite="None" if partitioned else "Lax")
        super().save_session(app, session, response)

    def get_cookie_partitioned(self, app: Flask) -> bool:
        return bool(session.get("cross_site"))

    def get_cookie_samesite(self, app: Flask) -> str:
        return "None" if self.get_cookie_partitioned(app) else "Lax"

    def get_cookie_secure(self, app: Flask) -> bool:
        return self.get_cookie_partitioned(app) or site().url.startswith("https:")
