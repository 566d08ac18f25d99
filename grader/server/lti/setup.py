"""Adds LTI to a site."""

from flask import Flask
from sqlalchemy import func, select

from grader.course.term import Term
from grader.i18n import N_
from grader.records.tables import lti_contexts
from grader.server.lti import launching, matching, people, registering, staff
from grader.server.lti.assistants import find_assistants
from grader.server.lti.platforms import registered
from grader.server.lti.scores import Sender
from grader.server.lti.tool import Tool
from grader.server.site import Site

TICK_SECONDS = 2


def add_lti(app: Flask, site: Site) -> None:
    tool = app.extensions["lti"] = Tool(site)
    site.on_scores_changed.append(lambda _assignment, student: tool.recheck(student))
    site.background.add(Sender(tool).work, TICK_SECONDS)
    site.background.add(Rosters(tool).work, TICK_SECONDS)
    site.staff_links.append(("lti_staff.page", N_("LMS")))
    for part in launching, registering, staff:
        app.register_blueprint(part.blueprint)
    # A platform posts to these two from its own pages. The state cookie and the nonce protect them instead.
    for view in launching.login, launching.launch:
        app.extensions["csrf"].exempt(view)


class Rosters:
    """Matches accounts anew when the platform's members change, or our own roster does."""

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._term: Term | None = None
        self._asked: set[tuple[str, str, float]] = set()
        self._looked_at: float | None = None

    def work(self) -> None:
        term = self._tool.site.term
        if people.fetch_members(self._tool) or term is not self._term:
            with term.store.writing() as db:
                for platform in registered(db).values():
                    matching.match(db, term.course, platform)
            self._term = term
            self._tool.recheck()
        with term.store.reading() as db:  # staff may have fetched the members too
            fetched = db.scalar(select(func.max(lti_contexts.c.fetched)))
        if fetched != self._looked_at and find_assistants(self._tool, self._asked):
            self._looked_at = fetched
