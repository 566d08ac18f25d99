"""The staff's pages about the whole class: the dashboard, the term, gradebooks, extensions, regrades and releases."""

from collections import Counter
from collections.abc import Callable

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from grader.course import regrading
from grader.course.extensions import read_due, refuse_if_excused, whom, without_longer
from grader.course.rows import left_to_mark, student_row
from grader.course.teams import BY_TEAM
from grader.course.term import Transcript
from grader.errors import UsageError
from grader.i18n import _, localised
from grader.intake import times
from grader.publish import term_books
from grader.publish.book import warnings_about_totals
from grader.publish.dashboard import Links, render_dashboard
from grader.publish.gradebook import Gradebook
from grader.publish.term_page import term_page
from grader.records import grants, mark_schemes, snapshots
from grader.records import queue as waiting
from grader.records.facts import WAITING, Extension
from grader.server import presence
from grader.server.access import MARKERS, STAFF, open_to, own_students, visitor
from grader.server.asking import own_threads
from grader.server.assignments import ServedAssignment
from grader.server.pages import download, render
from grader.server.queue import queue
from grader.server.site import served_assignment, site

blueprint = Blueprint("staff", __name__, url_prefix="/staff")

BOOKS: dict[str, Callable[[list[Transcript]], bytes]] = {
    "term.csv": term_books.term_csv,
    "term.xlsx": term_books.term_xlsx,
    "term-canvas.csv": lambda transcripts: term_books.canvas_csv(transcripts, site().term.disputed)[0],
}


@blueprint.get("")
@open_to(*MARKERS)
def overview() -> ResponseReturnValue:
    term, revision, leads = site().term, _revision(), visitor().role == STAFF
    enrolled = own_students()
    presence.leave()
    with term.store.reading() as db:
        backlog = waiting.backlog(db)
        moved = {id_: len(regrading.moved(db, id_)) for id_ in term.course.assignments}
        offers = {id_: _on_offer(db, id_) for id_ in term.course.assignments}
    return render(
        "overview.html",
        revision=revision,
        standings={id_: [transcript.standings[id_] for transcript in enrolled] for id_ in term.course.assignments},
        titles={id_: _title(served_assignment(id_)) for id_ in term.course.assignments},
        left_to_mark=Counter(
            id_
            for transcript in enrolled
            for id_, standing in transcript.standings.items()
            if standing.sum.by_hand and left_to_mark(standing)
        ),
        asked=Counter(assignment for (assignment, _student), said in own_threads().items() if not said[-1].from_staff),
        backlog=backlog,
        moved=moved,
        offers=offers,
        leads=leads,
        disputes=term.disputes(),
        books=BOOKS,
        problems=list(site().problems.values()),
        warnings=warnings_about_totals(term, enrolled) + term_books.canvas_csv(enrolled)[1] if leads else [],
    )


@blueprint.get("/state")
@open_to(*MARKERS)
def state() -> ResponseReturnValue:
    return {"state": _revision()}


@blueprint.get("/term")
@open_to(STAFF)
def term() -> ResponseReturnValue:
    term, top = site().term, render("staff_note.html", revision=_revision(), served=None)
    return "".join(term_page(term, term.transcripts(), _page_of, top)).encode(errors="replace")


@blueprint.get("/gradebooks/<name>")
@open_to(STAFF)
def gradebook(name: str) -> ResponseReturnValue:
    return download(name, BOOKS[name](site().term.enrolled())) if name in BOOKS else abort(404)


@blueprint.get("/assignments/<assignment>")
@open_to(*MARKERS)
def dashboard(assignment: str) -> ResponseReturnValue:
    served = served_assignment(assignment)
    top = render("staff_note.html", revision=_revision(), served=served)
    rows = [student_row(transcript, assignment) for transcript in own_students(about=assignment)]
    presence.leave()
    links = Links(lambda row: url_for("marking.student", assignment=assignment, student=row.key))
    book = Gradebook(served.exercise, served.mark_scheme.max_score, rows, {})
    page = "".join(render_dashboard(book, links, top, presence.others(assignment)))
    return page.encode(errors="replace")


@blueprint.get("/assignments/<assignment>/settings")
@open_to(STAFF)
def settings(assignment: str) -> str:
    served, term = served_assignment(assignment), site().term
    with term.store.reading() as db:
        granted, released, backlog = grants.extensions(db), grants.released(db), waiting.backlog(db)
        moved, on_offer = regrading.moved(db, assignment), _on_offer(db, assignment)
        under_way = assignment in snapshots.regrading(db)
        left_behind = mark_schemes.left_behind(db, assignment)
    return render(
        "settings.html",
        served=served,
        title=_title(served),
        homework=term.course.assignments[assignment],
        granted=[extension for extension in granted if extension.assignment == assignment],
        in_file=[extension for extension in term.extensions if extension.assignment == assignment],
        released=assignment in released,
        backlog=backlog,
        moved=moved,
        under_way=under_way,
        on_offer=on_offer,
        left_behind=left_behind,
        people=term.people,
        sections=sorted(term.directory.sections.values()),
        teams=sorted({BY_TEAM + team.name for team in term.teams.get(assignment, {}).values()}),
    )


@blueprint.post("/assignments/<assignment>/extensions")
@open_to(STAFF)
def extend(assignment: str) -> ResponseReturnValue:
    term, due_for_all = site().term, site().term.course.assignments[served_assignment(assignment).id].due
    try:
        whose = whom(request.form.get("who", "").strip(), "", term.directory, term.teams.get(assignment, {}))
        due = read_due(request.form.get("due", "").strip(), term.course)
        if due and due <= due_for_all:
            message = _("An extension must end after the due time, {due}.")
            raise UsageError(message.format(due=times.shown(due_for_all, term.course.zone)))
        with term.store.writing() as db:
            asked = [Extension(assignment=assignment, student=who, section=section, due=due) for who, section in whose]
            for extension in without_longer(asked, grants.extensions(db)):
                refuse_if_excused(extension, term.extensions + grants.extensions(db), term.people)
                grants.extend(db, extension, by=visitor().id)
    except UsageError as error:
        flash(str(error)[:500], "bad")
        return settings(assignment), 400
    return _done(assignment, _("Saved."))


@blueprint.post("/assignments/<assignment>/extensions/revoke")
@open_to(STAFF)
def revoke(assignment: str) -> ResponseReturnValue:
    student, section = request.form.get("student", ""), request.form.get("section", "")
    extension = Extension(assignment=served_assignment(assignment).id, student=student, section=section, due=None)
    with site().store.writing() as db:
        grants.revoke(db, extension, by=visitor().id)
    return _done(assignment, _("Removed."))


@blueprint.post("/assignments/<assignment>/items")
@open_to(STAFF)
def move_marks(assignment: str) -> ResponseReturnValue:
    served, old, new = served_assignment(assignment), request.form.get("old", ""), request.form.get("new", "")
    try:
        with site().store.writing() as db:
            mark_schemes.move_marks(db, served.id, old, new, by=visitor().id)
    except UsageError as error:
        flash(str(error), "bad")
        return settings(assignment), 400
    return _done(assignment, _("Saved."))


@blueprint.post("/assignments/<assignment>/regrade")
@open_to(STAFF)
def regrade(assignment: str) -> ResponseReturnValue:
    served = served_assignment(assignment)
    if served.files.changed():
        abort(409, site().problems.get(assignment) or _("The assignment was just edited. Try again in a moment."))
    upgrade = "all" in request.form
    regrading.start(site().term, assignment, served.exercise, served.job, by=visitor().id, retry=True, upgrade=upgrade)
    with site().store.reading() as db:
        count = waiting.backlog(db).get((assignment, WAITING), 0)
    queue().wake()
    message = _("Attempts to grade again: {count}.") if count else _("Every attempt is already up to date.")
    return _done(assignment, message.format(count=count))


@blueprint.post("/assignments/<assignment>/release")
@open_to(STAFF)
def release(assignment: str) -> ResponseReturnValue:
    served = served_assignment(assignment)
    with site().store.writing() as db:
        grants.release(db, served.id, by=visitor().id, shown=request.form.get("shown") == "1")
    return _done(assignment, _("Saved."))


def _page_of(assignment: str, student: str) -> str:
    if student:
        return url_for("marking.student", assignment=assignment, student=student)
    return url_for(".dashboard", assignment=assignment)


def _done(assignment: str, message: str) -> ResponseReturnValue:
    site().scores_changed(assignment)
    flash(message, "good")
    return redirect(url_for(".settings", assignment=assignment), 303)


def _on_offer(db: Connection, assignment: str) -> int:
    return regrading.on_offer(
        db, site().term.course.assignments[assignment], served_assignment(assignment).job.fingerprint
    )


def _title(served: ServedAssignment) -> str:
    return localised(served.exercise.assignment.title)


def _revision() -> str:
    with site().store.reading() as db:
        return waiting.revision(db)
