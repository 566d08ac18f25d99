"""Which marker is on which student. It is no record of anything, so it lives in memory."""

import time

from flask import current_app

from grader.server.access import visitor
from grader.server.site import site

SECONDS = 75
"""An open page reports far more often, but a browser lets a hidden tab do so only once a minute."""


def arrive(assignment: str, student: str) -> None:
    _places()[visitor().id] = assignment, student, time.monotonic()


def leave() -> None:
    _places().pop(visitor().id, None)


def others(assignment: str) -> dict[str, list[str]]:
    """Returns the names of the other markers, by the student whose work they have open."""
    term, found = site().term, dict[str, list[str]]()
    for marker, (where, student, seen) in _places().copy().items():
        if marker != visitor().id and where == assignment and time.monotonic() - seen < SECONDS:
            for member in term.team(student, assignment).members:
                found.setdefault(member, []).append(term.course.staff.get(marker, marker))
    return found


def _places() -> dict[str, tuple[str, str, float]]:
    places: dict[str, tuple[str, str, float]] = current_app.extensions.setdefault("markers", {})
    return places
