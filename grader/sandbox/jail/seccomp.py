"""Limits which system calls a process can make. libseccomp knows their numbers on each architecture."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import termios
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from grader.sandbox.jail.kernel import PR_SET_NO_NEW_PRIVS, PR_SET_SECCOMP, call, prctl

ALLOW, ERRNO, MODE_FILTER, MASKED_EQUAL = 0x7FFF0000, 0x00050000, 2, 7
NOTIFY, SET_MODE_FILTER, NEW_LISTENER, WAIT_KILLABLE = 0x7FC00000, 1, 1 << 3, 1 << 5
OPTIMISE, AS_A_TREE = 8, 2
CLONE_THREAD, SOCKET_TYPE, INT, POINTER = 0x10000, 0xF, 2**32 - 1, 2**64 - 1
NOT_A_PLAIN_CHILD = 0x7E828000
"""The flags of `clone` for new namespaces, for a sibling, and for escaping a tracer."""

# Landlock decides which paths the file calls may touch. Left out: socket, connect, bind, fork, signals
# to others, ptrace, chmod and its kin, and every call that holds memory outside the address space.
ALWAYS = """
    read readv pread64 write writev pwrite64 lseek _llseek close dup dup2 dup3 fsync fdatasync ftruncate
    stat lstat fstat newfstatat statx stat64 lstat64 fstat64 fstatat64 statfs fstatfs access faccessat faccessat2
    getdents getdents64 readlink readlinkat getcwd unlink unlinkat rename renameat renameat2
    mmap mmap2 munmap mremap mprotect madvise brk mbind membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack restart_syscall alarm setitimer
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times select pselect6 poll ppoll
    getpid gettid getuid geteuid getgid getegid getrandom getrusage getrlimit sysinfo uname
""".split()  # noqa: SIM905
FOR_CHILDREN = """
    fork vfork execve arch_prctl wait4 waitid pipe pipe2 close_range getppid getpgrp rt_sigsuspend rt_sigtimedwait
""".split()  # noqa: SIM905
SIGNALS = ("kill", "tgkill")

Rule = tuple[Any, ...]
"""An action, a call's name, and then the conditions that must all hold.

A condition is an argument's position, a mask, and the value that it must have under the mask.
"""


class _Comparison(ctypes.Structure):
    _fields_ = [("arg", ctypes.c_uint), ("op", ctypes.c_int), ("mask", ctypes.c_uint64), ("value", ctypes.c_uint64)]


def _conditional_calls() -> Iterator[tuple[Any, ...]]:
    """Each call's name, and then the conditions that must all hold.

    A condition is an argument's position, a mask, and the value that it must have under the mask.
    """
    # An event loop wakes itself through a pair of sockets. A connected stream can reach nothing but its other end.
    yield "socketpair", (0, INT, socket.AF_UNIX), (1, SOCKET_TYPE, socket.SOCK_STREAM)
    yield "clone", (0, CLONE_THREAD, CLONE_THREAD)
    yield "prlimit64", (2, POINTER, 0)  # reading a limit, never setting one
    # F_SETOWN and its ioctl twins would send SIGIO to any process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC):
        yield "fcntl", (1, INT, command)
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONREAD, termios.FIONBIO):
        yield "ioctl", (1, INT, request)
    # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty any readable file.
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, (flags, os.O_TRUNC, 0)
        yield name, (flags, os.O_ACCMODE, os.O_WRONLY)
        yield name, (flags, os.O_ACCMODE, os.O_RDWR)


@cache
def libseccomp() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None


@cache
def compile_filter(extra_calls: tuple[str, ...], folders: bool = False, children: bool = False) -> bytes | None:
    """The BPF program, or None on a machine without libseccomp."""
    rules: list[Rule] = [(ALLOW, name) for name in (*ALWAYS, *extra_calls)]
    rules += [(ALLOW, *allowed) for allowed in _conditional_calls()]
    if folders:
        rules += [(ALLOW, name) for name in ("rmdir", "chdir", "fchdir")]
        # Never one that the grader could not measure or delete.
        rules += [(ALLOW, name, (mode, 0o700, 0o700)) for name, mode in (("mkdir", 1), ("mkdirat", 2))]
    if children:
        rules += [(ALLOW, name) for name in (*FOR_CHILDREN, *SIGNALS)]
        rules += [(ALLOW, "clone", (0, NOT_A_PLAIN_CHILD, 0)), (ALLOW, "prlimit64", (0, INT, 0))]
        rules += [(ERRNO, "setsid"), (ERRNO, "setpgid")]  # they succeed and do nothing: nobody leaves the family
    # SQLite locks its files. The call succeeds and does nothing: a real lock could be seen from another sandbox.
    rules.append((ERRNO, "fcntl", (1, INT, fcntl.F_SETLK)))
    rules.append((ERRNO | errno.ENOSYS, "clone3"))  # its flags cannot be inspected; libc then uses clone
    return _compiled(ERRNO | errno.EPERM, tuple(rules))


def referring_filter() -> bytes | None:
    """The program that makes forks and signals wait for an answer."""
    rules = ((NOTIFY, name) for name in ("fork", "vfork", *SIGNALS))
    return _compiled(ALLOW, (*rules, (NOTIFY, "clone", (0, CLONE_THREAD, 0))))


def refer_to_leader() -> int | None:
    """The descriptor on which the kernel asks about forks and signals. Where it cannot, there are no signals."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    if program := referring_filter():
        for flags in (NEW_LISTENER | WAIT_KILLABLE, NEW_LISTENER):  # the first needs Linux 5.19
            with suppress(OSError):  # some containers have the only listener that there can be
                return call("syscall", _number("seccomp"), SET_MODE_FILTER, flags, _described(program))
    if program := _compiled(ALLOW, tuple((ERRNO | errno.EPERM, name) for name in SIGNALS)):
        with suppress(OSError):  # a kernel built without seccomp filters
            restrict(program)
    return None


@cache
def signal_calls() -> set[int]:
    return set(map(_number, SIGNALS))


def _number(name: str) -> int:
    """Negative for a call that this architecture lacks."""
    library = libseccomp()
    return int(library.seccomp_syscall_resolve_name(name.encode())) if library else -1


@cache
def _compiled(default: int, rules: tuple[Rule, ...]) -> bytes | None:
    library = libseccomp()
    if not library:
        return None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(default))
    library.seccomp_attr_set(context, OPTIMISE, AS_A_TREE)  # quicker to load; an old libseccomp ignores it
    failed = False
    for action, name, *conditions in rules:
        if (number := _number(name)) >= 0:
            tests = [_Comparison(position, MASKED_EQUAL, mask, value) for position, mask, value in conditions]
            if library.seccomp_rule_add_array(context, action, number, len(tests), (_Comparison * len(tests))(*tests)):
                if action != NOTIFY:  # which an old library or kernel lacks
                    raise OSError(f"libseccomp refused the rule for {name}")
                failed = True

    reader, writer = os.pipe()
    failed = failed or library.seccomp_export_bpf(context, writer)
    library.seccomp_release(context)
    os.close(writer)
    with open(reader, "rb") as exported:
        return None if failed else exported.read()


def _described(program: bytes) -> bytes:
    return struct.pack("HP", len(program) // 8, ctypes.cast(ctypes.c_char_p(program), ctypes.c_void_p).value)


def restrict(program: bytes) -> None:
    prctl(PR_SET_SECCOMP, MODE_FILTER, _described(program))
