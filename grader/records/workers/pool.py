"""Starts the workers for one assignment, on this machine or on a cluster, and keeps them busy."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import AbstractContextManager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TypeVar

from grader.assignment.catalogue import selector
from grader.assignment.exercise import Exercise
from grader.intake.people import FAULT, Problem
from grader.records.fingerprint import fingerprint
from grader.records.workers.cluster import cluster_pool
from grader.records.workers.local import local_pool
from grader.records.workers.protocol import GradingOutcome, GradingRequest, Job, Pool
from grader.sandbox.usage import cores

SPARE_SECONDS = 180
"""More than a plugin gets, so that one that can be interrupted is named before its worker is killed."""

GATHER_SECONDS = 0.25
"""Outcomes are handed on together, since a commit for each would take about as long as grading does."""

Key = TypeVar("Key")


def job_for(exercise: Exercise, *, require_sandbox: bool = False, public_too: bool = False) -> Job:
    shown = exercise.id if selector(exercise) == exercise.id else exercise.file.name
    return Job(os.fsencode(exercise.file.absolute()), shown, fingerprint(exercise), require_sandbox, public_too)


def open_pool(
    job: Job, exercise: Exercise, workers: int | None = None, scheduler: str | None = None
) -> AbstractContextManager[Pool]:
    deadline = SPARE_SECONDS + 4 * len(exercise.cases) * exercise.assignment.limits.seconds
    if scheduler:
        return cluster_pool(job, exercise, scheduler, deadline)
    return local_pool(job, workers or cores(), deadline)


def grade_each(work: Iterable[tuple[Key, GradingRequest]], pool: Pool) -> Iterator[list[tuple[Key, GradingOutcome]]]:
    """Gives the outcomes soon after they arrive. It reads `work` only as the pool has room, so memory stays bounded."""
    running: dict[Future[GradingOutcome], Key] = {}
    done: SimpleQueue[Future[GradingOutcome]] = SimpleQueue()
    arrived: list[tuple[Key, GradingOutcome]] = []
    waiting, due = iter(work), math.inf
    while True:
        for key, request in islice(waiting, pool.capacity - len(running)):
            future = pool.submit(request)
            running[future] = key
            future.add_done_callback(done.put)
        if arrived and (not running or time.monotonic() >= due):
            yield arrived
            arrived, due = [], math.inf
        if not running:
            return
        with suppress(Empty):  # on Windows, Ctrl-C does not interrupt a wait
            future = done.get(timeout=GATHER_SECONDS)
            arrived.append((running.pop(future), outcome_of(future)))
            due = min(due, time.monotonic() + GATHER_SECONDS)


def outcome_of(future: Future[GradingOutcome]) -> GradingOutcome:
    try:
        return future.result()
    except CancelledError:
        raise  # the whole pool is gone
    except Exception as error:  # such as Dask giving up on a task that killed several workers
        return Problem(FAULT, f"The worker failed: {type(error).__name__}: {error}"[:500])
