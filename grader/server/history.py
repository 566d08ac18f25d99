"""The page of who changed what."""

import math
from unicodedata import normalize

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from grader.records import history
from grader.records.facts import HistoryEntry
from grader.server.access import MARKERS, STAFF, open_to, visitor
from grader.server.pages import render
from grader.server.site import site

blueprint = Blueprint("history", __name__, url_prefix="/staff")

PAGE = 100


@blueprint.get("/history")
@open_to(*MARKERS)
def changes() -> ResponseReturnValue:
    """An assistant gets only what concerns the work of their own students."""
    term = site().term
    wanted = {name: request.args.get(name, "").strip() for name in ("assignment", "student", "search")}
    names = {id_: person.name or id_ for id_, person in term.people.items()} | term.course.staff
    with term.store.reading() as db:
        found = history.changes(db, wanted["assignment"], wanted["student"])[::-1]
    if visitor().role != STAFF:
        found = [change for change in found if change.assignment and visitor().sees(change.student)]
        wanted["student"] = wanted["student"] if visitor().sees(wanted["student"]) else ""
    if words := _plain(wanted["search"]).split():
        found = [change for change in found if all(map(_text(change, names).__contains__, words))]
    pages = max(math.ceil(len(found) / PAGE), 1)
    page = min(max(request.args.get("page", 1, int), 1), pages)
    shown = [history.in_zone(change, term.course.zone) for change in found[(page - 1) * PAGE : page * PAGE]]
    return render("history.html", changes=shown, count=len(found), page=page, pages=pages, wanted=wanted, names=names)


def _text(change: HistoryEntry, names: dict[str, str]) -> str:
    people = (change.by, names.get(change.by, ""), change.student, names.get(change.student, ""))
    return _plain(" ".join((*people, change.action, change.assignment, change.before, change.after)))


def _plain(text: str) -> str:
    return normalize("NFKC", text).casefold()
