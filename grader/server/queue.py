"""Feeds waiting work to the batch's workers: scores first, and each student in turn.

Nothing is claimed in the store. Work counts as waiting until its result is committed, so a restart just goes on.
"""

import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress

from flask import current_app
from msgspec import Struct, field
from msgspec.structs import replace

from grader.course import regrading
from grader.errors import UsageError
from grader.intake.people import Problem
from grader.model.project import Submission
from grader.records import queue as stored
from grader.records import results
from grader.records.facts import Stage
from grader.records.queue import Pending
from grader.records.workers.pool import open_pool, outcome_of
from grader.records.workers.protocol import (
    BAD_INPUT,
    TOO_SLOW,
    FeedbackOptions,
    Graded,
    GradingOutcome,
    GradingRequest,
    Pool,
)
from grader.sandbox.usage import cores
from grader.server.assignments import ServedAssignment
from grader.server.checks import PublicCheck, PublicChecks
from grader.server.site import Site, log

TICK_SECONDS = 0.5
SLOW_SECONDS = 1
"""Work that has run this long gives up its place, and goes on beside the rest. The sandbox counts CPU time."""
RUNS_PER_WORKER = 6
"""This many runs of any length may go on at once for each worker, hints included."""
TRIAL_SECONDS = TRIALS_PER_WORKER = 6
"""Beyond those, new work still starts, but is stopped after this long. It then waits for room among them."""
IDLE_SECONDS = 300
WARMED = 2
"""Workers are started ahead for at most this many assignments, so that browsing a term does not fill the memory."""


class Task(Struct, frozen=True):
    pending: Pending
    check: PublicCheck | None = None

    @property
    def urgent(self) -> bool:
        return self.pending.stage == Stage.SCORE


class RunningTask(Struct, frozen=True):
    served: ServedAssignment
    future: Future[GradingOutcome]
    on_trial: bool
    started: float = field(default_factory=time.monotonic)


class Workers(Struct):
    pool: Pool
    exits: ExitStack
    used: float = 0


class Queue:
    def __init__(self, site: Site, workers: int | None = None, scheduler: str | None = None) -> None:
        self.checks = PublicChecks()
        self._site, self._scheduler, self._wanted = site, scheduler, workers
        self._slots = workers or cores()
        self._open: dict[ServedAssignment, Workers] = {}
        self._running: dict[Task, RunningTask] = {}
        self._last_turn: dict[str, float] = {}
        """This holds the time at which each student last had a turn."""
        self._slow: set[Task] = set()
        """These have outlasted a trial."""
        self._wanted_soon: set[ServedAssignment] = set()
        self.wake = site.background.add(self.step, TICK_SECONDS)
        site.background.at_exit.callback(self.close)

    def step(self) -> None:
        for task, running in list(self._running.items()):
            if running.future.done():
                self._finish(task, running)
                self._running.pop(task, None)
        self._close_idle()
        while self._wanted_soon:
            self._warm_up(self._wanted_soon.pop())
        while self._has_room(urgent=True) and self._start_waiting():
            pass
        if all(task.urgent for task in self._running):
            regrading.finish(self._site.term)

    def prepare(self, served: ServedAssignment) -> None:
        """Starts workers while a student is still typing, since starting one takes longer than many checks."""
        if served not in self._open and not self._scheduler:
            self._wanted_soon.add(served)
            self.wake()

    def _warm_up(self, served: ServedAssignment) -> None:
        is_current = served is self._site.assignments[served.id]
        if is_current and served not in self._open and len(self._open) < WARMED:
            empty = Submission(served.exercise.stub_name(served.exercise.language), b"")
            for _worker in range(self._slots + 1):  # hints take one more
                self._workers(served).pool.submit(
                    GradingRequest(empty, hints=False, options=FeedbackOptions(self._site.language), check=True)
                )

    def _start_waiting(self) -> bool:
        """Starts what there is room for. Tells whether some work needed no worker, so that more of it may wait."""
        reused = False
        for task in self._waiting():
            if not self._has_room(urgent=task.urgent):
                break
            served = self._site.assignments[task.pending.assignment]
            if self._must_wait(task) or served.files.changed():
                continue
            if request := self._request(task, served):
                self._start(task, served, request)
            else:
                reused = True
        return reused

    def close(self) -> None:
        for served in list(self._open):
            self._close(served)

    def _waiting(self) -> list[Task]:
        site = self._site
        # A worker would refuse files that differ from those we read, so their work waits until they are read again.
        ready = [id_ for id_ in site.term.course.assignments if id_ not in site.problems]
        with site.store.reading() as db:
            tasks = [Task(pending) for pending in stored.pending(db, ready)]
        for check in self.checks.all():
            if check.assignment in ready and (check.hints_due or not check.outcome):
                stage = Stage.HINTS if check.outcome else Stage.SCORE
                tasks.append(Task(Pending(stage, 0, check.student, check.assignment), check))
        return sorted(tasks, key=lambda task: (task.pending.stage, self._last_turn.get(task.pending.student, 0)))

    def _has_room(self, *, urgent: bool) -> bool:
        """A score never waits for a hint or a regrade to end. Those start only when little else runs."""
        now = time.monotonic()
        quick = sum(task.urgent and now - running.started < SLOW_SECONDS for task, running in self._running.items())
        if len(self._running) >= self._most_runs():
            return False
        if urgent:
            return quick < self._slots
        return quick + sum(not task.urgent for task in self._running) < max(self._slots - 1, 1)

    def _most_runs(self) -> int:
        return (RUNS_PER_WORKER + TRIALS_PER_WORKER) * self._slots

    def _is_crowded(self) -> bool:
        return sum(not running.on_trial for running in self._running.values()) >= RUNS_PER_WORKER * self._slots

    def _must_wait(self, task: Task) -> bool:
        own = (other for other in self._running if other.pending.student == task.pending.student)
        return any(other.urgent or not task.urgent for other in own) or (task in self._slow and self._is_crowded())

    def _start(self, task: Task, served: ServedAssignment, request: GradingRequest) -> None:
        workers, on_trial = self._workers(served), task.urgent and self._is_crowded()
        self._slow.discard(task)
        try:
            future = workers.pool.submit(
                replace(request, hints=task.pending.stage.is_hints, seconds=TRIAL_SECONDS * on_trial)
            )
        except Exception:  # the scheduler is gone, and the next step connects again
            self._close(served)
            raise
        self._running[task] = RunningTask(served, future, on_trial)
        future.add_done_callback(lambda _future: self.wake())

    def _request(self, task: Task, served: ServedAssignment) -> GradingRequest | None:
        """Returns a task's request, or None if the attempt can take the result of equal work."""
        if task.check:
            return task.check.request
        pending, store = task.pending, self._site.store
        with store.reading() as db:
            request = stored.request_for(db, pending.attempt, pending.stage)
        if not request.options:
            with store.writing() as db:
                reused = results.reuse(db, served.job, [pending.attempt])
            if reused:
                self._site.scores_changed(pending.assignment, pending.student)
                return None
        return request

    def _finish(self, task: Task, running: RunningTask) -> None:
        pending, served = task.pending, running.served
        self._last_turn[pending.student] = time.monotonic()
        if running.future.cancelled():
            self._close(served)
            return
        outcome = outcome_of(running.future)
        if served.files.changed() or served is not self._site.assignments[served.id]:
            return  # the work waits again, for the assignment as it is now
        if isinstance(outcome, Problem):
            if outcome.cause == TOO_SLOW:
                self._slow.add(task)
                return
            if outcome.cause != BAD_INPUT:
                log.error("Could not grade work by %s for %s: %s", pending.student, pending.assignment, outcome.reason)
        if task.check:
            if task.urgent or isinstance(outcome, Graded):  # if the search for hints broke, the score stands
                task.check.outcome = outcome
            task.check.has_hints = not task.urgent
            task.check.scored.set()
            return
        with self._site.store.writing() as db:
            stored.save(db, served.job, {pending.attempt: (pending.stage, outcome)})
        self._site.scores_changed(pending.assignment, pending.student)

    def _workers(self, served: ServedAssignment) -> Workers:
        if served not in self._open:
            exits = ExitStack()
            # A local pool starts a process only when all those that it has are busy.
            pool = exits.enter_context(open_pool(served.job, served.exercise, self._most_runs(), self._scheduler))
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
