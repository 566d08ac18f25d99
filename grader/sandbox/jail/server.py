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
from grader.sandbox.jail.scratch import Scratch, Scratches

Become = Callable[[dict[str, Any], list[str]], NoReturn]


def serve(load: Callable[..., Any], become: Become) -> None:
    grader = socket.socket(fileno=0)
    gc.set_threshold(20_000)  # for the children, most of which end before that
    kernel.adopt_orphans()
    scratches = Scratches()
    scratch_of: dict[int, Scratch] = {}
    try:
        while True:
            message, pipes, _, _ = socket.recv_fds(grader, 1 << 16, 3)
            if not message:
                return
            request = json.loads(message)
            if "warm" in request:  # it wants no answer
                load(request["module"]).warm(**request["warm"])
                continue
            if "end" in request:
                answer = _end(request["end"])
                scratches.give_back(scratch_of.pop(request["end"]))
            elif "alive" in request:
                answer = int(not os.waitid(os.P_PID, request["alive"], os.WEXITED | os.WNOHANG | os.WNOWAIT))
            else:
                program = request["program"]
                if program["module"]:
                    harness = load(program["module"], *program["path"])
                    if program["warm"]:
                        harness.warm(**program["warm"])
                policy = program["policy"]
                scratch = scratches.take(request["scratch"], confine.prepare(policy)[0], policy["folders"])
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
            _end(pid)
            scratch.remove()
        scratches.give_back(None)


def _child(program: dict[str, Any], scratch: Scratch, pipes: list[int], become: Become) -> NoReturn:
    try:
        kernel.die_with_parent()
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # or it would become an exception in the student's code
        os.dup2(pipes[0], 0)
        os.dup2(pipes[1], 1)
        os.dup2(pipes[2] if pipes[2:] else os.open(os.devnull, os.O_WRONLY), 2)
        os.chdir(scratch.path)
        become(program, confine.confine(program["policy"], scratch.ruleset))
    except BaseException as error:
        os.write(1, f"{error!r}\n".encode())
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(ChildProcessError):  # its children must be gone before another run gets their folder
        while True:
            os.waitpid(-pid, 0)
    return status
