"""Feeds waiting work to the batch's workers: scores first, and each student in turn.

Nothing is claimed in the store. Work counts as waiting until its result is committed, so a restart just goes on.
"""

import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress

from flask import current_app
from msgspec import Struct, field
from msgspec.structs import replace

from grader.errors import UsageError
from grader.intake.people import Graded, Outcome, Problem
from grader.records import attempts, feedback, results
from grader.records.feedback import Pending, Stage
from grader.records.workers.feeding import outcome_of
from grader.records.workers.pool import open_pool
from grader.records.workers.work import Order, Pool
from grader.sandbox.cores import cores
from grader.server.assignments import ServedAssignment
from grader.server.checks import Check, Checks
from grader.server.site import Site, log

TICK_SECONDS = 0.5
SLOW_SECONDS = 1.5
"""Work that has run this long gives up its place, and goes on beside the rest. The sandbox counts CPU time."""
RUNS_PER_WORKER = 6
"""This many runs may go on at once for each worker, slow ones and hints included."""
IDLE_SECONDS = 300


class Task(Struct, frozen=True):
    pending: Pending
    check: Check | None = None

    @property
    def urgent(self) -> bool:
        return self.pending.stage == Stage.SCORE


class Running(Struct, frozen=True):
    served: ServedAssignment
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
        self._slots = workers or cores()
        self._open: dict[ServedAssignment, Workers] = {}
        self._running: dict[Task, Running] = {}
        self._last_turn: dict[str, float] = {}
        """This holds the time at which each student last had a turn."""
        self.wake = site.in_background(self.step, TICK_SECONDS)
        site.at_exit.callback(self.close)

    def step(self) -> None:
        for task, running in list(self._running.items()):
            if running.future.done():
                self._finish(task, running)
                self._running.pop(task, None)
        self._close_idle()
        if self._has_room(urgent=True):
            for task in self._waiting():
                if not self._has_room(urgent=task.urgent):
                    break
                if not self._must_wait(task):
                    self._start(task)

    def close(self) -> None:
        for served in list(self._open):
            self._close(served)

    def _waiting(self) -> list[Task]:
        site = self._site
        # A worker would refuse files that differ from those we read, so their work waits until they are read again.
        ready = [id_ for id_ in site.term.course.assignments if id_ not in site.problems]
        with site.store.reading() as db:
            tasks = [Task(pending) for pending in feedback.pending(db, ready)]
        for check in self.checks.all():
            if check.assignment in ready and (check.hints_due or not check.outcome):
                stage = Stage.HINTS if check.outcome else Stage.SCORE
                tasks.append(Task(Pending(stage, 0, check.student, check.assignment), check))
        return sorted(tasks, key=lambda task: (task.pending.stage, self._last_turn.get(task.pending.student, 0)))

    def _has_room(self, *, urgent: bool) -> bool:
        """A score never waits for a hint or a regrade to end. Those start only when little else runs."""
        if not urgent:
            return len(self._running) < max(self._slots - 1, 1)
        now = time.monotonic()
        quick = sum(task.urgent and now - running.started < SLOW_SECONDS for task, running in self._running.items())
        return quick < self._slots and len(self._running) < RUNS_PER_WORKER * self._slots

    def _must_wait(self, task: Task) -> bool:
        own = (other for other in self._running if other.pending.student == task.pending.student)
        return any(other.urgent or not task.urgent for other in own)

    def _start(self, task: Task) -> None:
        served = self._site.assignments[task.pending.assignment]
        if served.files.changed() or not (order := self._order(task, served)):
            return
        workers = self._workers(served)
        try:
            future = workers.pool.submit(replace(order, hints=not task.urgent))
        except Exception:  # the scheduler is gone, and the next step connects again
            self._close(served)
            raise
        self._running[task] = Running(served, future)
        future.add_done_callback(lambda _future: self.wake())

    def _order(self, task: Task, served: ServedAssignment) -> Order | None:
        """Returns None if a regrade can take the result of equal work."""
        if task.check:
            return task.check.order
        pending, store = task.pending, self._site.store
        with store.reading() as db:
            submission, wish = attempts.submission_of(db, pending.attempt), feedback.wish_of(db, pending.attempt)
        if not wish:
            with store.writing() as db:
                reused = results.reuse(db, pending.attempt, served.job)
            if reused:
                self._site.scores_changed(pending.assignment, pending.student)
                return None
        assert submission
        return Order(submission, wish=wish)

    def _finish(self, task: Task, running: Running) -> None:
        pending, served = task.pending, running.served
        self._last_turn[pending.student] = time.monotonic()
        if running.future.cancelled():
            self._close(served)
            return
        outcome = outcome_of(running.future)
        if isinstance(outcome, Problem):
            if served.files.changed():
                return
            log.error("Could not grade work by %s for %s: %s", pending.student, pending.assignment, outcome.reason)
        failed = isinstance(outcome, Graded) and any(each and each.verdict.failed for each in (outcome, outcome.public))
        hints_due = task.urgent and failed
        if task.check:
            if task.urgent or isinstance(outcome, Graded):
                task.check.hints_due, task.check.outcome = hints_due, outcome
            else:  # the search for hints broke, and the score stands
                task.check.hints_due = False
            return
        with self._site.store.writing() as db:
            feedback.save(db, pending, served.job, outcome, hints_due=hints_due)
        self._site.scores_changed(pending.assignment, pending.student)

    def _workers(self, served: ServedAssignment) -> Workers:
        if served not in self._open:
            exits = ExitStack()
            # A local pool starts a process only when all those that it has are busy.
            pool = exits.enter_context(
                open_pool(served.job, served.exercise, RUNS_PER_WORKER * self._slots, self._scheduler)
            )
            if self._scheduler and not self._wanted:
                self._slots = pool.workers
            self._open[served] = Workers(pool, exits)
        self._open[served].used = time.monotonic()
        return self._open[served]

    def _close_idle(self) -> None:
        busy = {running.served for running in self._running.values()}
        for served, workers in list(self._open.items()):
            outdated = served is not self._site.assignments[served.id]
            if served not in busy and (outdated or time.monotonic() - workers.used > IDLE_SECONDS):
                self._close(served)

    def _close(self, served: ServedAssignment) -> None:
        """Stops an assignment's workers. What they were running waits again."""
        self._running = {task: running for task, running in self._running.items() if running.served is not served}
        if workers := self._open.pop(served, None):
            with suppress(UsageError):
                workers.exits.close()


def queue() -> Queue:
    found: Queue = current_app.extensions["queue"]
    return found
