"""The pytest plugin that collects a suite once, then runs one test for each request."""

import inspect
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from grader.languages.python.harness.lines import is_students
from grader.languages.python.suites.harness import doctests, gradescope
from grader.languages.python.suites.harness.importer import Absent, Importer
from grader.languages.python.suites.harness.verdicts import Ending, explain

SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
UNUSED_PLUGINS = ("cacheprovider", "doctest", "faulthandler", "junitxml", "pastebin", "stepwise", "unraisableexception")


class TestFile(pytest.Module):
    driver: "Driver"

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        while True:
            try:
                return list(super().collect()) or list(doctests.in_docstrings(self, self.obj, self.driver.module))
            except BaseException as raised:
                error = (raised.__cause__ or raised) if isinstance(raised, self.CollectError) else raised
                if not self.driver.stands_in_for(error):
                    self.driver.note_broken(self.nodeid, error)
                    return []


class Driver:
    def __init__(self, suite: dict[str, Any], importer: Importer, serve: Callable[["Driver"], None]) -> None:
        self.module, self._suite, self._importer, self._serve = importer.name, suite, importer, serve
        self._paths = {os.path.abspath(name): name for name in suite["files"]}
        self._items: dict[str, pytest.Item] = {}
        self._broken: dict[str, Ending] = {}
        """For each file, what kept its tests from being collected. The key "" stands for all files."""
        self._start_again = True
        self._endings: list[tuple[pytest.TestReport, BaseException | None]] = []

    def start(self, plugins: Iterable[str]) -> None:
        files = self._suite["files"]
        settings = next((name for name in SETTINGS if name in files), os.devnull)
        arguments = [
            *("-c", settings, "--rootdir=.", "--confcutdir=.", "--basetemp=tmp_path", "-o", "addopts="),
            *("-o", f"log_file={os.devnull}", "--capture=no", "--tb=no", "--color=no", "-qq"),
            *("-o", "verbosity_assertions=0", "--continue-on-collection-errors"),
            *(f"-pno:{name}" for name in UNUSED_PLUGINS),
            *(f"-p{name}" for name in plugins),
        ]
        while self._start_again:
            self._start_again = False
            pytest.main([*arguments, *map(os.path.abspath, self._suite["tests"])], plugins=[self])
        # `_serve` never returns, so getting here means that pytest never came to run the tests.
        self._broken.setdefault("", (["failed", "pytest could not start with these files."], None))
        self._serve(self)

    def stands_in_for(self, error: BaseException) -> bool:
        """If a test file imports a name that the student's file lacks, adds an Absent of that name."""
        wanted = re.match(r"cannot import name '(\w+)'", str(error)) if isinstance(error, ImportError) else None
        module = sys.modules.get(self.module)
        if not wanted or not module or getattr(error, "name", "") != self.module or wanted[1] in vars(module):
            return False
        setattr(module, wanted[1], Absent(wanted[1]))
        return True

    def note_broken(self, file: str, error: BaseException) -> None:
        skipped = isinstance(error, pytest.skip.Exception)
        self._broken.setdefault(file, (["skipped"], None) if skipped else explain(error, self._importer, self._paths))

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except BaseException as raised:
            error = raised.__cause__ or raised
            self._start_again = self.stands_in_for(error)
            if not self._start_again:
                self.note_broken("", error)
            raise pytest.UsageError from None

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> TestFile:
        file = TestFile.from_parent(parent, path=module_path)
        file.driver = self
        return file

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if file_path.suffix == ".py" or self._paths.get(str(file_path)) not in self._suite["tests"]:
            return None
        file = doctests.TextFile.from_parent(parent, path=file_path)
        file.module = self.module
        return file

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        report = yield
        if report.failed:
            self._broken.setdefault(collector.nodeid.partition("::")[0], (["failed", report.longreprtext[-500:]], None))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        # A parametrised test is known by its position, since its parameters' text may depend on the student's file.
        counts: Counter[str] = Counter()
        for item in session.items:
            if _is_the_submissions_own(item):
                continue
            # Nobody reads pytest's account of a failure, and it parses the file of every frame to write one.
            vars(item).update(repr_failure=lambda *_, **__: "")
            function = item.nodeid.partition("[")[0]
            counts[function] += 1
            self._items[f"{function}#{counts[function]}"] = item
        self._serve(self)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        self._endings.append((report, call.excinfo.value if call.excinfo else None))
        return report

    def listing(self) -> tuple[list[Any], dict[str, Any] | None]:
        for verdict, stop in self._broken.values():
            if verdict[0] != "skipped":
                return verdict, stop or {"reason": "exception"}
        items = self._items.items()
        return [[id_, item.nodeid, _weight(item), gradescope.is_hidden(item)] for id_, item in items], None

    def run(self, test: str) -> Ending:
        item = self._items.get(test)
        if not item:
            return self._broken.get("") or self._broken.get(test.partition("::")[0]) or (["missing"], None)
        self._endings.clear()
        # Which test comes next is not known, so the fixtures of classes and files are kept until it does.
        with suppress(Exception):
            item.session._setupstate.teardown_exact(item)
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        except BaseException as error:  # pytest lets KeyboardInterrupt and its own Exit through
            self.forget_fixtures()
            return explain(error, self._importer, self._paths)
        return self._ending(item)

    def forget_fixtures(self) -> None:
        with suppress(BaseException):
            next(iter(self._items.values())).session._setupstate.teardown_exact(None)

    def _ending(self, item: pytest.Item) -> Ending:
        for report, error in self._endings:
            if report.failed:
                return explain(error, self._importer, self._paths) if error else (["failed", report.longreprtext], None)
        reports = [report for report, _error in self._endings]
        if not reports or any(report.skipped or hasattr(report, "wasxfail") for report in reports):
            return ["skipped"], None
        scores, weight = gradescope.attribute(item, "scores"), gradescope.attribute(item, "weight")
        if scores and scores[-1] < weight:
            return ["failed", "", "", "", float(scores[-1] / weight)], None
        return ["passed"], None

    def message_in_place_of_errors(self, test: str) -> str | None:
        message = gradescope.attribute(self._items.get(test), "hide_errors")
        return message and str(message)


def _is_the_submissions_own(item: pytest.Item) -> bool:
    """`from module import *` also brings in the tests that its author left in it."""
    code = getattr(inspect.unwrap(getattr(item, "function", print)), "__code__", None)
    return bool(code and is_students(code))


def _weight(item: pytest.Item) -> object:
    weight = gradescope.attribute(item, "weight")
    return weight if weight is None or isinstance(weight, int | float) else str(weight)
