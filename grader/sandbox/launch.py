"""Starts and ends sandboxed processes: through the fork server on Linux, as plain subprocesses elsewhere."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Protocol

import msgspec

from grader.sandbox.forkserver import interpreter, server
from grader.sandbox.policy import Program

FORK_SERVER = sys.platform == "linux"


class Process(Protocol):
    pid: int
    scratch: Path
    requests: IO[bytes]
    replies: IO[bytes]

    def kill(self) -> None:
        """Safe from another thread, until `end` is called."""

    def alive(self) -> bool: ...

    def end(self) -> int:
        """Kill it, give up its scratch folder and return its status (negative for a signal)."""


def launch(program: Program) -> Process:
    """Raises OSError if the machine cannot start it."""
    return _Forked(program) if FORK_SERVER else _Spawned(program)


def _close(process: Process) -> None:
    with suppress(OSError):  # a request that was never read
        process.requests.close()
    process.replies.close()


class _Forked:
    def __init__(self, program: Program) -> None:
        self._server = server()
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
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()

    def alive(self) -> bool:
        return self._process.poll() is None

    def end(self) -> int:
        self.kill()
        status = self._process.wait()
        _close(self)
        self._folder.cleanup()
        return status
