"""The staff's page about the LMS: scores that have not arrived, people who do not match, courses and platforms."""

from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, Row, select

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.records.tables import lti_accounts, lti_contexts, lti_learners, lti_links, lti_scores
from grader.server.access import STAFF, open_to, visitor
from grader.server.lti import contexts, matching, people, platforms, registering, scores
from grader.server.lti.client import explained
from grader.server.lti.tool import tool
from grader.server.pages import render
from grader.server.site import site

blueprint = Blueprint("lti_staff", __name__, url_prefix="/lti")
ROWS_SHOWN = 200


@blueprint.before_app_request
def warn_of_failures() -> None:
    """Warns of scores that were not delivered and of matches that wait, on the pages that the staff open first."""
    if request.endpoint in ("staff.overview", "staff.dashboard") and visitor().role == STAFF:
        failed = scores.waiting(site().term.course.assignments).where(lti_scores.c.problem != "")
        with site().store.reading() as db:
            if db.execute(failed.limit(1)).first():
                flash(_("Some scores have not reached the LMS. The LMS page lists them."), "bad")
            if _doubts(db):
                flash(_("Some accounts of the LMS wait for your approval. The LMS page lists them."), "bad")


@blueprint.get("/")
@open_to(STAFF)
def page() -> ResponseReturnValue:
    course = site().term.course
    with site().store.reading() as db:
        learners = _learners(db)
        teachers = db.execute(select(lti_accounts).filter_by(teaches=True).order_by(lti_accounts.c.name)).all()
        values = {
            "platforms": platforms.registered(db),
            "contexts": db.execute(select(lti_contexts).order_by(lti_contexts.c.title)).all(),
            "links": db.execute(select(lti_links).order_by(lti_links.c.title)).all(),
            "waiting": db.execute(scores.waiting(course.assignments)).all()[::-1],
        }
        doubts = _doubts(db)
    in_doubt = {account for account, _person in doubts.values()}
    accounts = list(dict.fromkeys([*teachers, *learners]))
    sought, present = request.args.get("find", "").strip(), {learner.person for learner in learners}
    return render(
        "lti.html",
        **values,
        unmatched=[account for account in accounts if matching.is_open(course, account) and account not in in_doubt],
        doubts=doubts,
        plain=[_key(*pair) for pair in matching.uncontested(list(doubts.values())) if pair[1] in course.students],
        sought=sought,
        found=[account for account in accounts if sought and sought.casefold() in _words(account)],
        absent=[student for student in course.students if student not in present],
        rows_shown=ROWS_SHOWN,
        explained=explained,
        tool_url=tool().url,
        required=registering.REQUIRED,
        optional=registering.OPTIONAL,
    )


@blueprint.get("/roster.csv")
@open_to(STAFF)
def roster() -> ResponseReturnValue:
    """Returns the students of the connected courses as CSV.

    Whoever is in our roster keeps their id, and so their records.
    """
    with site().store.reading() as db:
        found = matching.roster_rows(site().term.course, _learners(db), db.execute(select(lti_accounts)).all())
    rows = [[spreadsheet_safe(cell) for cell in row] for row in found]
    headers = {"Content-Disposition": "attachment; filename=roster.csv"}
    return Response(csv_bytes([["id", "name", "email", "section"], *rows]), 200, headers, "text/csv")


@blueprint.post("/refresh")
@open_to(STAFF)
def refresh() -> ResponseReturnValue:
    people.fetch_members(tool(), now=True)
    return _done()


@blueprint.post("/retry")
@open_to(STAFF)
def retry() -> ResponseReturnValue:
    with site().store.writing() as db:
        scores.retry_now(db)
    flash(_("They are being sent again. Reload this page in a moment."), "good")
    return _done()


@blueprint.post("/match")
@open_to(STAFF)
def match() -> ResponseReturnValue:
    term, who = site().term, request.form["person"].strip()
    if who and who not in term.course.staff:
        try:
            who = term.directory.student(who)
        except UsageError:
            abort(400, _("`{id}` is not the id of a student or of staff. Go back and check it.").format(id=who))
    with site().store.writing() as db:
        query = select(lti_accounts).filter_by(platform=request.form["platform"], sub=request.form["sub"])
        matching.assign(db, db.execute(query).first() or abort(404), who, by=visitor().id)
    return _done()


@blueprint.post("/approve")
@open_to(STAFF)
def approve() -> ResponseReturnValue:
    """Makes the chosen matches that are still on offer, or refuses their accounts."""
    keys = set(" ".join(request.form.getlist("match")).split())
    with site().store.writing() as db:
        chosen = [pair for key, pair in _doubts(db).items() if key in keys]
        if "refuse" in request.form:
            chosen = list(dict.fromkeys((account, matching.NOBODY) for account, _person in chosen))
        elif len(matching.uncontested(chosen)) < len(chosen):
            abort(400, _("A person can have only one account, and an account only one person. Go back and choose one."))
        for account, person in chosen:
            matching.assign(db, account, person, by=visitor().id)
    return _done()


@blueprint.post("/connect")
@open_to(STAFF)
def set_connected() -> ResponseReturnValue:
    with site().store.writing() as db:
        context = db.scalar(select(lti_contexts.c.id).filter_by(id=request.form["context"])) or abort(404)
        contexts.set_connected(db, context, request.form["connected"] == "yes", by=visitor().id)
    return _done()


@blueprint.post("/forget-activity")
@open_to(STAFF)
def forget_activity() -> ResponseReturnValue:
    with site().store.writing() as db:
        link = db.execute(select(lti_links).filter_by(id=request.form["link"])).first() or abort(404)
        contexts.forget_activity(db, link, by=visitor().id)
    return _done()


@blueprint.post("/remove")
@open_to(STAFF)
def remove() -> ResponseReturnValue:
    with site().store.writing() as db:
        platforms.remove(db, platforms.registered(db).get(request.form["platform"]) or abort(404), by=visitor().id)
    return _done()


def _done() -> ResponseReturnValue:
    tool().recheck()
    return redirect(url_for(".page"), 303)


def _learners(db: Connection) -> list[Row[Any]]:
    query = select(lti_accounts).distinct().join(lti_learners, lti_learners.c.sub == lti_accounts.c.sub)
    here = (lti_contexts.c.id == lti_learners.c.context) & (lti_contexts.c.platform == lti_accounts.c.platform)
    return list(db.execute(query.join(lti_contexts, here & lti_contexts.c.connected).order_by(lti_accounts.c.name)))


def _doubts(db: Connection) -> dict[str, tuple[Row[Any], str]]:
    """Returns the matches that wait for approval, by the key that names each in a form."""
    accounts = db.execute(select(lti_accounts).order_by(lti_accounts.c.name)).all()
    return {_key(*pair): pair for pair in matching.claims(site().term.course, accounts)} if accounts else {}


def _key(account: Row[Any], person: str) -> str:
    return platforms.id_of(account.platform, account.sub, person)


def _words(account: Row[Any]) -> str:
    return " ".join([account.name, account.number, account.login, account.email, account.person or ""]).casefold()
