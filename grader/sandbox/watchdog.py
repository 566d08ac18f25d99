"""Kills a sandboxed process that overruns while the grader is blocked waiting for it."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.model.runs import StopReason
from grader.sandbox import usage
from grader.sandbox.launch import Process
from grader.trusted import TimeLimit

POLL_SECONDS = 0.05
LONGEST_GAP_SECONDS = 0.5
WALL_PER_CPU_SECOND = 2
SCRATCH_BYTES = 32 << 20
SCRATCH_FILES = 1000
SCRATCH_DEPTH = 12
"""Deeper down, a path could be too long to measure."""


class Watchdog:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._allowance: _Allowance | None = None
        self._closed = threading.Event()
        self.verdict: StopReason | None = None
        self.suspended = False
        """Whether its time ran out while something else had stopped it."""
        self._thread = threading.Thread(target=self._watch, daemon=True)
        try:
            self._thread.start()
        except RuntimeError as error:
            raise OSError(str(error)) from None

    def __enter__(self) -> "Watchdog":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        self._allowance = _Allowance(self._process, seconds)
        try:
            with TimeLimit(math.inf):  # a plugin is not stuck while it waits for the student's code
                yield
        finally:
            self._allowance = None

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self.verdict and not self._closed.wait(POLL_SECONDS):
            allowance, family = self._allowance, self._process.family()
            if allowance and allowance.spent(family):
                self.suspended, self.verdict = usage.is_suspended(self._process.pid), "time"
            elif self._process.resident_mb and usage.holds_more_than(family, self._process.resident_mb):
                self.verdict = "memory"
            elif overfull(self._process.scratch):
                self.verdict = "output"
        if self.verdict:
            self._process.kill()


class _Allowance:
    """Counts from the first poll, so that a quick call costs no look at /proc."""

    def __init__(self, process: Process, seconds: float) -> None:
        self._process, self._seconds = process, seconds
        self._last_poll: float | None = None
        self._cpu_at_start = self._wall = self._queued = 0.0
        self._last_queued: dict[str, float] = {}

    def spent(self, family: list[int]) -> bool:
        cpu, now, queued = self._process.cpu_seconds(), time.monotonic(), usage.queueing(family)
        if self._last_poll is None:
            self._last_poll, self._cpu_at_start, self._last_queued = now, cpu or 0, queued
        # A long gap between two polls means that the grader or the whole machine was suspended.
        self._wall, self._last_poll = self._wall + min(now - self._last_poll, LONGEST_GAP_SECONDS), now
        if cpu is None:
            return self._wall > self._seconds
        # Time spent waiting for a core is the machine's load, not the code's fault.
        waits = (seconds - self._last_queued.get(thread, 0) for thread, seconds in queued.items())
        self._queued, self._last_queued = self._queued + max(waits, default=0), self._last_queued | queued
        elapsed = self._wall - self._queued
        return cpu - self._cpu_at_start > self._seconds or elapsed > self._seconds * WALL_PER_CPU_SECOND


def overfull(scratch: Path) -> bool:
    total = count = 0
    pending = [(str(scratch), 0)]
    for folder, depth in pending:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                total, count = total + entry.stat(follow_symlinks=False).st_size, count + 1
                if total > SCRATCH_BYTES or count > SCRATCH_FILES or depth > SCRATCH_DEPTH:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    pending.append((entry.path, depth + 1))
    return False
