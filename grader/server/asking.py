"""Questions about a grade: a student asks, and the staff get a list and answer."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.marks import TEXT_LENGTH
from grader.course.term import STUDENT_VIEW
from grader.i18n import _
from grader.records import messages
from grader.server.access import MARKERS, STUDENT, open_to, visitor
from grader.server.pages import render
from grader.server.site import served_assignment, site

blueprint = Blueprint("asking", __name__)

UNANSWERED = 10
"""A student may send this many messages in a row."""


@blueprint.post("/assignments/<assignment>/questions")
@open_to(STUDENT)
def ask(assignment: str) -> ResponseReturnValue:
    served_assignment(assignment)
    if visitor().id == STUDENT_VIEW:
        abort(403, _("In Student View you cannot ask a question."))
    return _send(assignment, visitor().id, url_for("student.assignment", assignment=assignment) + "#thread")


@blueprint.post("/staff/questions/<assignment>/<path:student>")
@open_to(*MARKERS)
def answer(assignment: str, student: str) -> ResponseReturnValue:
    served_assignment(assignment)
    return _send(assignment, student, url_for("marking.student", assignment=assignment, student=student))


@blueprint.get("/staff/questions")
@open_to(*MARKERS)
def questions() -> ResponseReturnValue:
    """Those who have waited longest come first, and then the answered, the newest first."""
    by_age = sorted(own_threads().items(), key=lambda pair: pair[1][-1].id)
    return render(
        "questions.html",
        waiting=[pair for pair in by_age if not pair[1][-1].from_staff],
        answered=[pair for pair in reversed(by_age) if pair[1][-1].from_staff],
        people=site().term.people,
    )


def own_threads() -> dict[tuple[str, str], list[messages.Message]]:
    """Returns the threads that this member of staff may read."""
    with site().store.reading() as db:
        found = messages.threads(db)
    assignments = site().term.course.assignments
    return {key: thread for key, thread in found.items() if key[0] in assignments and visitor().sees(key[1])}


def _send(assignment: str, student: str, back: str) -> ResponseReturnValue:
    text = request.form.get("text", "").replace("\r\n", "\n").strip()
    with site().store.writing() as db:
        last = messages.thread(db, assignment, student)[-UNANSWERED:]
        if not text:
            problem = _("Write your message, then send it.")
        elif len(text) > TEXT_LENGTH:
            problem = _("The text is longer than the limit of {limit} characters.").format(limit=TEXT_LENGTH)
        elif [message.by for message in last] == [visitor().id] * UNANSWERED and visitor().id == student:
            problem = _("You have sent many messages. Wait for an answer, then write again.")
        else:
            problem = ""
            messages.add(db, assignment, student, text, by=visitor().id)
    if problem:
        flash(_("Not sent.") + f" {problem}", "bad")
        return render("not_sent.html", assignment=assignment, student=student, text=text, back=back), 400
    flash(_("Sent."), "good")
    return redirect(back, 303)
