"""The few Linux calls that Python does not wrap."""

import ctypes
import os
import signal
import struct

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
# Looked up once, in the fork server: in a child, each lookup costs dozens of page faults.
_FUNCTIONS = {name: _libc[name] for name in ("capset", "prctl", "syscall")}


def call(function: str, *args: int | bytes | None) -> int:
    result: int = _FUNCTIONS[function](*[ctypes.c_long(arg) if type(arg) is int else arg for arg in args])
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, value: int, extra: bytes | None = None) -> None:
    call("prctl", option, value, extra, 0, 0)


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def drop_privileges() -> None:
    """Leave root with no more power than any user, also across exec."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    call("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
