"""Tells a fault of the machine from a fault of the student's code.

Code can raise any error and exit with any status, so what a run says only decides where to look. The evidence is
always the grader's own: how the process died, and what the machine gives the grader at that moment.
"""

import mmap
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from grader.errors import GraderFault
from grader.model.runs import Run
from grader.sandbox.jail.limits import FILE_BYTES
from grader.sandbox.policy import Program
from grader.sandbox.watchdog import SCRATCH_BYTES, overfull

PROBE_BYTES = 64 << 10
FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR1", "SIGUSR2")
"""Confined code cannot send a signal, and no mistake or timer of its own brings one of these."""
RETRY_PAUSES = (0.1, 1.0)
"""In seconds, before each further try."""

T = TypeVar("T")


class MachineFault(GraderFault):
    """A run was ended or spoilt from outside the student's code. Another try may go well."""


def with_retries(attempt: Callable[[], T], pauses: Sequence[float] | None = None) -> T:
    """Tries again after a fault of the machine."""
    for pause in RETRY_PAUSES if pauses is None else pauses:
        try:
            return attempt()
        except (MachineFault, OSError):
            time.sleep(pause)
    try:
        return attempt()
    except OSError as error:
        raise MachineFault(f"This machine could not run the code: {error.strerror or error}") from None


def check_death(status: int) -> None:
    """Raises MachineFault if a process that the grader did not kill was ended by a signal from outside."""
    for name in FROM_OUTSIDE:
        if status < 0 and -status == getattr(signal, name, None):
            raise MachineFault(f"Something else on this machine ended the code with {name}. Is memory short?")


def entries(scratch: Path) -> frozenset[str]:
    return frozenset(os.listdir(scratch))


def check_resources(run: Run, scratch: Path, program: Program, expected: frozenset[str] = frozenset()) -> None:
    """Raises unless the machine could give this run what the limits promise. A quiet run costs one listing."""
    reason, message = (run.stop.reason, run.stop.message) if run.stop else ("", "")
    try:
        # Code may swallow the error of a failed write, so any new file is a reason to look.
        is_suspect = entries(scratch) - expected or reason in ("exception", "exit", "crash", "denied")
        if is_suspect and not overfull(scratch):
            _check_disk(scratch.parent, reason, message)
    except OSError as error:
        raise MachineFault(f"Cannot use the temporary folder {scratch.parent}: {error.strerror}.") from None
    if reason == "memory" and program.module and sys.platform == "linux":  # a JVM runs out of its own heap first
        promised = program.policy.resident_mb or program.policy.memory_mb
        try:
            mmap.mmap(-1, promised << 20, flags=mmap.MAP_PRIVATE).close()  # untouched, so it costs nothing
        except OSError:
            raise MachineFault(f"This machine cannot give the code its {promised} MB of memory.") from None


def _check_disk(folder: Path, reason: str, message: str) -> None:
    with tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(bytes(PROBE_BYTES))
        if reason == "output":  # a lower limit on the size of files may be inherited
            probe.truncate(FILE_BYTES)
    # The file that did not fit may have been removed since.
    if "No space left" in message and shutil.disk_usage(folder).free < SCRATCH_BYTES:
        raise MachineFault(f"The temporary folder {folder} is nearly full.")
