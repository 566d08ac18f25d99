"""Kills a sandboxed process that overruns while the grader is blocked waiting for it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.runs import StopReason
from grader.sandbox.launch import Process

POLL_SECONDS = 0.05
WALL_PER_CPU_SECOND = 2
SCRATCH_BYTES = 32 << 20
SCRATCH_FILES = 1000


class Watchdog:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._allowance: _Allowance | None = None
        self._closed = threading.Event()
        self.verdict: StopReason | None = None
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    @contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        self._allowance = _Allowance(self._process.pid, seconds)
        try:
            yield
        finally:
            self._allowance = None

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self.verdict and not self._closed.wait(POLL_SECONDS):
            allowance = self._allowance
            if allowance and allowance.spent():
                self.verdict = "time"
            elif _overfull(self._process.scratch):
                self.verdict = "output"
        if self.verdict:
            self._process.kill()


class _Allowance:
    """Counts from the first poll, so that a quick call costs no look at /proc."""

    def __init__(self, pid: int, seconds: float) -> None:
        self._pid, self._seconds = pid, seconds
        self._start: tuple[float, float] | None = None

    def spent(self) -> bool:
        cpu, wall = _clocks(self._pid)
        self._start = self._start or (cpu, wall)
        return cpu - self._start[0] > self._seconds or wall - self._start[1] > self._seconds * WALL_PER_CPU_SECOND


def _clocks(pid: int) -> tuple[float, float]:
    """CPU time, and wall time less what the process spent queueing for a core: load is not its fault."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[11:13]
        cpu = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    except OSError:
        return 0, time.monotonic()
    queued = 0
    with suppress(OSError):
        queued = int(Path(f"/proc/{pid}/schedstat").read_bytes().split()[1])
    return cpu, time.monotonic() - queued / 1e9


def _overfull(scratch: Path) -> bool:
    total = 0
    with suppress(OSError), os.scandir(scratch) as entries:
        for count, entry in enumerate(entries):
            total += entry.stat(follow_symlinks=False).st_size
            if total > SCRATCH_BYTES or count >= SCRATCH_FILES:
                return True
    return False
