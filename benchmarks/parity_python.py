"""The plain side of parity.py for Python: `python -m pytest`, in a fork of a process that has imported pytest."""

import json
import multiprocessing
import os
import resource
import signal
import sys
from pathlib import Path

import pytest

SECONDS = 10
"""For collecting, and for each test. After that the process ends, and the tests still to come are not compared."""
MEMORY = 2 << 30
REPORTS = "parity-reports.jsonl"


class Listener:
    def __init__(self, file: Path) -> None:
        self._file = file.open("w", buffering=1)

    def _note(self, name: str, outcome: str) -> None:
        self._file.write(json.dumps([name, outcome]) + "\n")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            self._note(item.nodeid, "collected")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        signal.alarm(SECONDS)
        self._note(nodeid, "started")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_subtest = hasattr(report, "context")
        if report.failed or (report.when == "call" and not is_subtest and not hasattr(report, "wasxfail")):
            self._note(report.nodeid, report.outcome)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._note(nodeid, "finished")


def _run(folder: Path, tests: list[str]) -> None:
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.alarm(SECONDS)
    named = [name for name in tests if name.endswith(".py") or "::" in name or os.path.isdir(name)]
    pytest.main(
        ["--rootdir=.", "--tb=no", "--continue-on-collection-errors", *named], plugins=[Listener(folder / REPORTS)]
    )
    os._exit(0)


def plain_pytest(folder: Path, tests: list[str]) -> dict[str, bool | None]:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "unittest.mock"])
    process = context.Process(target=_run, args=(folder, tests))
    process.start()
    process.join()
    events: dict[str, set[str]] = {}
    for name, event in map(json.loads, (folder / REPORTS).read_text().splitlines()):
        events.setdefault(name, set()).add(event)
    return {name: _passed(seen) for name, seen in events.items()}


def _passed(events: set[str]) -> bool | None:
    if "failed" in events or ("started" in events and "finished" not in events):
        return False
    return True if "passed" in events else None
