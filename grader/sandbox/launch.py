"""Starts and ends sandboxed processes: through the fork server on Linux, as plain subprocesses elsewhere."""

import atexit
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, Protocol

import msgspec

from grader.errors import GraderFault
from grader.sandbox.policy import Program

FORK_SERVER = sys.platform == "linux"

# Not -I, which would ignore PYTHONHASHSEED.
INTERPRETER = (sys.executable, "-S", "-s", "-X", "utf8", str(Path(__file__).parent / "jail" / "start.py"))
ENVIRONMENT = {"PYTHONHASHSEED": "0", "LC_ALL": "C.UTF-8", "MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH")


class Process(Protocol):
    pid: int
    scratch: Path
    requests: IO[bytes]
    replies: IO[bytes]

    def kill(self) -> None:
        """Safe from another thread, until `end` is called."""

    def end(self) -> int:
        """Kill it, remove its scratch folder and return its status (negative for a signal)."""


def launch(program: Program) -> Process:
    return _Forked(program) if FORK_SERVER else _Spawned(program)


def _interpreter(argument: str, **options: Any) -> "subprocess.Popen[bytes]":
    environment = ENVIRONMENT | {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}
    return subprocess.Popen(
        [*INTERPRETER, argument], env=environment, stderr=subprocess.DEVNULL, start_new_session=True, **options
    )


def _close(process: Process) -> None:
    with suppress(OSError):  # a request that was never read
        process.requests.close()
    process.replies.close()


class _Server:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = _interpreter("serve", stdin=theirs, stdout=subprocess.DEVNULL, cwd="/")
        self._lock = threading.Lock()
        self._owner = os.getpid()
        atexit.register(self._stop)

    def ask(self, request: dict[str, Any], *pipes: int) -> int:
        with self._lock:
            try:
                socket.send_fds(self._socket, [json.dumps(request).encode()], pipes)
                return int(self._socket.recv(64))
            except (OSError, ValueError) as error:
                self._stop()
                raise GraderFault("The sandbox could not start a process. Is the temporary folder full?") from error
            except BaseException:  # Ctrl-C: the answer we left unread would be taken for the next one
                self._stop()
                raise

    def _stop(self) -> None:
        if self._owner == os.getpid() and self._socket.fileno() >= 0:
            _server.cache_clear()
            self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            self._process.wait()

    @property
    def running(self) -> bool:
        return self._socket.fileno() >= 0


@cache
def _server(pid: int) -> _Server:
    """One for each grading process, so that a forked worker never shares its parent's."""
    return _Server()


class _Forked:
    def __init__(self, program: Program) -> None:
        self._server = _server(os.getpid())
        self.scratch = Path(tempfile.gettempdir(), f"grade-{os.urandom(8).hex()}")
        their_input, ours_to_write = os.pipe()
        ours_to_read, their_output = os.pipe()
        self.requests: IO[bytes] = os.fdopen(ours_to_write, "wb")
        self.replies: IO[bytes] = os.fdopen(ours_to_read, "rb")
        try:
            request = {"program": msgspec.to_builtins(program), "scratch": str(self.scratch)}
            self.pid = self._server.ask(request, their_input, their_output)
        finally:
            os.close(their_input)
            os.close(their_output)

    def kill(self) -> None:
        with suppress(ProcessLookupError):  # the server reaps it only in `end`, so the id is still its own
            os.killpg(self.pid, signal.SIGKILL)

    def end(self) -> int:
        try:
            return self._server.ask({"end": self.pid}) if self._server.running else -signal.SIGKILL
        finally:
            _close(self)


class _Spawned:
    def __init__(self, program: Program) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        self._process = _interpreter(
            json.dumps(msgspec.to_builtins(program)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.scratch
        )
        assert self._process.stdin and self._process.stdout
        self.pid, self.requests, self.replies = self._process.pid, self._process.stdin, self._process.stdout

    def kill(self) -> None:
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()

    def end(self) -> int:
        self.kill()
        status = self._process.wait()
        _close(self)
        self._folder.cleanup()
        return status
