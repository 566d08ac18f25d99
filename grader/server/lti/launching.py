"""The way in from a platform: the login, the launch, and the choice of an assignment by Deep Linking."""

from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlencode

import jwt
from flask import Blueprint, abort, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException, OIDCException
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration

from grader.course.term import STUDENT_VIEW
from grader.errors import UsageError
from grader.i18n import LANGUAGES, _
from grader.intake import times
from grader.records import grants
from grader.records.facts import Extension
from grader.server import access
from grader.server.access import ANYONE, MARKERS, STAFF, open_to
from grader.server.lti import contexts, matching, people, protocol
from grader.server.lti.client import FOREIGN, MALFORMED, Failure
from grader.server.lti.platforms import Platform, id_of, origin, registered
from grader.server.lti.protocol import Launch
from grader.server.lti.scores import TOTAL
from grader.server.lti.tool import tool
from grader.server.pages import render
from grader.server.site import site

blueprint = Blueprint("lti", __name__, url_prefix="/lti")
LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")
PROBE = "grade-frame"
CANVAS_DUE = "$Canvas.assignment.dueAt.iso8601"


@blueprint.get("/keys")
@open_to(*ANYONE)
def keys() -> ResponseReturnValue:
    return {"keys": [Registration.get_jwk(tool().key_pair[1])]}


@blueprint.route("/login", methods=["GET", "POST"])
@open_to(*ANYONE)
def login() -> ResponseReturnValue:
    given = {name: request.values[name] for name in LOGIN_FIELDS if request.values.get(name)}
    found = [
        platform
        for platform in _platforms().values()
        if platform.issuer == given.get("iss") and platform.client_id == given.get("client_id", platform.client_id)
    ]
    if len(found) != 1:
        abort(400, _("This LMS is not registered with this course. Tell your instructor."))
    # A platform answers each login once, so a frame that keeps no cookie must be found out before it is asked.
    if protocol.in_frame() and PROBE not in request.cookies:
        if "probed" in request.args:
            return render("lti_new_tab.html", url=f"{url_for('.login')}?{urlencode(given)}")
        response = redirect(f"{url_for('.login')}?{urlencode(given | {'probed': '1'})}", 303)
        response.set_cookie(PROBE, "1", 60, secure=True, httponly=True, samesite="None", partitioned=True)
        return response
    try:
        return protocol.start_login(found[0])
    except OIDCException as error:
        abort(400, _cannot_launch(error))


@blueprint.post("/launch")
@open_to(*ANYONE)
def launch() -> ResponseReturnValue:
    platform, message = _checked()
    context, id_ = _identify(platform, message)
    who = access.sign_in(id_, framed_by=" ".join(platform.origins))
    session["launch"] = [context, message.sub, who.id]
    if (language := str(message.presentation.get("locale"))[:2]) in LANGUAGES:
        session.setdefault("language", language)
    if message.kind == "LtiDeepLinkingRequest":
        if who.role != STAFF:
            abort(403, _("Only an instructor can do this."))
        return render("lti_choose.html", platform=platform, launch=message, titles=_titles())
    if not message.custom.get("assignment"):
        return redirect(url_for("front.home"), 303)
    try:
        wanted = str(message.custom["assignment"])
        assignment = TOTAL if wanted == TOTAL else site().term.course.homework(wanted).id
    except UsageError:
        problem = _("This activity leads to `{name}`, which is not in the course. Tell your instructor.")
        abort(404, problem.format(name=message.custom["assignment"]))
    with site().store.writing() as db:
        new = contexts.remember_activity(db, context, message, assignment)
    if new:
        tool().recheck()
    if assignment == TOTAL:
        tool().recheck(who.id)
        return redirect(url_for("front.home"), 303)
    if who.role in MARKERS:
        return redirect(url_for("staff.dashboard", assignment=assignment), 303)
    homework = site().term.course.assignments[assignment]
    if homework.opens and not homework.is_open(g.arrived):
        opens = f"{times.shown(homework.opens, site().term.course.zone)} ({site().term.course.zone})"
        abort(403, _("This activity is not open yet. Come back at {time}.").format(time=opens))
    if who.id != STUDENT_VIEW:
        _follow_due_date(who.id, assignment, str(message.custom.get("due")))
        tool().recheck(who.id)
    return redirect(url_for("student.assignment", assignment=assignment), 303)


@blueprint.post("/choose")
@open_to(STAFF)
def choose() -> ResponseReturnValue:
    form, titles = request.form, _titles()
    platform, assignment = _platforms().get(form["platform"]), form["assignment"]
    if not platform or assignment not in titles:
        abort(400, _("This page is too old. Open it from the LMS again."))
    if origin(form["return_url"]) not in platform.origins:
        abort(400, str(Failure(FOREIGN, origin(form["return_url"]) or form["return_url"])))
    homework = site().term.course.assignments.get(assignment)
    points = (homework.entry.points or site().assignments[assignment].mark_scheme.max_score) if homework else 100
    resource = DeepLinkResource().set_url(tool().url("launch")).set_title(titles[assignment])
    resource.set_custom_params({"assignment": assignment, "due": CANVAS_DUE})
    resource.set_lineitem(LineItem().set_score_maximum(points).set_label(titles[assignment]))
    link = DeepLink(tool().registration(platform), form["deployment"], {"data": form.get("data")})
    claims = {name: value for name, value in link.get_message_jwt([resource]).items() if value is not None}
    g.form_action = " ".join(platform.origins)
    return render("lti_return.html", url=form["return_url"], token=link.encode_jwt(claims))  # type: ignore[no-untyped-call]


def end_withdrawn_launch() -> None:
    """Signs out a browser that came by a launch, unless its account is still that person in a connected course."""
    if "framed_by" in session:
        with site().store.reading() as db:
            admitted = "launch" in session and contexts.admits(db, *session["launch"])
        if not admitted:
            g.framed_by = session["framed_by"]  # so that the refusal can be read in the frame
            access.sign_out()


def _platforms() -> dict[str, Platform]:
    """Returns the registered platforms, and lets any of them show this response in a frame, even a refusal."""
    with site().store.reading() as db:
        platforms = registered(db)
    g.framed_by = " ".join(sorted({origin for platform in platforms.values() for origin in platform.origins}))
    return platforms


def _cannot_launch(error: Exception | str) -> str:
    message = _("The LMS could not sign you in. Go back to it and open the activity again. The reason: {reason}")
    return message.format(reason=error)


def _checked() -> tuple[Platform, Launch]:
    platforms = _platforms()
    # The cookie shows that this answers a login of this browser. Otherwise any page could put its words on ours.
    if "error" in request.form and protocol.has_state_cookie():
        abort(400, _cannot_launch(f"{request.form.get('error_description', '')} ({request.form['error']})"[:300]))
    try:
        platform = protocol.sender(platforms)
        if not platform:
            abort(400, _("This LMS is not registered with this course. Tell your instructor."))
        if not protocol.has_state_cookie():
            advice = _("This page is too old, or your browser blocks cookies. Open the activity again, in a new tab.")
            abort(400, advice)
        return platform, protocol.checked_launch(platform)
    except Failure as failure:
        abort(502, _cannot_launch(failure))
    except (LtiException, jwt.PyJWTError, *MALFORMED) as error:
        abort(400, _cannot_launch(error))


def _identify(platform: Platform, message: Launch) -> tuple[str, str]:
    """Returns the platform's course and our id of the person.

    A registration often covers a whole school, where any teacher can add the tool to any course. So a course of the
    platform counts only once a member of our staff has come from it.
    """
    course, context = site().term.course, id_of(platform.id, message.deployment, message.context.id)
    member = people.Member(
        user_id=message.sub,
        roles=message.roles,
        name=message.name,
        email=message.email or "",
        lis_person_sourcedid=message.lis.get("person_sourcedid") or "",
        ext_user_username=message.moodle.get("user_username") or "",
    )
    person = matching.NOBODY
    with site().store.writing() as db:
        connected = contexts.remember(db, platform, context, message)
        # Moodle's "Switch role to student" makes a member of staff launch as a learner.
        switched = member.studies and matching.matched_to(db, platform, message.sub) in course.staff
        if switched or (member.previews and not member.teaches):
            person = STUDENT_VIEW
        elif member.teaches or (connected and member.studies):
            people.remember(db, platform, [member])
            person = matching.person_of(db, course, platform, message.sub)
        if member.teaches and person in course.staff.keys() - course.assistants.keys() and not connected:
            connected = True
            contexts.set_connected(db, context, connected, by=person)
        if connected and not switched:
            people.enrol(db, context, member)
    if not (person and connected):
        access.sign_out()  # or else the frame would still belong to whoever used this browser before
        abort(403, _why_not(member, connected))
    return context, person


def _why_not(member: people.Member, connected: bool) -> str:
    if member.teaches:
        return _(
            "This course does not know you as staff yet. Sign in with your personal link, and match your account "
            "on the LMS page. Staff are named in the course file."
        )
    if not connected:
        return _("This activity is not ready. Ask your instructor to open it once.")
    return _("You are not in this course. Ask your instructor to add you.")


def _follow_due_date(student: str, assignment: str, text: str) -> None:
    """Canvas tells each student's own due date. Where there is none, the name of the variable arrives instead."""
    term = site().term
    with suppress(ValueError):
        due = times.read_time(text, term.course.zone)
        rules = term.transcript(student, as_student=True).standings[assignment].rules
        # Canvas sends 23:59 as 23:59:59, which is not an extension.
        if due >= rules.due + timedelta(minutes=1) and not rules.excused:
            with term.store.writing() as db:
                grants.extend(db, Extension(assignment=assignment, student=student, due=due), by="LMS")
            site().scores_changed(assignment, student)


def _titles() -> dict[str, str]:
    course = site().term.course
    titles = {id_: site().assignments[id_].mark_scheme.title or id_ for id_ in course.assignments}
    has_scheme = course.settings.categories or course.settings.letters or course.settings.drop_lowest
    return titles | ({TOTAL: _("The term's total")} if has_scheme else {})
