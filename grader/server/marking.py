"""Marking one student: their staff page, with the rubric and a form for comments beside their work."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlencode

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from msgspec.structs import replace

from grader.course.assessment import EXCLUSIONS
from grader.course.rows import left_to_mark, student_row
from grader.course.standing import Standing
from grader.course.term import Transcript
from grader.errors import UsageError
from grader.feedback.highlighting import highlighted, source_file
from grader.feedback.page import code, draw
from grader.feedback.record import Feedback
from grader.feedback.text import visible
from grader.i18n import _, localised
from grader.intake.documents import PICTURES
from grader.model.project import Submission
from grader.model.sums import StaffMark, number
from grader.publish.dashboard import navigation
from grader.publish.pages import as_worded_now, banner_of, without_verdict
from grader.publish.written import written_answers
from grader.records import attempts, marks, results
from grader.records.facts import StoredMark
from grader.server import presence
from grader.server.access import MARKERS, open_to, own_students, visitor
from grader.server.assignments import ServedAssignment
from grader.server.mark_forms import FIELDS, MarkForm, groups_in, marks_of, newest_of, points_for, versions
from grader.server.pages import render
from grader.server.site import served_assignment, site

blueprint = Blueprint("marking", __name__, url_prefix="/staff")

BLANK = dict.fromkeys(FIELDS, "")
REUSABLE = 100


@blueprint.get("/assignments/<assignment>/students/<path:student>")
@open_to(*MARKERS)
def student(assignment: str, student: str) -> ResponseReturnValue:
    return _page(served_assignment(assignment), student, BLANK)


@blueprint.post("/assignments/<assignment>/students/<path:student>")
@open_to(*MARKERS)
def save(assignment: str, student: str) -> ResponseReturnValue:
    """Saves the marking form.

    After a refusal the form still holds what was typed, and saving it again is a choice made knowingly.
    """
    served, action = served_assignment(assignment), request.form.get("action", "save")
    typed = {name: request.form.get(name, "").replace("\r\n", "\n").strip() for name in FIELDS}
    if action in ("save", "next") and not any(typed[name] for name in ("mark", "item", "points", "comment", "final")):
        return _onward(assignment, student, action)  # the rubric has saved itself, and nothing else was typed
    standing = site().term.transcript(student).standings[assignment]
    try:
        with site().store.writing() as db:
            form = MarkForm(db, student, standing, typed)
            if action in ("except", "include"):
                form.set_excepted(action == "except")
            else:
                {"give": form.give, "remove": form.remove}.get(action, form.save)()
    except UsageError as refusal:
        why = refusal.naming(site().term.course.staff) if isinstance(refusal, marks.Conflict) else refusal
        flash(_("Not saved.") + f" {why}"[:800], "bad")
        if isinstance(refusal, marks.Conflict):
            now = refusal.current
            typed |= {"mark": str(now.id), "version": str(now.version)} if now else {"mark": "", "version": ""}
            typed["points"] = typed["points"] or number(now.mark.points if now else None)
        page = _page(served, student, typed if action in ("save", "next") else BLANK)
        return page, 409 if isinstance(refusal, marks.Conflict) else 400
    site().scores_changed(assignment, None if form.group else student)
    _say_what_happened(assignment, action, form)
    return _onward(assignment, student, action)


@blueprint.get("/assignments/<assignment>/next")
@open_to(*MARKERS)
def next_unmarked(assignment: str) -> ResponseReturnValue:
    """Goes to the next student in the roster's order who is left to mark, and whom nobody else has open."""
    served, after = served_assignment(assignment), request.args.get("after")
    everyone = own_students(about=served.id)
    start = next((at + 1 for at, one in enumerate(everyone) if one.student == after), 0)
    left = [
        transcript.student
        for transcript in everyone[start:] + everyone[:start]
        if left_to_mark(transcript.standings[served.id])
    ]
    taken = presence.others(assignment)
    if free := next((student for student in left if student not in taken and student != after), None):
        presence.arrive(assignment, free)
        return redirect(url_for(".student", assignment=assignment, student=free))
    if left:
        flash(_("Nobody else is free to be marked. Left to mark: {count}.").format(count=len(left)), "")
    else:
        flash(_("Everyone who handed in has been marked."), "good")
    return redirect(url_for("staff.dashboard", assignment=assignment))


@blueprint.get("/markers/<assignment>/<path:student>")
@open_to(*MARKERS)
def markers(assignment: str, student: str) -> ResponseReturnValue:
    """An open page says that it is still there, and learns who else is."""
    presence.arrive(served_assignment(assignment).id, student)
    return {"others": presence.others(assignment).get(student, [])}


def _onward(assignment: str, student: str, action: str) -> ResponseReturnValue:
    """Redirects to the page that follows a save.

    Only the dashboard's script can apply its filter, so with one the way to the next student leads through it.
    """
    if action != "next":
        return redirect(url_for(".student", assignment=assignment, student=student), 303)
    if wanted := parse_qsl(request.form.get("filter", "")):
        state = urlencode([*wanted, ("student", student)])
        return redirect(url_for("staff.dashboard", assignment=assignment, onward=1) + f"#{state}", 303)
    return redirect(url_for(".next_unmarked", assignment=assignment, after=student) + "#", 303)


def _say_what_happened(assignment: str, action: str, form: MarkForm) -> None:
    said = _("Removed.") if action == "remove" else _("Saved.")
    if form.group:
        reached = _members(site().term.enrolled(about=assignment), assignment, form.group) - form.excepted
        said += " " + _("Students affected: {count}.").format(count=len(reached))
    if action != "give":  # the rubric itself shows that
        flash(said, "good")
    if form.passed_over:
        names = ", ".join(map(site().term.name_of, form.passed_over))
        flash(_("Not changed for {names}, who have a mark of their own or another marker.").format(names=names), "")


def _members(everyone: list[Transcript], assignment: str, group: str) -> set[str]:
    def is_in(standing: Standing) -> bool:
        return group in groups_in(standing) or any(mark.target == group for mark in standing.sum.marks)

    return {transcript.student for transcript in everyone if is_in(transcript.standings[assignment])}


def _page(served: ServedAssignment, student: str, typed: dict[str, str]) -> bytes:
    presence.arrive(served.id, student)
    everyone = own_students(about=served.id)
    transcript = next((other for other in everyone if other.student == student), None) or site().term.transcript(
        student
    )
    standing, row = transcript.standings[served.id], student_row(transcript, served.id)
    with site().store.reading() as db:
        views, work = results.feedback(db, row.attempt), attempts.submission_of(db, row.attempt)
        documents = attempts.documents_of(db, row.attempt)
        given, all_marks = marks_of(db, student, standing), marks.all_marks(db, assignment=served.id)
    feedback = (
        as_worded_now(views("detail"), served.exercise)
        if views
        else without_verdict(localised(served.exercise.assignment.title), row)
    )
    groups = groups_in(standing, translated=False) + [stored.mark.target for stored in given if stored.for_group]
    items = {item: points_for(item, given) for item in standing.rules.mark_scheme.by_hand}
    panel = render(
        "marking.html",
        served=served,
        student=student,
        standing=standing,
        shown=row.attempt,
        newest=newest_of(standing),
        typed=typed,
        given=given,
        items=items,
        versions=versions,
        groups={group: _members(everyone, served.id, group) for group in groups},
        earlier=_earlier_comments(all_marks),
        left=sum(left_to_mark(transcript.standings[served.id]) for transcript in everyone),
        others=presence.others(served.id).get(student, []),
        written=written_answers(documents, lambda path: url_for("attempts.document", id_=row.attempt, name=path)),
        other_files=_other_files(served, work, feedback, standing.sum.marks) if work else {},
        paths=[path for path in work.project if not path.lower().endswith(PICTURES)] if work else [],
        exclusions=EXCLUSIONS,
    )
    top = render("top.html") + str(navigation(row, url_for("staff.dashboard", assignment=served.id)))
    return draw(feedback, row.sum, banner=banner_of(row), top=top, panel=panel, served=True).encode(errors="replace")


def _earlier_comments(given: list[StoredMark]) -> list[tuple[str, float | None, str]]:
    """Returns the commonest comments with their items and points, but none on a student whom the marker may not see."""
    usable = [
        stored.mark
        for stored in given
        if not stored.out_of and (stored.for_group or visitor().sees(stored.mark.target))
    ]
    used = Counter((mark.item, mark.points, mark.comment) for mark in usable if mark.comment)
    return [parts for parts, _count in used.most_common(REUSABLE)]


def _other_files(
    served: ServedAssignment, work: Submission, feedback: Feedback, given: Sequence[StaffMark]
) -> dict[str, Markup]:
    """The listings of the text files that the feedback does not show, such as data and notes."""
    language, shown = served.exercise.registry.language_of(work.name), {file.path for file in feedback.files}
    listings = {}
    for index, (path, data) in enumerate(work.project.items()):
        text = language.text(data)
        if visible(path) not in shown and "\0" not in text and not path.lower().endswith(PICTURES):
            file = replace(source_file(path, text), offset=-index)  # no step of a replay is in it
            syntax = language.syntax if path.endswith(language.suffixes) else ""
            listings[file.path] = code(file, highlighted([file], syntax)[0], given)
    return listings
