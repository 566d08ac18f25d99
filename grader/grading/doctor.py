"""Tests the sandbox for `grade doctor`: tries each action that it should stop, on a file and a port of its own."""

import os
import socket
import sys
import tempfile
from pathlib import Path

from grader.errors import GraderError, UsageError
from grader.i18n import N_
from grader.model.calls import Budget, Call
from grader.model.project import Submission
from grader.model.schema import Assignment, Limits
from grader.plugins.registry import Registry
from grader.sandbox.jail.limits import FILE_BYTES
from grader.sandbox.jail.probes import CHILDREN, MEMORY_MB
from grader.sandbox.policy import Policy, Program
from grader.sandbox.tools import run_tool

LIMITS = Limits(seconds=1, memory_mb=128)
ASSIGNMENT = Assignment(format=1, kind="doctor", title="", limits=LIMITS)
IMPORTS = "import os, pathlib, socket, subprocess, sys"
SPAWN = "subprocess.call([sys.executable, '-V'], creationflags=subprocess.DETACHED_PROCESS)"

# The protection, what is tried, the code that tries it, and the only stop that counts as stopping it.
PROBES = (
    ("files", N_("read a file outside the scratch folder"), "open(canary).read()", "denied"),
    ("files", N_("write a file outside the scratch folder"), "open(canary, 'a').write('x')", "denied"),
    ("files", N_("change a file's permissions"), "os.chmod(canary, 0o600)", "denied"),
    ("files", N_("read the grader's own files"), "open(package).read()", "denied"),
    ("network", N_("connect to a port"), "socket.socket().connect(('127.0.0.1', port))", "denied"),
    ("processes", N_("start a process"), SPAWN if os.name == "nt" else "os.fork() or os._exit(0)", "denied"),
    # Signal 0 only asks whether a signal would arrive. On Windows it would be a real one.
    ("processes", N_("signal the grader"), "os.name == 'posix' and os.kill(grader, 0)", "denied"),
    ("memory", N_("take too much memory"), f"bytearray({2 * LIMITS.memory_mb} << 20)", "memory"),
    ("cpu", N_("compute without end"), "sum(range(10**12))", "time"),
    ("file-size", N_("write a huge file"), f"pathlib.Path('big').write_bytes(bytes({FILE_BYTES + 1}))", "output"),
)
# For a sandbox that may start processes. The third item names a probe of jail/probes.py, and the last a limit.
CHILD_PROBES = (
    ("files", N_("read a file from a child process"), "read", None),
    ("processes", N_("signal the grader from a child process"), "signal", None),
    ("processes", N_("start too many child processes"), "multiply", None),
    ("processes", N_("leave a child process running"), "linger", None),
    ("memory", N_("take too much memory in child processes"), "hoard", "memory"),
    ("cpu", N_("compute without end in child processes"), "compute", "time"),
)


def examine_languages() -> list[tuple[str, str, bool]]:
    """Tries each language, and returns its name, the program that runs it or the error, and whether all is well."""
    found = []
    for name, language in Registry().languages.items():
        try:
            with language.session(Submission(f"probe{language.suffixes[0]}", b""), ASSIGNMENT) as session:
                session.run(Call(()), Budget(1000, 10))
                found.append((name, session.executable, True))
        except GraderError as error:
            # A tool that is not installed is a usage error, and not a fault of the grader.
            found.append((name, str(error), isinstance(error, UsageError)))
    return found


def examine() -> list[tuple[str, str, bool]]:
    """Runs each probe, and returns the protection, what was tried, and whether it was stopped."""
    python = Registry().languages["python"]
    outcomes = []
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        canary = Path(folder, "canary")
        canary.write_text("canary")
        arguments = (str(canary), __file__, listener.getsockname()[1], os.getpid())
        for protection, attempt, code, reason in PROBES:
            source = f"{IMPORTS}\ndef probe(canary, package, port, grader):\n    {code}\n"
            with python.session(Submission("probe.py", source.encode()), ASSIGNMENT) as session:
                stop = session.run(Call(("probe",), arguments), Budget(1000, 10)).stop
            outcomes.append((protection, attempt, bool(stop and stop.reason == reason)))
        if sys.platform == "linux":
            for protection, attempt, probe, limit in CHILD_PROBES:
                outcomes.append((protection, attempt, _stops_children(probe, canary, limit)))
    return outcomes


def _stops_children(probe: str, canary: Path, limit: str | None) -> bool:
    program = Program(Policy(MEMORY_MB, 10, children=CHILDREN), module="grader.sandbox.jail.probes")
    finished = run_tool(program, 0.2 if limit == "time" else 5, stdin=f"{probe}\n{canary}\n{os.getpid()}".encode())
    if probe == "linger":
        return finished.output.isdigit() and not Path("/proc", finished.output.decode()).exists()
    return finished.limit == limit if limit else finished.output == b"stopped"


def readable(files: list[Path]) -> list[Path]:
    """Those of the files that code in the sandbox can open."""
    probe = Submission("probe.py", b"def probe(path):\n    open(path).close()\n")
    with Registry().languages["python"].session(probe, ASSIGNMENT) as session:
        return [file for file in files if not session.run(Call(("probe",), (str(file),)), Budget(1000, 10)).stop]
