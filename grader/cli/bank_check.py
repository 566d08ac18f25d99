"""grade bank check"""

import multiprocessing
import os
import signal
import sys
import textwrap
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache
from pathlib import Path

from grader.bank.checker import Checker
from grader.bank.layout import assignment_files, default_bank
from grader.bank.log import CheckLog
from grader.cli.output import say
from grader.i18n import speaking
from grader.sandbox.cores import cores

VERDICTS = {0: "ok", 1: "FAILED", 2: "INVALID", 3: "FAULT"}
MOST_WORKERS = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "bank",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="a bank or one YAML file (default: this folder if it has assignments/, else the bundled bank)",
    )


def run(options: Namespace) -> int:
    place = options.bank or default_bank()
    files = assignment_files(place)
    say(f"Checking {place.absolute()}")
    sys.stdout.flush()
    if sys.stderr.isatty():
        print("Each planted mistake is graded. For a project or a test suite, that can take minutes.", file=sys.stderr)
    workers = min(cores(), MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, initializer=_end_with_the_command)
    try:
        jobs = [_Job(pool, file, workers) for file in files]
        width = max(len(file.stem) for file in files)
        logs = [job.show(width) for job in jobs]
    finally:
        pool.shutdown(cancel_futures=True)
    skipped = sum(len(log.skipped) for log in logs)
    sound = sum(not log.status for log in logs)
    say(f"\nSound: {sound} of {_count(len(files), 'assignment')}." + (f" Skipped: {skipped}." if skipped else ""))
    return max(log.status for log in logs)


def _end_with_the_command() -> None:
    """Make this worker end on Ctrl-C, with no traceback, and when the command is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def watch() -> None:
        if command := multiprocessing.parent_process():
            command.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _Job:
    def __init__(self, pool: Executor, file: Path, shares: int) -> None:
        self._file = file
        self._basics = pool.submit(_do, file, Checker.basics)
        self._samples = [pool.submit(_do, file, Checker.sample, name) for name in Checker(file).sample_names()]
        self._mutants = [pool.submit(_do, file, Checker.mutants, share, shares) for share in range(shares)]

    def show(self, width: int) -> CheckLog:
        log = CheckLog()
        for part in (self._basics, *self._samples, *self._mutants):
            log.add(part.result())
        caught = f"{log.mutants - log.survivors} of {_count(log.mutants, 'mutant')} caught"
        counts = f"{_count(len(self._samples), 'sample')}, {caught}" if log.mutants else ""
        say(f"{VERDICTS[log.status]:7} {self._file.stem:{width}}  {counts}".rstrip())
        for label, texts in ("Problem", log.problems), ("Skipped", log.skipped), ("Note", log.notes):
            for text in texts:
                say(textwrap.indent(f"{label}: {text}", "    "))
        sys.stdout.flush()
        return log


_checker = cache(Checker)


def _do(file: Path, part: Callable[..., CheckLog], *arguments: object) -> CheckLog:
    with speaking("en"):
        return part(_checker(file), *arguments)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
