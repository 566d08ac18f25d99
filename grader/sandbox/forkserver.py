"""The grader's end of jail/server.py. It imports little, so that the server can boot while the rest loads."""

import atexit
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

# On Windows, the python.exe of a virtual environment only starts the real one, which could slip out of its job.
PYTHON = getattr(sys, "_base_executable", sys.executable) if sys.platform == "win32" else sys.executable
# Not -I, which would ignore PYTHONHASHSEED.
INTERPRETER = (PYTHON, "-S", "-s", "-X", "utf8", os.path.join(os.path.dirname(__file__), "jail", "start.py"))
ENVIRONMENT = {"PYTHONHASHSEED": "0", "LC_ALL": "C.UTF-8", "MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH")
LIBRARIES = os.path.dirname(os.path.dirname(getattr(find_spec("pluggy"), "origin", "")))
"""Where our dependencies are installed, for a preloaded module that needs one."""
OWN_GROUP: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}
"""Options of Popen for a process that Ctrl-C does not reach."""

_preloaded: list[str] = []
_servers: dict[tuple[int, str], "ForkServer"] = {}
"""By the id of the grading process too, so that a forked worker never shares its parent's."""


def clean_environment() -> dict[str, str]:
    return ENVIRONMENT | {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}


def interpreter(*arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    command = [*INTERPRETER, *arguments]
    if sys.platform == "win32":  # with no console, which the code could write to and whose host would count in its job
        options["creationflags"] = subprocess.DETACHED_PROCESS
    options.setdefault("stderr", subprocess.DEVNULL)
    return subprocess.Popen(command, env=clean_environment(), **OWN_GROUP | options)


class ForkServer:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = interpreter(
                "serve", LIBRARIES, *_preloaded, stdin=theirs, stdout=subprocess.DEVNULL, cwd="/"
            )
        self._lock = threading.Lock()
        self._owner = os.getpid()
        atexit.register(self._stop)

    def ask(self, request: dict[str, Any], *pipes: int) -> int:
        """Sends a request and gives the answer.

        Raises OSError if the server has ended. The next call of `server` then starts another.
        """
        with self._lock:
            try:
                socket.send_fds(self._socket, [json.dumps(request).encode()], pipes)
                return int(self._socket.recv(64))
            except (OSError, ValueError) as error:
                self._stop()
                raise OSError("the fork server has ended. Is the temporary folder full, or memory short?") from error
            except BaseException:  # Ctrl-C: the answer we left unread would be taken for the next one
                self._stop()
                raise

    def warm(self, module: str, arguments: dict[str, Any]) -> None:
        """Has it call the module's `warm()`, without waiting for that."""
        with self._lock:
            self._socket.send(json.dumps({"module": module, "warm": arguments}).encode())

    def _stop(self) -> None:
        if self._owner == os.getpid() and self._socket.fileno() >= 0:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            self._process.wait()


def server(name: str = "") -> ForkServer:
    """The server of this name, which is started if it does not run."""
    key = os.getpid(), name
    if key not in _servers or _servers[key]._socket.fileno() < 0:
        _servers[key] = ForkServer()
    return _servers[key]


def shut_down() -> None:
    """Stops the servers, before this process changes its user. Its next sandbox starts a new one."""
    for running in _servers.values():
        running._stop()


def warm_up(*modules: str, name: str = "", warm: dict[str, Any] | None = None) -> None:
    """Start a server without waiting for it. It imports these harness modules, and gives the first `warm`."""
    if sys.platform == "linux":
        _preloaded[:] = modules
        with suppress(OSError):  # the first run tries again, and reports it
            started = server(name)
            if warm:
                started.warm(modules[0], warm)
