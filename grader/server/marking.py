"""Marking one student: their staff page, with a form for comments and points beside the code."""

from collections import Counter
from collections.abc import Sequence

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from msgspec.structs import replace
from sqlalchemy import Connection

from grader.course.marks import check_reserved, groups_of, typed_mark
from grader.course.rows import student_row
from grader.course.standing import EXCLUSIONS, Standing
from grader.course.term import Transcript
from grader.errors import UsageError
from grader.feedback.listing import highlighted, source_file
from grader.feedback.page import code, draw
from grader.feedback.record import Feedback
from grader.feedback.text import visible
from grader.i18n import _, localised
from grader.model.project import Submission
from grader.model.sums import Mark, number
from grader.publish.dashboard import navigation
from grader.publish.pages import as_worded_now, whose, without_verdict
from grader.records import attempts, marks, results
from grader.records.facts import Attempt, StoredMark
from grader.server.access import STAFF, open_to, visitor
from grader.server.assignments import ServedAssignment
from grader.server.pages import render
from grader.server.site import served_assignment, site

blueprint = Blueprint("marking", __name__, url_prefix="/staff")

FIELDS = ("target", "item", "points", "comment", "file", "line", "mark", "version", "final")
REUSABLE = 100


@blueprint.get("/assignments/<assignment>/students/<path:student>")
@open_to(STAFF)
def student(assignment: str, student: str) -> ResponseReturnValue:
    return _page(served_assignment(assignment), _transcript(student), dict.fromkeys(FIELDS, ""))


@blueprint.post("/assignments/<assignment>/students/<path:student>")
@open_to(STAFF)
def save(assignment: str, student: str) -> ResponseReturnValue:
    """After a refusal the form still holds what was typed, and saving it again is a choice made knowingly."""
    served, transcript = served_assignment(assignment), _transcript(student)
    typed = {name: request.form.get(name, "").replace("\r\n", "\n").strip() for name in FIELDS}
    removing = request.form.get("action") == "remove"
    try:
        with site().store.writing() as db:  # a refusal rolls back whatever was written
            if removing:
                _remove(db, served, transcript, typed)
            else:
                _write(db, served, transcript, typed)
    except UsageError as refusal:
        flash(_("Not saved.") + f" {refusal}"[:800], "bad")
        if isinstance(refusal, marks.Conflict):
            now = refusal.current
            typed |= {"mark": str(now.id), "version": str(now.version)} if now else {"mark": "", "version": ""}
        page = _page(served, _transcript(student), dict.fromkeys(FIELDS, "") if removing else typed)
        return page, 409 if isinstance(refusal, marks.Conflict) else 400
    site().scores_changed(assignment, student if typed["target"] in ("", student) else None)
    flash(_("Removed.") if removing else _("Saved."), "good")
    if request.form.get("action") == "next":
        return redirect(url_for(".next_unmarked", assignment=assignment, after=student), 303)
    return redirect(url_for(".student", assignment=assignment, student=student), 303)


@blueprint.get("/assignments/<assignment>/next")
@open_to(STAFF)
def next_unmarked(assignment: str) -> ResponseReturnValue:
    """Goes to the next unmarked student in the roster's order, and wraps around at its end."""
    served, everyone, after = served_assignment(assignment), site().term.enrolled(), request.args.get("after")
    start = next((at + 1 for at, each in enumerate(everyone) if each.student == after), 0)
    for each in everyone[start:] + everyone[:start]:
        if _unmarked(each.standings[served.id]):
            return redirect(url_for(".student", assignment=assignment, student=each.student))
    flash(_("Everyone who handed in has been marked."), "good")
    return redirect(url_for("staff.dashboard", assignment=assignment))


@blueprint.get("/attempts/<int(max=2147483647):id_>")
@open_to(STAFF)
def attempt(id_: int) -> ResponseReturnValue:
    """Shows any attempt with its hidden cases. Marks belong to the student, and are on their page."""
    with site().store.reading() as db:
        attempt, views = attempts.get(db, id_), results.feedback(db, id_)
    if not (attempt and views):
        abort(404)
    return draw(views("detail"), top=render("other_attempt.html", attempt=attempt), served=True)


def _transcript(student: str) -> Transcript:
    return site().term.transcript(student) if student in site().term.people else abort(404)


def _unmarked(standing: Standing) -> bool:
    """If points are reserved for marking by hand, they must all be given. Otherwise any mark or comment will do."""
    total = standing.sum
    if not standing.counted or standing.status in ("overridden", "excused"):
        return False
    if total.by_hand:
        return total.unfinished or any(mark.stale for mark in total.marks if total.reserved(mark))
    return all(mark.stale for mark in total.marks)


def _write(db: Connection, served: ServedAssignment, transcript: Transcript, typed: dict[str, str]) -> None:
    standing, who = transcript.standings[served.id], transcript.student
    target, most = typed["target"] or who, standing.sum.max_score
    if target not in (who, *_groups(standing)):
        raise UsageError(_("This student is not in that group."))
    if str(_newest(attempts.all_attempts(db, who), served.id)) != request.form.get("newest"):
        raise UsageError(_("New work came in while you were marking. Read it below, then save again."))
    mark = typed_mark(target, typed, most)
    out_of = most if typed["final"] else None
    if out_of and (mark.points is None or mark.points < 0 or target != who):
        raise UsageError(_("A final score is for one student, and goes from 0 to {most}.").format(most=number(most)))
    if out_of:
        mark = Mark(target, points=mark.points, comment=mark.comment)
    if mark.points is None and not mark.comment:
        raise UsageError(_("Give points, a comment, or both."))
    edited = _edited(db, served, transcript, typed)
    others = [each for each in marks.all_marks(db, assignment=served.id, target=target) if each != edited]
    if not edited and any((each.mark, each.out_of) == (mark, out_of) for each in others):
        return  # the same form was sent twice
    if edited:
        marks.change(db, edited.id, edited.version, mark, by=visitor().id, out_of=out_of)
    else:
        marks.add(db, served.id, mark, by=visitor().id, out_of=out_of)
    if not out_of:
        _check_points([*(each.mark for each in others if not each.out_of), mark], mark, standing)


def _remove(db: Connection, served: ServedAssignment, transcript: Transcript, typed: dict[str, str]) -> None:
    edited = _edited(db, served, transcript, typed) or abort(400)
    rest = [
        each.mark for each in marks.all_marks(db, assignment=served.id, target=edited.mark.target) if each != edited
    ]
    _check_points(rest, edited.mark, transcript.standings[served.id])
    marks.remove(db, edited.id, edited.version, by=visitor().id)


def _check_points(given: list[Mark], changed: Mark, standing: Standing) -> None:
    if alike := [mark for mark in given if mark.points is not None and mark.item.casefold() == changed.item.casefold()]:
        check_reserved(alike, standing.sum.by_hand)


def _edited(
    db: Connection, served: ServedAssignment, transcript: Transcript, typed: dict[str, str]
) -> StoredMark | None:
    """Returns the mark that the form edits. It is a Conflict if that mark has changed since the form was shown."""
    if not typed["mark"]:
        return None
    found = next((each for each in _marks_of(db, served, transcript) if str(each.id) == typed["mark"]), None)
    if not found or str(found.version) != typed["version"]:
        raise marks.Conflict(found)
    return found


def _marks_of(db: Connection, served: ServedAssignment, transcript: Transcript) -> list[StoredMark]:
    targets = {transcript.student, *_groups(transcript.standings[served.id])}
    given = marks.marks_for(db, transcript.student)
    return [each for each in given if each.assignment == served.id and each.mark.target in targets]


def _groups(standing: Standing) -> list[str]:
    return list(groups_of(standing.counted.verdict if standing.counted else None))


def _newest(handed_in: list[Attempt], assignment: str) -> int:
    return max((each.id for each in handed_in if each.assignment == assignment), default=0)


def _page(served: ServedAssignment, transcript: Transcript, typed: dict[str, str]) -> bytes:
    standing, row = transcript.standings[served.id], student_row(transcript, served.id)
    shown = row.attempt
    with site().store.reading() as db:
        views, work = results.feedback(db, shown), attempts.submission_of(db, shown)
        given, all_marks = _marks_of(db, served, transcript), marks.all_marks(db, assignment=served.id)
    feedback = (
        as_worded_now(views("detail"), served.exercise)
        if views
        else without_verdict(localised(served.exercise.assignment.title), row)
    )
    used = Counter((each.mark.item, each.mark.points, each.mark.comment) for each in all_marks if not each.out_of)
    panel = render(
        "marking.html",
        served=served,
        student=transcript.student,
        standing=standing,
        newest=_newest([each.attempt for each in standing.attempts], served.id),
        typed=typed,
        given=given,
        groups=_groups(standing),
        earlier=[each for each, _count in used.most_common() if each[2]][:REUSABLE],
        other_files=_other_files(served, work, feedback, standing.sum.marks) if work else {},
        paths=list(work.project) if work else [],
        exclusions=EXCLUSIONS,
    )
    top = render("top.html") + str(navigation(row, url_for("staff.dashboard", assignment=served.id)))
    return draw(feedback, row.sum, whose=whose(row), top=top, panel=panel, served=True).encode(errors="replace")


def _other_files(
    served: ServedAssignment, work: Submission, feedback: Feedback, given: Sequence[Mark]
) -> dict[str, Markup]:
    """The listings of the text files that the feedback does not show, such as data and notes."""
    language, shown = served.exercise.registry.language_of(work.name), {file.path for file in feedback.files}
    listings = {}
    for index, (path, data) in enumerate(work.project.items()):
        text = language.text(data)
        if visible(path) not in shown and "\0" not in text:
            file = replace(source_file(path, text), offset=-index)  # no step of a replay is in it
            syntax = language.syntax if path.endswith(language.suffixes) else ""
            listings[file.path] = code(file, highlighted([file], syntax)[0], given)
    return listings
