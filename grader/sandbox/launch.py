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
from typing import IO, Any, Protocol

import msgspec
from msgspec.structs import replace

from grader.sandbox import usage
from grader.sandbox.forkserver import interpreter, server
from grader.sandbox.policy import Program

FORK_SERVER = sys.platform == "linux"
ERROR_BYTES = 256 << 10
WINDOWS_CRASHES = range(0xC0000000, 0xD0000000)
"""The exit codes that Windows itself gives, as for a stack overflow."""


class Process(Protocol):
    pid: int
    scratch: Path
    requests: IO[bytes]
    replies: IO[bytes]
    resident_mb: int
    """What it and its children may hold together. 0 where the limit on address space says all."""

    def kill(self) -> None:
        """Kills the process. It is safe from another thread, until `end` is called."""

    def alive(self) -> bool: ...

    def family(self) -> list[int]:
        """The ids of the process and of its children."""

    def errors(self) -> bytes:
        """The start of its standard error, if its program keeps that."""

    def cpu_seconds(self) -> float | None:
        """The CPU time of the process and its children. None where the system does not tell."""

    def end(self) -> int:
        """Kill it, give up its scratch folder and return its status (negative for a signal)."""


def launch(program: Program, *, waits: bool = False) -> Process:
    """Starts a program in the sandbox.

    Raises OSError if the machine cannot start it. One that `waits` takes a byte of input before its command runs.
    """
    if program.module:
        program = replace(program, path=(*program.path, *_import_root(program.module)))
    message = msgspec.to_builtins(program) | {"waits": waits}
    if sys.platform == "win32":
        return _InJob(program, message)
    return _Forked(program, message) if FORK_SERVER else _Spawned(program, message)


def _import_root(module: str) -> list[str]:
    """The folders from which a module is imported.

    The sandbox has none of our import path, and a plugin may be installed elsewhere than the grader.
    """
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


class _Started:
    """What the ways to start a process share."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]

    def __init__(self, program: Program) -> None:
        policy = program.policy
        self._has_children = bool(policy.children) and sys.platform == "linux"
        self.resident_mb = policy.resident_mb or (policy.memory_mb if self._has_children else 0)
        # A file, since a pipe would block the writer. The limit on the size of files holds for it.
        self._errors = tempfile.TemporaryFile(buffering=0) if program.keeps_errors else None  # noqa: SIM115

    def family(self) -> list[int]:
        if not self._has_children:
            return [self.pid]
        from grader.sandbox.jail.family import members

        return members(self.pid)

    def errors(self) -> bytes:
        if not self._errors:
            return b""
        self._errors.seek(0)
        return self._errors.read(ERROR_BYTES) or b""

    def _close(self) -> None:
        with suppress(OSError):  # a request that was never read
            self.requests.close()
        self.replies.close()
        if self._errors:
            self._errors.close()


class _Forked(_Started):
    def __init__(self, program: Program, message: dict[str, Any]) -> None:
        super().__init__(program)
        self._server = server(program.server)
        self.scratch = Path(tempfile.gettempdir(), f"grade-{os.urandom(8).hex()}")
        with ExitStack() as theirs, ExitStack() as ours:
            their_input, ours_to_write = os.pipe()
            theirs.callback(os.close, their_input)
            self.requests = ours.enter_context(os.fdopen(ours_to_write, "wb"))
            ours_to_read, their_output = os.pipe()
            theirs.callback(os.close, their_output)
            self.replies = ours.enter_context(os.fdopen(ours_to_read, "rb"))
            errors = [ours.enter_context(self._errors).fileno()] if self._errors else []
            request = {"program": message, "scratch": str(self.scratch)}
            self.pid = self._server.ask(request, their_input, their_output, *errors)
            ours.pop_all()

    def kill(self) -> None:
        with suppress(ProcessLookupError):  # the server reaps it only in `end`, so the id is still its own
            os.killpg(self.pid, signal.SIGKILL)

    def alive(self) -> bool:
        return bool(self._server.ask({"alive": self.pid}))

    def cpu_seconds(self) -> float | None:
        """The CPU time, from the clock that clock_getcpuclockid(3) would name, which needs no /proc."""
        if self._has_children:
            return usage.cpu_seconds(self.family())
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
            self._close()


class _Spawned(_Started):
    def __init__(self, program: Program, message: dict[str, Any]) -> None:
        super().__init__(program)
        self._folder = tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors or subprocess.DEVNULL}
        self._process = interpreter(json.dumps(message), cwd=self.scratch, **pipes)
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
        self._close()
        self._folder.cleanup()
        return status


if sys.platform == "win32":
    from grader.sandbox.windows import JobObject

    class _InJob(_Spawned):
        def __init__(self, program: Program, message: dict[str, Any]) -> None:
            super().__init__(program, message)
            self._job: JobObject | None = None
            memory, cpu = program.policy.memory_mb, program.policy.cpu_seconds
            try:
                # Windows has no exec, so a command runs as the child of jail/start.py.
                processes = 1 + bool(program.command) + program.policy.children
                self._job = JobObject(self.pid, memory_mb=memory, cpu_seconds=cpu, processes=processes)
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
