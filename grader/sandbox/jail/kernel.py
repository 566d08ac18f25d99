"""The few Linux calls that Python does not wrap."""

import ctypes
import os
import signal
import struct

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 36, 38
PR_SET_SECUREBITS, SECBIT_NOROOT = 28, 1
ADDR_NO_RANDOMIZE, ASK_PERSONALITY = 0x40000, 0xFFFFFFFF
CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
# Looked up once, in the fork server: in a child, each lookup costs dozens of page faults.
_FUNCTIONS = {name: _libc[name] for name in ("capset", "personality", "prctl", "syscall")}


def call(function: str, *args: int | bytes | None) -> int:
    result: int = _FUNCTIONS[function](*[ctypes.c_long(arg) if type(arg) is int else arg for arg in args])
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, value: int, extra: bytes | None = None) -> None:
    call("prctl", option, value, extra, 0, 0)


def die_with_parent(by: int = signal.SIGKILL) -> None:
    prctl(PR_SET_PDEATHSIG, by)


def adopt_orphans() -> None:
    prctl(PR_SET_CHILD_SUBREAPER, 1)


def fix_addresses() -> int:
    """Lays out each program that this thread starts in the same way. Returns the personality that it had."""
    return call("personality", call("personality", ASK_PERSONALITY) | ADDR_NO_RANDOMIZE)


def renounce_root() -> None:
    """Gives up root's special powers.

    Without this, root's next program counts as gaining power, and loses its personality.
    """
    prctl(PR_SET_SECUREBITS, SECBIT_NOROOT)


def drop_privileges() -> None:
    """Leave root with no more power than any user, also across exec."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    call("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
