"""How many cores there are, and what Linux says that processes use: CPU time, memory, and time waiting for a core."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

THREADS_WATCHED = 32


def cores() -> int:
    """How many workers this machine can keep busy."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _status(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat from the third on. Empty if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []


def is_suspended(pid: int) -> bool:
    return _status(pid)[:1] in ([b"T"], [b"t"])


def cpu_seconds(pids: Iterable[int]) -> float:
    """The CPU time of these processes, and of the children that they have waited for."""
    return sum(int(ticks) for pid in pids for ticks in _status(pid)[11:15]) / os.sysconf("SC_CLK_TCK")


def holds_more_than(pids: Iterable[int], megabytes: int) -> bool:
    """Whether they have that much in memory together. A page that they share counts once."""
    resident = {pid: int(fields[21]) * os.sysconf("SC_PAGE_SIZE") for pid in pids if (fields := _status(pid))}
    if len(resident) > 1 and sum(resident.values()) > megabytes << 20:  # the exact figure is slow to get
        for pid in resident:
            with suppress(OSError, IndexError):
                resident[pid] = int(Path(f"/proc/{pid}/smaps_rollup").read_bytes().split(b"Pss:")[1].split()[0]) << 10
    return sum(resident.values()) > megabytes << 20


def queueing(pids: Iterable[int]) -> dict[str, float]:
    """How long each thread has waited for a core. A JVM's first thread does none of the work."""
    found = {}
    for pid in pids:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task")[:THREADS_WATCHED]:
                found[thread] = int(Path(f"/proc/{pid}/task/{thread}/schedstat").read_bytes().split()[1]) / 1e9
    return found
