"""grade bank check"""

import signal
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache
from pathlib import Path

from grader.bank.checker import Checker
from grader.bank.layout import assignment_files, default_bank
from grader.bank.outcome import Outcome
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
    workers = min(cores(), MOST_WORKERS)
    # On Ctrl-C the workers just end, with no traceback each.
    pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL))
    try:
        jobs = [_Job(pool, file, workers) for file in files]
        width = max(len(file.stem) for file in files)
        outcomes = [job.show(width) for job in jobs]
    finally:
        pool.shutdown(cancel_futures=True)
    skipped = sum(len(outcome.skipped) for outcome in outcomes)
    sound = sum(not outcome.status for outcome in outcomes)
    say(f"\nSound: {sound} of {_count(len(files), 'assignment')}." + (f" Skipped: {skipped}." if skipped else ""))
    return max(outcome.status for outcome in outcomes)


class _Job:
    def __init__(self, pool: Executor, file: Path, shares: int) -> None:
        self._file = file
        self._basics = pool.submit(_do, file, Checker.basics)
        self._samples = [pool.submit(_do, file, Checker.sample, name) for name in Checker(file).sample_names()]
        self._mutants = [pool.submit(_do, file, Checker.mutants, share, shares) for share in range(shares)]

    def show(self, width: int) -> Outcome:
        outcome = Outcome()
        for part in (self._basics, *self._samples, *self._mutants):
            outcome.add(part.result())
        caught = f"{outcome.mutants - outcome.survivors} of {_count(outcome.mutants, 'mutant')} caught"
        counts = f"{_count(len(self._samples), 'sample')}, {caught}" if outcome.mutants else ""
        say(f"{VERDICTS[outcome.status]:7} {self._file.stem:{width}}  {counts}".rstrip())
        for label, texts in ("Note", outcome.notes), ("Skipped", outcome.skipped), ("Problem", outcome.problems):
            for text in texts:
                say(textwrap.indent(f"{label}: {text}", "    "))
        sys.stdout.flush()
        return outcome


_checker = cache(Checker)


def _do(file: Path, part: Callable[..., Outcome], *arguments: object) -> Outcome:
    with speaking("en"):
        return part(_checker(file), *arguments)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
