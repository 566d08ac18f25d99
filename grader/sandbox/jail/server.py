"""A warm interpreter that forks confined children, because a fork costs far less than starting Python.

Its standard input is a socket to the grader. It never sees a source file, a case or a result, so a child
finds none in the memory it inherits. When the socket closes, however the grader ended, it cleans up.
"""

import gc
import json
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from grader.sandbox.jail import confine, kernel

Become = Callable[[dict[str, Any], list[str]], NoReturn]


def serve(load: Callable[[str], object], become: Become) -> None:
    grader = socket.socket(fileno=0)
    scratch_of: dict[int, str] = {}
    try:
        while True:
            message, pipes, _, _ = socket.recv_fds(grader, 1 << 16, 2)
            if not message:
                return
            request = json.loads(message)
            if "end" in request:
                answer = _end(request["end"], scratch_of.pop(request["end"]))
            else:
                program, scratch = request["program"], request["scratch"]
                if program["module"]:
                    load(program["module"])
                confine.prepare(program["policy"])
                os.mkdir(scratch, 0o700)
                gc.freeze()  # keeps the collector off pages that children share
                answer = os.fork()
                if answer == 0:
                    _child(program, scratch, pipes, become)
                scratch_of[answer] = scratch
                for pipe in pipes:
                    os.close(pipe)
            grader.send(str(answer).encode())
    except ConnectionError:
        return
    finally:
        for pid, scratch in scratch_of.items():
            _end(pid, scratch)


def _child(program: dict[str, Any], scratch: str, pipes: list[int], become: Become) -> NoReturn:
    try:
        kernel.die_with_parent()
        os.setsid()
        os.dup2(pipes[0], 0)
        os.dup2(pipes[1], 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.closerange(3, 256)
        os.chdir(scratch)
        become(program, confine.confine(program["policy"], scratch))
    except BaseException as error:
        os.write(1, f"{error!r}\n".encode())
    finally:
        os._exit(1)


def _end(pid: int, scratch: str) -> int:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        os.rmdir(scratch)
    except OSError:
        import shutil  # rarely needed, and every import makes each fork slower

        shutil.rmtree(scratch, ignore_errors=True)
    return status
