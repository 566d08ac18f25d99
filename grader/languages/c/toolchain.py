"""Finds the compiler, and runs it and what it made in the sandbox."""

import os
import re
import shutil
import sys
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader import (
    Assignment,
    AssignmentError,
    Finished,
    GraderFault,
    Limits,
    Policy,
    Program,
    UsageError,
    _,
    cache_folder,
    run_tool,
)

RUNTIME = Path(__file__).with_name("runtime")
COMPILE_SECONDS, COMPILE_MB = 10, 1024
ANY_ADDRESS_MB = 1 << 28
"""A run is capped by the memory that it really holds, since large arrays and the sanitizers reserve far more."""
TOOL_FOLDERS = ("bin", "lib/gcc", "lib64/gcc", "libexec/gcc", "lib/clang", "lib64/clang")
AUTHORS_FLAG = r"-std=\w+|-ansi|-pedantic(-errors)?|-w|-W[\w=+-]+|-O[0-3sg]?|-D\w+(=[\w.]*)?|-lm"
USUAL_WARNINGS = ("-Wall", "-Wempty-body")


def find_compiler() -> str:
    """The path of `$CC`, gcc or clang. Raises UsageError where there is none that we can confine."""
    if sys.platform != "linux":
        raise UsageError(_("C is graded only on Linux. Use WSL on Windows, a virtual machine, or your course's site."))
    for name in filter(None, (os.environ.get("CC"), "gcc", "clang")):
        for found in filter(None, (shutil.which(name), shutil.which(name, path=os.defpath))):
            if Path(found).resolve().name != "ccache":  # it could not write to its cache
                return os.path.realpath(found)
    raise _no_compiler()


def _no_compiler() -> UsageError:
    return UsageError(_("C needs a compiler. Install gcc: on Debian or Ubuntu, run `sudo apt install gcc libc6-dev`."))


def flags_of(assignment: Assignment) -> tuple[str, ...]:
    """The author's flags, after our usual warnings if they name none."""
    flags = assignment.compiler.get("c", "").split()
    if wrong := next((flag for flag in flags if not re.fullmatch(AUTHORS_FLAG, flag)), None):
        problem = _(
            "`{flag}` is not allowed here. Use flags such as `-std=c99`, `-Wall`, `-Werror`, `-O2` or `-DNAME`."
        )
        raise AssignmentError(problem.format(flag=wrong), "compiler", "c")
    return (*(() if any(flag[1] in "Ww" for flag in flags) else USUAL_WARNINGS), *flags)


@cache
def _compiler_program(compiler: str) -> Program:
    prefix = Path(compiler).parents[1]
    tools = [str(root / folder) for root in {prefix, Path("/usr")} for folder in TOOL_FOLDERS]
    if prefix not in (Path("/usr"), Path("/usr/local")):  # an installation of its own, such as LLVM's or conda's
        tools += map(str, [prefix / "lib", *prefix.glob("*-linux-gnu")])
    policy = Policy(
        COMPILE_MB,
        4 * COMPILE_SECONDS,
        read=("/usr/include",),
        execute=(*tools, "/bin", *Policy.shared_libraries()),
        secret=Policy.installed_packages(),
        system_calls=("umask",),
        children=4,
    )
    return Program(policy, variables={"PATH": f"{prefix}/bin:/usr/bin:/bin", "TMPDIR": ".", "LC_ALL": "C"})


def compile_files(compiler: str, arguments: Sequence[str], files: Mapping[str, bytes]) -> Finished:
    """What it makes is the file `program`."""
    usual = _compiler_program(compiler)
    program = Program(usual.policy, command=(compiler, *arguments), variables=usual.variables)
    return run_tool(program, COMPILE_SECONDS, files=files, collect=["program"])


@cache
def runtime_files(compiler: str) -> dict[str, bytes]:
    """Our header and our compiled runtime, which is kept in the cache."""
    sources = {file.name: file.read_bytes() for file in sorted(RUNTIME.glob("*.[ch]"))}
    key = zlib.crc32(b"".join([*sources.values(), f"{compiler} {os.stat(compiler).st_mtime}".encode()]))
    folder, compiled = cache_folder("c"), b""
    file = folder and folder / f"{key:08x}.o"
    with suppress(OSError):
        kept = file.read_bytes() if file else b""
        compiled = kept[4:] if kept[:4] == _checksum(kept[4:]) else b""
    if not compiled:
        arguments = ["-c", "-O1", "-w", "-fPIE", "-fno-builtin", "-fno-strict-aliasing", "runtime.c", "-o", "program"]
        finished = compile_files(compiler, arguments, sources)
        if finished.status and b"errno.h" in finished.errors:
            raise _no_compiler()
        if finished.status:
            raise GraderFault(f"{compiler} cannot build the C runtime, which needs glibc: {finished.errors[:500]!r}")
        compiled = finished.files["program"]
        with suppress(OSError):
            if file:
                file.write_bytes(_checksum(compiled) + compiled)
    return {"grade-hooks.h": sources["hooks.h"], "grade-runtime.o": compiled}


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")


@cache
def confinement(compiler: str, limits: Limits) -> Policy:
    """Returns the sandbox's policy for a student's program, which can start no other."""
    own_libraries = [path for path in _compiler_program(compiler).policy.execute if not path.endswith("/bin")]
    return Policy(
        ANY_ADDRESS_MB,
        limits.process_seconds,
        read=("/usr/lib/locale",),
        execute=tuple(own_libraries),
        secret=Policy.installed_packages(),
        system_calls=("execve", "arch_prctl"),
        resident_mb=limits.memory_mb,
        fixed_addresses=True,
    )
