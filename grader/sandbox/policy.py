"""What a language asks the sandbox to start, and what that process may do."""

import site
import sys
import sysconfig
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.sandbox.forkserver import clean_environment

PROTECTIONS = ("files", "network", "processes", "memory", "cpu", "file-size")
SHARED_LIBRARIES = ("/lib64", "/usr/lib64", "/etc/ld.so.cache")


class Policy(Struct, frozen=True):
    """What a sandboxed process may do: `Policy(memory_mb=512, cpu_seconds=60, execute=("/usr/bin/lua",))`."""

    memory_mb: int
    """Address space, of each process."""
    cpu_seconds: int
    """For the life of the process: a backstop behind the limit on each call."""
    read: tuple[str, ...] = ()
    execute: tuple[str, ...] = ()
    secret: tuple[str, ...] = ()
    """Stays unreadable even below `read` and `execute`."""
    system_calls: tuple[str, ...] = ()
    """Allowed beyond the list in jail/seccomp.py."""
    folders: bool = False
    """Whether it may make folders inside its scratch folder, as test runners do."""
    children: int = 0
    """How many further processes it may have at a time. They are confined as it is, and end with it."""
    resident_mb: int = 0
    """On Linux, the memory that it and its children may really hold together. By default, `memory_mb`."""
    fixed_addresses: bool = False
    """Whether a command's memory is laid out alike on every run, where `can_fix_addresses`."""

    @staticmethod
    @cache
    def can_fix_addresses() -> bool:
        """Whether a process can have the same addresses in each run. Only Linux can, and Docker does not let it."""
        if sys.platform != "linux":
            return False
        from grader.sandbox.jail import kernel

        try:
            kernel.call("personality", kernel.fix_addresses())
        except OSError:
            return False
        return True

    @staticmethod
    def shared_libraries() -> tuple[str, ...]:
        """Where this system keeps them, and its dynamic linker: for `read` or `execute`."""
        multiarch = sysconfig.get_config_var("MULTIARCH")
        return (*SHARED_LIBRARIES, *((f"/usr/lib/{multiarch}", f"/lib/{multiarch}") if multiarch else ()))

    @staticmethod
    @cache
    def installed_packages() -> tuple[str, ...]:
        """Every place where the grader, and so the bundled references, could sit: for `secret`."""
        folders = site.getsitepackages([sys.prefix, sys.base_prefix])
        return (*folders, str(Path(sysconfig.get_path("stdlib"), "site-packages")), str(Path(__file__).parents[1]))


class Program(Struct, frozen=True):
    """A harness that talks on its standard input and output: `Program(policy, command=("/usr/bin/lua", script))`."""

    policy: Policy
    module: str = ""
    """In place of a command: a Python module whose `main()` is the harness."""
    command: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    """Where the libraries are that the module imports. They are searched only while it loads."""
    variables: dict[str, str] = {}
    """Of the environment, beyond the usual ones."""
    keeps_errors: bool = False
    """Whether its standard error is kept, up to the limit on a file's size, for the `message` of a stop if it dies."""
    warm: dict[str, Any] = {}
    """Arguments for the module's `warm()`, which the fork server calls unconfined: never a student's data."""
    server: str = ""
    """Programs that name one get a fork server of their own, so that no other inherits what they load."""

    @staticmethod
    def environment() -> dict[str, str]:
        """The variables that every process starts with."""
        return clean_environment()
