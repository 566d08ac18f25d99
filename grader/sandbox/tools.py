"""Runs a command once in the sandbox, from its start to its end: a compiler, a linter, or what a compiler made."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from threading import Thread

import msgspec
from msgspec import Struct

from grader.model.runs import Run, Stop, StopReason
from grader.sandbox import casefiles
from grader.sandbox.launch import Process, launch
from grader.sandbox.machine import MachineFault, check_death, check_resources, entries, with_retries
from grader.sandbox.policy import Program
from grader.sandbox.session import STARTUP_SECONDS
from grader.sandbox.watchdog import Watchdog

PIPE_BYTES = 4096
"""What any pipe holds."""


class Finished(Struct, frozen=True):
    """How a command ended: `Finished(status=1, errors=b"work.c:3:5: error: ...")`."""

    status: int
    """Negative for a signal."""
    output: bytes = b""
    errors: bytes = b""
    """The start of its standard error."""
    files: dict[str, bytes] = {}
    """Those that were asked for, and exist."""
    limit: StopReason | None = None
    """`time`, `memory` or `output`, if the grader ended it."""
    protections: tuple[str, ...] = ()


def run_tool(
    program: Program,
    seconds: float,
    *,
    files: Mapping[str, bytes] | None = None,
    stdin: bytes = b"",
    collect: Iterable[str] = (),
    output_bytes: int = 1 << 20,
) -> Finished:
    """Runs a command in a scratch folder that holds `files`, and then takes the files `collect` out of that:

    run_tool(Program(policy, command=("/usr/bin/gcc", "work.c")), 10, files={"work.c": source}, collect=["a.out"])

    A command such as `./a.out` starts one of the files. Raises GraderFault if the machine spoils three tries.
    """

    def attempt() -> Finished:
        process = launch(msgspec.structs.replace(program, keeps_errors=True), waits=True)
        try:
            with Watchdog(process) as watchdog:
                protections = _greeting(process, watchdog)
                casefiles.put(process.scratch, files or {})
                placed = entries(process.scratch)
                output = _converse(process, watchdog, seconds, stdin, output_bytes)
            if watchdog.suspended:
                raise MachineFault("Something else on this machine suspended the code.")
            limit = watchdog.verdict or ("output" if len(output) > output_bytes else None)
            check_resources(Run(Stop(limit) if limit else None), process.scratch, program, placed)
            errors, made = process.errors(), casefiles.collect(process.scratch, collect)
        finally:
            status = process.end()
        if not limit:
            check_death(status)
        return Finished(status, output[:output_bytes], errors, made, limit, protections)

    return with_retries(attempt)


def _greeting(process: Process, watchdog: Watchdog) -> tuple[str, ...]:
    with watchdog.allowing(STARTUP_SECONDS):
        line = process.replies.readline(PIPE_BYTES)
    try:
        return msgspec.json.decode(line, type=tuple[str, ...])
    except msgspec.DecodeError:
        raise MachineFault(f"The sandbox did not start: {line.decode(errors='replace').strip()}") from None


def _converse(process: Process, watchdog: Watchdog, seconds: float, stdin: bytes, output_bytes: int) -> bytes:
    def feed() -> None:
        with suppress(OSError), process.requests:  # it need not read all of its input
            process.requests.write(b"\n" + stdin)  # the first byte lets it start

    feeder = Thread(target=feed, daemon=True)
    with watchdog.allowing(seconds):
        if len(stdin) < PIPE_BYTES:
            feed()
        else:
            feeder.start()
        try:
            output = process.replies.read(output_bytes + 1)
            pause = 0.0001
            while len(output) <= output_bytes and process.alive():  # were we to kill it now, its status would be lost
                time.sleep(pause := min(2 * pause, 0.01))
        finally:
            if feeder.ident:
                process.kill()
                feeder.join()
    return output
