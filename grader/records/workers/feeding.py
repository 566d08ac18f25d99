"""Keeps a pool busy with a class's submissions, for a batch and for a course alike."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from grader.intake.people import FAULT, Outcome, Problem
from grader.model.project import Submission
from grader.records.workers.work import Pool

WAKE_SECONDS = 0.5
"""On Windows, Ctrl-C does not interrupt a wait."""

Key = TypeVar("Key")


def grade_each(work: Iterable[tuple[Key, Submission]], pool: Callable[[], Pool]) -> Iterator[tuple[Key, Outcome]]:
    """Gives each outcome as it arrives. It reads `work` only as the pool has room, so memory stays bounded."""
    running: dict[Future[Outcome], Key] = {}
    done: SimpleQueue[Future[Outcome]] = SimpleQueue()

    def next_outcome() -> tuple[Key, Outcome]:
        while True:
            with suppress(Empty):
                future = done.get(timeout=WAKE_SECONDS)
                return running.pop(future), outcome_of(future)

    for key, submission in work:
        future = pool().submit(submission)
        running[future] = key
        future.add_done_callback(done.put)
        while not done.empty() or len(running) >= pool().capacity:
            yield next_outcome()
    while running:
        yield next_outcome()


def outcome_of(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except CancelledError:
        raise  # the whole pool is gone
    except Exception as error:  # such as Dask giving up on a task that killed several workers
        return Problem(FAULT, f"The worker failed: {type(error).__name__}: {error}"[:500])
