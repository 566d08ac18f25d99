"""Feeds waiting work to the batch's workers: scores first, and each student in turn.

Nothing is claimed in the store. Work counts as waiting until its result is committed, so a restart just goes on.
"""

import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress

from flask import current_app
from msgspec import Struct, field
from msgspec.structs import replace

from grader.classroom.coordinator import outcome_of
from grader.classroom.records import Graded, Outcome, Problem
from grader.classroom.workers.pool import open_pool
from grader.classroom.workers.work import Order, Pool
from grader.course.store import attempts, feedback, results
from grader.course.store.feedback import Due, Stage
from grader.errors import UsageError
from grader.sandbox.cores import cores
from grader.server.checks import Check, Checks
from grader.server.offers import Offer
from grader.server.site import Site, log

TICK_SECONDS = 0.5
SLOW_SECONDS = 1.5
"""Work that has run this long gives up its place, and goes on beside the rest. The sandbox counts CPU time."""
CROWDING = 6
"""How many may run at once for each worker, slow ones and hints included."""
IDLE_SECONDS = 300


class Task(Struct, frozen=True):
    due: Due
    check: Check | None = None

    @property
    def urgent(self) -> bool:
        return self.due.stage == Stage.SCORE


class Flight(Struct, frozen=True):
    offer: Offer
    future: Future[Outcome]
    started: float = field(default_factory=time.monotonic)


class Workers(Struct):
    pool: Pool
    exits: ExitStack
    used: float = 0


class Queue:
    def __init__(self, site: Site, workers: int | None = None, scheduler: str | None = None) -> None:
        self.checks = Checks()
        self._site, self._scheduler, self._wanted = site, scheduler, workers
        self._places = workers or cores()
        self._open: dict[Offer, Workers] = {}
        self._flying: dict[Task, Flight] = {}
        self._served: dict[str, float] = {}
        """When each student last had a turn."""
        self.wake = site.in_background(self.step, TICK_SECONDS)
        site.at_exit.callback(self.close)

    def step(self) -> None:
        for task, flight in list(self._flying.items()):
            if flight.future.done():
                self._land(task, flight)
                self._flying.pop(task, None)
        self._close_idle()
        if self._has_room(urgent=True):
            for task in self._waiting():
                if not self._has_room(urgent=task.urgent):
                    break
                if not self._must_wait(task):
                    self._start(task)

    def close(self) -> None:
        for offer in list(self._open):
            self._close(offer)

    def _waiting(self) -> list[Task]:
        site = self._site
        # A worker would refuse files that differ from those we read, so their work waits until they are read again.
        ready = [id_ for id_ in site.term.course.assignments if id_ not in site.problems]
        with site.store.reading() as db:
            tasks = [Task(due) for due in feedback.due(db, ready)]
        for check in self.checks.all():
            if check.assignment in ready and (check.hints_due or not check.outcome):
                stage = Stage.HINTS if check.outcome else Stage.SCORE
                tasks.append(Task(Due(stage, 0, check.student, check.assignment), check))
        return sorted(tasks, key=lambda task: (task.due.stage, self._served.get(task.due.student, 0)))

    def _has_room(self, *, urgent: bool) -> bool:
        """A score never waits for a hint or a regrade to end. Those start only when little else runs."""
        if not urgent:
            return len(self._flying) < max(self._places - 1, 1)
        now = time.monotonic()
        quick = sum(task.urgent and now - flight.started < SLOW_SECONDS for task, flight in self._flying.items())
        return quick < self._places and len(self._flying) < CROWDING * self._places

    def _must_wait(self, task: Task) -> bool:
        own = (other for other in self._flying if other.due.student == task.due.student)
        return any(other.urgent or not task.urgent for other in own)

    def _start(self, task: Task) -> None:
        offer = self._site.offers[task.due.assignment]
        if offer.files.changed() or not (order := self._order(task, offer)):
            return
        workers = self._workers(offer)
        try:
            future = workers.pool.submit(replace(order, hints=not task.urgent))
        except Exception:  # the scheduler is gone, and the next step connects again
            self._close(offer)
            raise
        self._flying[task] = Flight(offer, future)
        future.add_done_callback(lambda _future: self.wake())

    def _order(self, task: Task, offer: Offer) -> Order | None:
        """None if a regrade can take the result of equal work."""
        if task.check:
            return task.check.order
        due, store = task.due, self._site.store
        with store.reading() as db:
            submission, wish = attempts.submission_of(db, due.attempt), feedback.wish_of(db, due.attempt)
        if not wish:
            with store.writing() as db:
                reused = results.reuse(db, due.attempt, offer.job)
            if reused:
                self._site.scores_changed(due.assignment, due.student)
                return None
        assert submission
        return Order(submission, wish=wish)

    def _land(self, task: Task, flight: Flight) -> None:
        due, offer = task.due, flight.offer
        self._served[due.student] = time.monotonic()
        if flight.future.cancelled():
            self._close(offer)
            return
        outcome = outcome_of(flight.future)
        if isinstance(outcome, Problem):
            if offer.files.changed():
                return
            log.error("Could not grade work by %s for %s: %s", due.student, due.assignment, outcome.reason)
        failed = isinstance(outcome, Graded) and any(each and each.verdict.failed for each in (outcome, outcome.public))
        hints_due = task.urgent and failed
        if task.check:
            if task.urgent or isinstance(outcome, Graded):
                task.check.hints_due, task.check.outcome = hints_due, outcome
            else:  # the search for hints broke, and the score stands
                task.check.hints_due = False
            return
        with self._site.store.writing() as db:
            feedback.save(db, due, offer.job, outcome, hints_due=hints_due)
        self._site.scores_changed(due.assignment, due.student)

    def _workers(self, offer: Offer) -> Workers:
        if offer not in self._open:
            exits = ExitStack()
            # A local pool starts a process only when all those that it has are busy.
            pool = exits.enter_context(open_pool(offer.job, offer.exercise, CROWDING * self._places, self._scheduler))
            if self._scheduler and not self._wanted:
                self._places = pool.workers
            self._open[offer] = Workers(pool, exits)
        self._open[offer].used = time.monotonic()
        return self._open[offer]

    def _close_idle(self) -> None:
        busy = {flight.offer for flight in self._flying.values()}
        for offer, workers in list(self._open.items()):
            outdated = offer is not self._site.offers[offer.id]
            if offer not in busy and (outdated or time.monotonic() - workers.used > IDLE_SECONDS):
                self._close(offer)

    def _close(self, offer: Offer) -> None:
        """What was in flight there is waiting again."""
        self._flying = {task: flight for task, flight in self._flying.items() if flight.offer is not offer}
        if workers := self._open.pop(offer, None):
            with suppress(UsageError):
                workers.exits.close()


def queue() -> Queue:
    found: Queue = current_app.extensions["queue"]
    return found
