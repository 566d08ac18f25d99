"""Keeps from a student every assignment that has not opened. To them it is one that does not exist."""

from flask import abort, g, request

from grader.server.access import STUDENT, visitor
from grader.server.site import site


def hide_unopened() -> None:
    """Runs before every route. `offered` and `served_assignment` go by it wherever else an assignment is named."""
    if visitor().role == STUDENT:
        g.offered = site().term.course.opened(g.arrived)
        if request.view_args and "assignment" in request.view_args and request.view_args["assignment"] not in g.offered:
            abort(404)
