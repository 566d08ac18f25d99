"""Keeps a pool busy with a class's submissions."""

import math
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TypeVar

from grader.intake.people import FAULT, Problem
from grader.records.workers.work import GradingOutcome, GradingRequest, Pool

GATHER_SECONDS = 0.25
"""Outcomes are handed on together, since a commit for each would take about as long as grading does."""

Key = TypeVar("Key")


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
