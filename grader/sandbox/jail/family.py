"""Keeps the processes of a sandbox that may have children: few, deaf to outsiders, and no longer alive than the first.

The sandbox's process group is the family, and seccomp lets no member leave it. Its leader runs no untrusted code.
The kernel asks it before each fork and signal, since RLIMIT_NPROC counts all of a user's processes and none of root's.
"""

import errno
import fcntl
import os
import select
import signal
import socket
import struct
from contextlib import suppress
from typing import NoReturn

from grader.sandbox.jail import kernel, seccomp

RECEIVE, SEND, GO_AHEAD = 0xC0502100, 0xC0182101, 1
QUESTION, ANSWER = struct.Struct("=Q8xi12xQ40x"), struct.Struct("=QqiI")
POLL_SECONDS = 0.05


def members(group: int) -> list[int]:
    """The processes of a group, with those that have ended and that nobody has waited for."""
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.getpgid(int(name)) == group:
                found.append(int(name))
    return found


def found_family(children: int) -> bool:
    """Forks. This process stays as the leader, and only the new one returns: with whether forks need its consent."""
    kernel.adopt_orphans()
    ours, theirs = socket.socketpair()
    if first := os.fork():
        theirs.close()
        listeners = socket.recv_fds(ours, 1, 1)[1]
        _lead(first, children, listeners)
    kernel.die_with_parent()
    listener = seccomp.refer_to_leader()
    socket.send_fds(theirs, [b"."], [] if listener is None else [listener])
    ours.close()
    theirs.close()
    return listener is not None


def _lead(first: int, children: int, listeners: list[int]) -> NoReturn:
    os.close(0)
    os.close(1)
    woken, wake = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    kernel.die_with_parent(signal.SIGTERM)
    leader = os.getpid()
    while (status := _reap(first)) is None:
        ready = select.select([woken, *listeners], [], [], POLL_SECONDS)[0]
        if woken in ready:
            os.read(woken, 4096)
            continue
        question = _receive(listeners[0]) if ready else None  # first, since until then a signal can fail the fork
        others = set(members(leader)) - {leader, first}
        if len(others) > 2 * children:  # forks that were granted at the same moment, or that needed no consent
            _end_as(1)
        if question:
            with suppress(OSError):  # the asker has ended
                _answer(listeners[0], question, others, children)
    _end_as(status)


def _reap(first: int) -> int | None:
    """Waits for all that have ended. Gives the status of the first process, if it is among them."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == first:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _receive(listener: int) -> bytes | None:
    with suppress(OSError):  # the asker has ended
        return fcntl.ioctl(listener, RECEIVE, bytes(QUESTION.size))
    return None


def _answer(listener: int, received: bytes, others: set[int], children: int) -> None:
    question, call, target = QUESTION.unpack(received)
    if call in seccomp.signal_calls():
        # Never the first process, whose death by a signal would be taken for a fault of the machine.
        error = 0 if target & seccomp.INT in others else errno.EPERM
    else:
        error = 0 if len(others) < children else errno.EAGAIN
    fcntl.ioctl(listener, SEND, ANSWER.pack(question, 0, -error, 0 if error else GO_AHEAD))


def _end_as(status: int) -> NoReturn:
    """Kills the others, which would hold the pipes open, and ends with this status."""
    leader = os.getpid()
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)  # most often there are none
        while True:
            for pid in set(members(leader)) - {leader}:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            os.wait()
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler
            signal.signal(-status, signal.SIG_DFL)
        kernel.prctl(kernel.PR_SET_DUMPABLE, 0)
        os.kill(leader, -status)
    os._exit(status)
