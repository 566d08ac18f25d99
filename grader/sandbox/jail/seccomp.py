"""Limits which system calls a process can make. libseccomp knows their numbers on each architecture."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import termios
from collections.abc import Iterator
from functools import cache
from typing import Any

from grader.sandbox.jail.kernel import PR_SET_SECCOMP, prctl

ALLOW, ERRNO, MODE_FILTER, MASKED_EQUAL = 0x7FFF0000, 0x00050000, 2, 7
OPTIMISE, AS_A_TREE = 8, 2
CLONE_THREAD, SOCKET_TYPE, INT, POINTER = 0x10000, 0xF, 2**32 - 1, 2**64 - 1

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

Condition = tuple[int, int, int]
"""An argument's position, a mask, and the value it must have under the mask."""


class _Comparison(ctypes.Structure):
    _fields_ = [("arg", ctypes.c_uint), ("op", ctypes.c_int), ("mask", ctypes.c_uint64), ("value", ctypes.c_uint64)]


def _conditional_calls() -> Iterator[tuple[Any, ...]]:
    """Each call's name, and then the conditions that must all hold."""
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
def compile_filter(extra_calls: tuple[str, ...], folders: bool = False) -> bytes | None:
    """The BPF program, or None on a machine without libseccomp."""
    library = libseccomp()
    if not library:
        return None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ERRNO | errno.EPERM))
    library.seccomp_attr_set(context, OPTIMISE, AS_A_TREE)  # quicker to load; an old libseccomp ignores it

    def add(action: int, name: str, *conditions: Condition) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number >= 0:  # not every architecture has every call
            tests = [_Comparison(position, MASKED_EQUAL, mask, value) for position, mask, value in conditions]
            if library.seccomp_rule_add_array(context, action, number, len(tests), (_Comparison * len(tests))(*tests)):
                raise OSError(f"libseccomp refused the rule for {name}")

    for name in (*ALWAYS, *extra_calls):
        add(ALLOW, name)
    for name, *conditions in _conditional_calls():
        add(ALLOW, name, *conditions)
    if folders:
        for name in ("rmdir", "chdir", "fchdir"):
            add(ALLOW, name)
        for name, mode in (("mkdir", 1), ("mkdirat", 2)):  # never one that the grader could not measure or delete
            add(ALLOW, name, (mode, 0o700, 0o700))
    # SQLite locks its files. The call succeeds and does nothing: a real lock could be seen from another sandbox.
    add(ERRNO, "fcntl", (1, INT, fcntl.F_SETLK))
    add(ERRNO | errno.ENOSYS, "clone3")  # its flags cannot be inspected; libc then uses clone

    reader, writer = os.pipe()
    failed = library.seccomp_export_bpf(context, writer)
    library.seccomp_release(context)
    os.close(writer)
    with open(reader, "rb") as exported:
        return None if failed else exported.read()


def restrict(program: bytes) -> None:
    address = ctypes.cast(ctypes.c_char_p(program), ctypes.c_void_p).value
    prctl(PR_SET_SECCOMP, MODE_FILTER, struct.pack("HP", len(program) // 8, address))
