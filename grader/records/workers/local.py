"""Worker processes on this machine, each served by a thread and spoken to in lines of JSON.

Not a ProcessPoolExecutor: there one worker's death fails every submission in flight, a stuck worker cannot be
stopped, and a new interpreter imports from the working folder, which may be full of students' files.
"""

import gc
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import IO

import msgspec

from grader.intake.people import FAULT, Problem
from grader.records.workers.protocol import TOO_SLOW, GradingOutcome, GradingRequest, Job, Pool
from grader.records.workers.work import Worker
from grader.sandbox.forkserver import OWN_GROUP
from grader.sandbox.usage import cores

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
TRIES = 2
PIPE_BYTES = 64 << 10
GRACE_SECONDS = WATCH_SECONDS = 1


@contextmanager
def local_pool(job: Job, workers: int, deadline: float) -> Iterator[Pool]:
    """A pool of processes on this machine. `deadline` is the seconds after which a worker counts as stuck."""
    processes = Processes(job, deadline)
    free_cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" and workers == cores() else []
    with ThreadPoolExecutor(workers, initializer=_take_a_core, initargs=(free_cores,)) as threads:
        try:
            yield Pool(lambda request: threads.submit(processes.grade, request), 4 * workers, workers)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            processes.close()
    processes.reap()


def _take_a_core(free: list[int]) -> None:
    """A thread's worker and sandboxes inherit its core. They take turns, and are quicker for not moving about."""
    if free:
        with suppress(OSError):  # a container may forbid it
            os.sched_setaffinity(0, {free.pop()})


class _Process:
    def __init__(self, job: Job, deadline: float) -> None:
        # Ctrl-C should reach the coordinator alone.
        self.popen = subprocess.Popen(
            [sys.executable, "-c", START, *sys.path],
            bufsize=PIPE_BYTES,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **OWN_GROUP,
        )
        assert self.popen.stdin and self.popen.stdout
        self.requests, self.replies = self.popen.stdin, self.popen.stdout
        self._deadline, self._due, self._reaped = deadline, math.inf, threading.Event()
        self.was_stuck = False
        threading.Thread(target=self._watch, daemon=True).start()
        self._send(job)

    def ask(self, request: GradingRequest) -> bytes:
        """The line of its reply, which is unfinished if it has ended."""
        self._due = time.monotonic() + (request.seconds or self._deadline)
        self._send(request)
        line: bytes = self.replies.readline()
        self._due = math.inf
        return line

    def _watch(self) -> None:
        while not self._reaped.wait(min(self._due - time.monotonic(), WATCH_SECONDS)):
            if time.monotonic() >= self._due:
                self.was_stuck = True
                self.popen.kill()
                return

    def _send(self, message: Job | GradingRequest) -> None:
        with suppress(OSError, ValueError):  # it has ended; the next read finds that out
            self.requests.write(msgspec.json.encode(message) + b"\n")
            self.requests.flush()

    def dismiss(self) -> None:
        with suppress(OSError):
            self.requests.close()

    def reap(self) -> None:
        self.dismiss()
        self.popen.wait()
        self._reaped.set()
        self.replies.close()


class Processes:
    """A worker process for each thread that calls `grade`."""

    def __init__(self, job: Job, deadline: float) -> None:
        self._job, self._deadline = job, deadline
        self._by_thread: dict[int, _Process] = {}
        self._lock, self._closed = threading.Lock(), False

    def grade(self, request: GradingRequest) -> GradingOutcome:
        for _try in range(TRIES):
            with self._lock:
                if self._closed:
                    break
                process = self._by_thread.get(threading.get_ident()) or _Process(self._job, self._deadline)
                self._by_thread[threading.get_ident()] = process
            line = process.ask(request)
            if line.endswith(b"\n"):
                outcome: GradingOutcome = msgspec.json.decode(line, type=GradingOutcome)
                return outcome
            with self._lock:
                del self._by_thread[threading.get_ident()]
            process.reap()
            if process.was_stuck and request.seconds:
                return Problem(TOO_SLOW, "")
            if process.was_stuck:
                return Problem(FAULT, f"The grader was stuck on this submission for {self._deadline:g} seconds.")
        return Problem(FAULT, "The worker died each time it graded this submission.")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._by_thread.values():
                process.dismiss()

    def reap(self) -> None:
        for process in self._by_thread.values():
            process.reap()


def serve() -> None:
    """The worker's side."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a plugin may print
    gc.set_threshold(100_000)  # by default the collector would run several times for each submission
    lines: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, lines), daemon=True).start()
    if not (first := lines.get()):
        return
    job = msgspec.json.decode(first, type=Job)
    worker = Worker(job)
    with suppress(OSError), replies:  # the coordinator is gone
        while line := lines.get():
            replies.write(msgspec.json.encode(worker.grade(msgspec.json.decode(line, type=GradingRequest))) + b"\n")
            replies.flush()
            gc.collect(1)  # quickest now, when all that was made for the submission is garbage
    gc.freeze()  # spares the interpreter a last collection


def _listen(requests: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    """The pipe closes however the coordinator ends, and then the worker ends too, even if it is busy."""
    for line in requests:
        lines.put(line if line.endswith(b"\n") else b"")
    lines.put(b"")
    time.sleep(GRACE_SECONDS)
    os._exit(1)
