"""The same work on Dask distributed. Each task carries the assignment, so workers need no shared disk."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.correct_samples import LABELS, correct_samples, samples_folder
from grader.assignment.exercise import Exercise
from grader.errors import UsageError
from grader.extras import install_command
from grader.records.fingerprint import digest, plugin_files
from grader.records.workers.local import Processes
from grader.records.workers.protocol import GradingOutcome, GradingRequest, Job, Pool

CONNECT_SECONDS = 15
LEAST_CAPACITY = 64
"""Leaves work for machines that join later."""


class Parcel(Struct, frozen=True):
    """An assignment's files, by their paths below a common folder."""

    files: dict[str, bytes]
    assignment: str
    absolute: dict[bytes, str]
    """Where each file went that the YAML may name by an absolute path."""


def files_of(exercise: Exercise) -> list[Path]:
    reference = exercise.reference
    root = Path(os.path.abspath(reference.name)).parents[reference.main.count("/")]
    helpers = [root / path for path in reference.files]
    statements = filter(Path.is_file, exercise.task.paths)
    return [exercise.file, *exercise.named_files.values(), *statements, *plugin_files(exercise), *helpers]


def pack(exercise: Exercise) -> Parcel:
    samples = correct_samples(exercise)
    files = files_of(exercise) + ([*samples, samples_folder(exercise) / LABELS] if samples else [])
    top = os.path.commonpath([os.path.dirname(os.path.abspath(file)) for file in files])
    place = {file: str(PurePosixPath(*Path(os.path.relpath(file, top)).parts)) for file in files}
    absolute = {os.fsencode(file): place[file] for file in exercise.named_files.values() if file.is_absolute()}
    return Parcel({place[file]: file.read_bytes() for file in files}, place[exercise.file], absolute)


@contextmanager
def cluster_pool(job: Job, exercise: Exercise, address: str, deadline: float) -> Iterator[Pool]:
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
        threads = client.nthreads()
        capacity = max(LEAST_CAPACITY, 4 * sum(threads.values()))
        try:
            yield Pool(partial(executor.submit, grade_remotely, job, parcel, deadline), capacity, len(threads))
        except (CancelledError, distributed.client.ClosedClientError, distributed.comm.CommClosedError):
            raise UsageError(f"Lost the scheduler at {address}. When it is back, the same command resumes.") from None


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise UsageError(f"--scheduler needs the extra `cluster`. Run: {install_command('cluster')}") from None
    return distributed


_open_job: dict[str, Processes] = {}
_one_thread = ThreadPoolExecutor(1)
"""A worker's threads take turns, so that a new job can close the last one's process."""


def grade_remotely(job: Job, parcel: Parcel, deadline: float, request: GradingRequest) -> GradingOutcome:
    """Runs in a Dask worker. A thread cannot be stopped, so it hands the work to a process that can."""
    key, folder = digest(job), _distributed().get_worker().local_directory

    def grade() -> GradingOutcome:
        if key not in _open_job:
            while _open_job:
                _key, old = _open_job.popitem()
                old.close()
                old.reap()
            _open_job[key] = Processes(_unpacked(job, parcel, Path(tempfile.mkdtemp(dir=folder))), deadline)
        return _open_job[key].grade(request)

    return _one_thread.submit(grade).result()


def _unpacked(job: Job, parcel: Parcel, folder: Path) -> Job:
    for name, data in parcel.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    moved = tuple((old, os.fsencode(folder / path)) for old, path in parcel.absolute.items())
    return replace(job, file=os.fsencode(folder / parcel.assignment), moved=moved)
