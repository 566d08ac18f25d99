"""The same work on Dask distributed. Each task carries the assignment, so workers need no shared disk."""

import logging
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from grader.assignment.document import Key
from grader.assignment.exercise import Exercise
from grader.classroom.fingerprint import digest, plugin_files
from grader.classroom.records import Outcome
from grader.classroom.workers.work import Job, Pool, Worker
from grader.errors import UsageError
from grader.model.verdicts import Submission

CONNECT_SECONDS = 15
LEAST_APPETITE = 64
"""Leaves work for machines that join later."""


class Parcel(Struct, frozen=True):
    """An assignment's files, by their paths below a common folder."""

    files: dict[str, bytes]
    assignment: str
    named: dict[Key, str]
    """Where each file that the YAML names went: the YAML may give it an absolute path."""


class _Unpacked(Exercise):
    def __init__(self, parcel: Parcel, folder: Path) -> None:
        for name, data in parcel.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        self._named = {key: folder / path for key, path in parcel.named.items()}
        super().__init__(folder / parcel.assignment)

    def beside(self, name: str, *key: str | int) -> Path:
        return self._named[key]


def pack(exercise: Exercise) -> Parcel:
    file = exercise.file
    helpers = [Path(exercise.reference.name).with_name(name) for name in exercise.reference.files]
    files = [file, *exercise.named_files.values(), *plugin_files(exercise), *helpers]
    top = os.path.commonpath([os.path.dirname(os.path.abspath(each)) for each in files])
    place = {each: str(PurePosixPath(*Path(os.path.relpath(each, top)).parts)) for each in files}
    named = {key: place[each] for key, each in exercise.named_files.items()}
    return Parcel({place[each]: each.read_bytes() for each in files}, place[file], named)


@contextmanager
def cluster_pool(job: Job, exercise: Exercise, address: str) -> Iterator[Pool]:
    distributed = _distributed()
    if not os.environ.get("GRADE_DEBUG"):  # Dask logs a traceback for each thing that we say in one line
        for name in ("distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
    parcel = pack(exercise)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}.") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker. Start one with: dask worker {address}", file=sys.stderr)
            client.wait_for_workers(1)
        executor = client.get_executor(pure=False)
        appetite = max(LEAST_APPETITE, 4 * sum(client.nthreads().values()))
        try:
            yield Pool(lambda submission: executor.submit(grade_remotely, job, parcel, submission), appetite)
        except (CancelledError, distributed.client.ClosedClientError, distributed.comm.CommClosedError):
            raise UsageError(f"Lost the scheduler at {address}. When it is back, the same command resumes.") from None


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install this package with its extra `cluster`.") from None
    return distributed


_workers: dict[str, Worker] = {}
_one_at_a_time = threading.Lock()


def grade_remotely(job: Job, parcel: Parcel, submission: Submission) -> Outcome:
    """Runs in a Dask worker. Its threads take turns, because plugins need not be thread-safe."""

    def unpack() -> Exercise:
        return _Unpacked(parcel, Path(tempfile.mkdtemp(dir=_distributed().get_worker().local_directory)))

    with _one_at_a_time:
        return _workers.setdefault(digest(job), Worker(job, unpack)).grade(submission)
