"""Starts and ends sandboxed processes: through the fork server on Linux, as subprocesses elsewhere."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Protocol

import msgspec
from msgspec.structs import replace

from grader.sandbox.forkserver import interpreter, server
from grader.sandbox.policy import Program

FORK_SERVER = sys.platform == "linux"
WINDOWS_CRASHES = range(0xC0000000, 0xD0000000)
"""The exit codes that Windows itself gives, as for a stack overflow."""


class Process(Protocol):
    pid: int
    scratch: Path
    requests: IO[bytes]
    replies: IO[bytes]

    def kill(self) -> None:
        """Safe from another thread, until `end` is called."""

    def alive(self) -> bool: ...

    def cpu_seconds(self) -> float | None:
        """None where the system does not tell."""

    def end(self) -> int:
        """Kill it, give up its scratch folder and return its status (negative for a signal)."""


def launch(program: Program) -> Process:
    """Raises OSError if the machine cannot start it."""
    if program.module:
        program = replace(program, path=(*program.path, *_import_root(program.module)))
    if sys.platform == "win32":
        return _InJob(program)
    return _Forked(program) if FORK_SERVER else _Spawned(program)


def _import_root(module: str) -> list[str]:
    """The sandbox has none of our import path, and a plugin may be installed elsewhere than the grader."""
    spec = find_spec(module.partition(".")[0])
    places = (spec.submodule_search_locations or filter(None, [spec.origin])) if spec else ()
    return [os.path.dirname(os.path.abspath(place)) for place in places]


def guards_files() -> bool:
    """Whether a sandbox here will have the protection `files`. It does not wait for one to start."""
    if sys.platform != "linux" or not FORK_SERVER:
        return False
    try:
        from grader.sandbox.jail import landlock, seccomp
    except ImportError:  # a Python that was built without ctypes or termios
        return False
    return bool(landlock.version() and seccomp.libseccomp())


def _close(process: Process) -> None:
    with suppress(OSError):  # a request that was never read
        process.requests.close()
    process.replies.close()


class _Forked:
    def __init__(self, program: Program) -> None:
        self._server = server(program.server)
        self.scratch = Path(tempfile.gettempdir(), f"grade-{os.urandom(8).hex()}")
        with ExitStack() as theirs, ExitStack() as ours:
            their_input, ours_to_write = os.pipe()
            theirs.callback(os.close, their_input)
            self.requests: IO[bytes] = ours.enter_context(os.fdopen(ours_to_write, "wb"))
            ours_to_read, their_output = os.pipe()
            theirs.callback(os.close, their_output)
            self.replies: IO[bytes] = ours.enter_context(os.fdopen(ours_to_read, "rb"))
            request = {"program": msgspec.to_builtins(program), "scratch": str(self.scratch)}
            self.pid = self._server.ask(request, their_input, their_output)
            ours.pop_all()

    def kill(self) -> None:
        with suppress(ProcessLookupError):  # the server reaps it only in `end`, so the id is still its own
            os.killpg(self.pid, signal.SIGKILL)

    def alive(self) -> bool:
        return bool(self._server.ask({"alive": self.pid}))

    def cpu_seconds(self) -> float | None:
        """From the clock that clock_getcpuclockid(3) would name, which needs no /proc."""
        try:
            return time.clock_gettime(~self.pid << 3 | 2)
        except OSError:
            return None

    def end(self) -> int:
        try:
            return self._server.ask({"end": self.pid})
        except OSError:  # the server has ended, and its children end with it
            shutil.rmtree(self.scratch, ignore_errors=True)
            return -signal.SIGKILL
        finally:
            _close(self)


class _Spawned:
    def __init__(self, program: Program) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        self._process = interpreter(
            json.dumps(msgspec.to_builtins(program)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.scratch
        )
        assert self._process.stdin and self._process.stdout
        self.pid, self.requests, self.replies = self._process.pid, self._process.stdin, self._process.stdout

    def kill(self) -> None:
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group that has ended
                os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()

    def alive(self) -> bool:
        return self._process.poll() is None

    def cpu_seconds(self) -> float | None:
        return None

    def end(self) -> int:
        self.kill()
        status = self._process.wait()
        _close(self)
        self._folder.cleanup()
        return status


if sys.platform == "win32":
    from grader.sandbox.windows import Job

    class _InJob(_Spawned):
        def __init__(self, program: Program) -> None:
            super().__init__(program)
            self._job: Job | None = None
            memory, cpu = program.policy.memory_mb, program.policy.cpu_seconds
            try:
                # Windows has no exec, so a command runs as the child of jail/start.py.
                self._job = Job(self.pid, memory_mb=memory, cpu_seconds=cpu, processes=2 if program.command else 1)
                os.write(self.requests.fileno(), b"\n")  # it waits for this, so that it starts nothing outside the job
            except OSError:
                self.end()
                raise

        def kill(self) -> None:
            if self._job:
                self._job.kill()
            super().kill()

        def cpu_seconds(self) -> float | None:
            return self._job.cpu_seconds() if self._job else None

        def end(self) -> int:
            self.kill()
            with suppress(OSError):  # a command holds the folder until it is gone, and then the pipe closes
                while self._job and self.replies.read(1 << 16):
                    pass
            status = super().end()
            if self._job:
                self._job.close()
            return -status if status in WINDOWS_CRASHES else status
