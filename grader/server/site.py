"""What the pages and the background work of one running course share, kept in step with its files."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from flask import abort, current_app, g

from grader.course import regrading
from grader.course.course import Course, CourseAssignment
from grader.course.term import Term
from grader.errors import GraderError, UsageError
from grader.i18n import _, current_language
from grader.records import roster
from grader.server.assignments import ServedAssignment, require_private
from grader.server.background import Background
from grader.server.trials import LoadingTrial
from grader.server.watching import WatchedFiles

log = logging.getLogger("grade.serve")
RELOAD_SECONDS = 2


class Site:
    def __init__(self, term: Term, url: str) -> None:
        self.term = term
        """The term is replaced when the course's files change, so do not keep it."""
        self.store, self.language = term.store, current_language()
        self.url = url.rstrip("/")
        """This is the address at which a browser reaches the site."""
        self.on_scores_changed: list[Callable[[str, str | None], None]] = []
        self.staff_links: list[tuple[str, str]] = []
        """Each page in the staff's menu has an endpoint and a label to translate."""
        self.health_checks = deque([-math.inf] * 5, maxlen=5)
        """When the store last passed one. Only this many a second write to it."""
        self.background = Background(self.language)
        self.assignments = {
            id_: ServedAssignment(self.store, homework) for id_, homework in term.course.assignments.items()
        }
        require_private(term.course)
        self.problems: dict[str, str] = {}
        """This says why an edited file could not be loaded, by assignment.

        The course's own files are under the empty name.
        """
        self._files = WatchedFiles(term.course.own_files())
        self._trials: dict[str, LoadingTrial] = {}
        self.background.at_exit.callback(lambda: self._stop_trials(list(self._trials)))
        self._regraded: dict[str, ServedAssignment] = {}
        self._regrade_edited()
        self.background.add(self.reload, RELOAD_SECONDS)

    def reload(self) -> None:
        """Takes up edited files. After a mistake in one, what was read before stays in use."""
        if self._files.changed() or "" in self.problems or self._dispute_settled():
            self._files = self._files.again()
            with self._recording_problem(""):
                self._reload_course()
        for id_, homework in self.term.course.assignments.items():
            if self.assignments[id_].files.changed():
                with self._recording_problem(id_):
                    self._reopen(homework)
        self._regrade_edited()

    def _regrade_edited(self) -> None:
        for id_ in self.term.course.assignments:
            if self._regraded.get(id_) is not (served := self.assignments[id_]):
                regrading.start(self.term, id_, served.exercise, served.job, by="grade")
                self._regraded[id_] = served

    def _dispute_settled(self) -> bool:
        if not (disputed := self.term.disputed):
            return False
        with self.store.reading() as db:
            known = roster.people(db)
        return any(known.get(id_) != person for id_, person in disputed.items())

    def _reopen(self, homework: CourseAssignment) -> None:
        id_ = homework.id
        if id_ in self._trials and self._trials[id_].outdated():
            self._stop_trials([id_])
        if id_ not in self._trials:
            known = self.assignments[id_].files.files if id_ in self.assignments else []
            self._trials[id_] = LoadingTrial(homework.file, known)
        self._trials[id_].require_passed()
        edited_meanwhile = self._trials[id_].outdated()
        self._stop_trials([id_])
        if edited_meanwhile:
            self._reopen(homework)
        else:
            self.assignments[id_] = ServedAssignment(self.store, homework)

    def _stop_trials(self, assignments: Iterable[str]) -> None:
        for id_ in assignments:
            self._trials.pop(id_).stop()

    def _reload_course(self) -> None:
        old, course = self.term.course, Course(self.term.course.file)
        if (course.store_url, course.settings.url) != (old.store_url, old.settings.url):
            raise UsageError(_("A new `database` or `url` needs a restart of `grade serve`."))
        files, term = WatchedFiles(course.own_files()), Term(course, self.store)
        for id_, homework in course.assignments.items():
            if id_ not in self.assignments or self.assignments[id_].exercise.file != homework.file:
                self._reopen(homework)
        self.term, self._files = term, files
        self._stop_trials(self._trials.keys() - course.assignments.keys())
        for id_ in self.problems.keys() - course.assignments.keys() - {""}:
            del self.problems[id_]

    @contextmanager
    def _recording_problem(self, name: str) -> Iterator[None]:
        try:
            yield
            self.problems.pop(name, None)
        except GraderError as error:
            if self.problems.get(name) != str(error):
                log.error("%s", error)
            self.problems[name] = str(error)

    def scores_changed(self, assignment: str, student: str | None = None) -> None:
        """Tells the listeners, and must be called after the commit.

        A student stands for their whole team. Without one, anyone's score may have changed.
        """
        for listener in self.on_scores_changed:
            for member in self.term.team(student, assignment).members if student else [None]:
                listener(assignment, member)


def site() -> Site:
    """Returns the site that is serving this request."""
    found: Site = current_app.extensions["site"]
    return found


def offered() -> list[str]:
    """Returns the assignments that this visitor may know of. For a student, those are the ones that have opened."""
    found: list[str] = g.get("offered", list(site().term.course.assignments))
    return found


def served_assignment(assignment: str) -> ServedAssignment:
    if assignment not in offered():
        abort(404)
    return site().assignments[assignment]
