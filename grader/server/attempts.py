"""Any one attempt, for the staff: its feedback with the hidden cases, and what changed since the attempt before."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from flask import Blueprint, Response, abort, g, session
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from grader.feedback.highlighting import source_file
from grader.feedback.page import draw
from grader.publish.written import is_pdf, text_of
from grader.records import attempts, results
from grader.server.access import MARKERS, open_to, seen_attempt
from grader.server.assignments import ServedAssignment
from grader.server.pages import download, render
from grader.server.site import served_assignment, site

blueprint = Blueprint("attempts", __name__, url_prefix="/staff/attempts")

CONTEXT = 3
Line = tuple[int, str]
Row = tuple[bool, Line | None, Line | None]
"""Whether it changed, and the numbered line on each side."""


@blueprint.get("/<int(max=2147483647):id_>")
@open_to(*MARKERS)
def attempt(id_: int) -> ResponseReturnValue:
    """Shows one attempt to the staff. Marks belong to the student, and are on their page."""
    attempt, student = seen_attempt(id_)
    with site().store.reading() as db:
        views = results.feedback(db, id_) or abort(404)
    return draw(views("detail"), top=render("other_attempt.html", attempt=attempt, student=student), served=True)


@blueprint.get("/<int(max=2147483647):id_>/changes")
@open_to(*MARKERS)
def changes(id_: int) -> ResponseReturnValue:
    attempt, student = seen_attempt(id_)
    served = served_assignment(attempt.assignment)
    series = site().term.transcript(student).standings[served.id].attempts
    with site().store.reading() as db:
        first = attempts.copies_of(db, attempt, site().term.team(student, served.id).members)[0]
        at = [assessed.attempt.id for assessed in series].index(first)
        old, new = (_texts(db, served, series[at - 1].attempt.id) if at else {}), _texts(db, served, id_)
        passed_before, passed = (_passed(db, series[at - 1].attempt.id) if at else {}), _passed(db, id_)
    return render(
        "changes.html",
        served=served,
        student=student,
        name=site().term.people[student].name or student,
        before=series[at - 1] if at else None,
        after=series[at],
        later=series[at + 1] if series[at + 1 :] else None,
        files={path: list(_hunks(*pair)) for path, pair in _paired(old, new).items() if pair[0] != pair[1]},
        cases={case: now for case, now in passed.items() if passed_before.get(case, now) != now},
    )


@blueprint.get("/<int(max=2147483647):id_>/documents/<path:name>")
@open_to(*MARKERS)
def document(id_: int, name: str) -> ResponseReturnValue:
    """A PDF goes to the browser's own viewer, which keeps it apart from the site. Anything else is saved."""
    seen_attempt(id_)
    with site().store.reading() as db:
        data = attempts.documents_of(db, id_).get(name) or abort(404)
    if not is_pdf(name, data):
        return download(name, data)
    g.framed_by = f"'self' {session.get('framed_by', '')}"
    return Response(data, mimetype="application/pdf")


def _texts(db: Connection, served: ServedAssignment, attempt: int) -> dict[str, str]:
    """Returns the text of each file, the main one first."""
    if not (work := attempts.submission_of(db, attempt)):
        return {}
    language = served.exercise.registry.language_of(work.name)
    texts = {path: language.text(data) for path, data in work.project.items()}
    for path, data in attempts.documents_of(db, attempt).items():
        texts[path] = text_of(path, data) or "\0" + data.decode("latin-1")
    return texts


def _passed(db: Connection, attempt: int) -> dict[tuple[str, str], bool]:
    views = results.feedback(db, attempt)
    return {(case.question, case.name): case.passed for case in views("detail").cases} if views else {}


def _paired(old: dict[str, str], new: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Pairs the old and the new text of each file. The main file may have had another name."""
    if old and new and (was := next(iter(old))) not in new and (now := next(iter(new))) not in old:
        old = {now if path == was else path: text for path, text in old.items()}
    return {path: (old.get(path, ""), new.get(path, "")) for path in new | old}


def _hunks(old: str, new: str) -> Iterator[list[Row]]:
    if "\0" in old + new:
        return
    before, after = (source_file("", text).text.split("\n") if text else [] for text in (old, new))
    left, right = list(enumerate(before, 1)), list(enumerate(after, 1))
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT):
        yield [
            (tag != "equal", one, other)
            for tag, start, end, new_start, new_end in group
            for one, other in zip_longest(left[start:end], right[new_start:new_end])
        ]
