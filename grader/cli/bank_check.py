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
from grader.progress import progress_bar
from grader.sandbox.usage import cores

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
    pool = ProcessPoolExecutor(min(cores(), MOST_WORKERS), initializer=_end_with_the_command)
    try:
        jobs, logs = [_Job(pool, file) for file in files], []
        width = max(len(file.stem) for file in files)
        with progress_bar("Checking", sum(len(job.parts) for job in jobs), "parts") as bar:
            for job in jobs:
                logs.append(job.wait(bar.update))
                with bar.external_write_mode():
                    job.show(logs[-1], width)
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
    def __init__(self, pool: Executor, file: Path) -> None:
        self._file, checker = file, Checker(file)
        self.parts = [pool.submit(_do, file, Checker.basics)]
        self._samples, shares = checker.sample_names(), checker.mutant_shares()
        self.parts += [pool.submit(_do, file, Checker.sample, name) for name in self._samples]
        self.parts += [pool.submit(_do, file, Checker.mutants, share, shares) for share in range(shares)]

    def wait(self, on_part: Callable[[], object]) -> CheckLog:
        log = CheckLog()
        for part in self.parts:
            log.add(part.result())
            on_part()
        return log

    def show(self, log: CheckLog, width: int) -> None:
        counts = _count(len(self._samples), "sample") if self._samples or log.mutants else ""
        if log.mutants:
            counts += f", {log.mutants - log.survivors} of {_count(log.mutants, 'mutant')} caught"
        say(f"{VERDICTS[log.status]:7} {self._file.stem:{width}}  {counts}".rstrip())
        for label, texts in ("Problem", log.problems), ("Skipped", log.skipped), ("Note", log.notes):
            for text in texts:
                say(textwrap.indent(f"{label}: {text}", "    "))
        sys.stdout.flush()


_checker = cache(Checker)


def _do(file: Path, part: Callable[..., CheckLog], *arguments: object) -> CheckLog:
    with speaking("en"):
        return part(_checker(file), *arguments)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
