"""Starts pytest on a suite with the suite's own settings, and notes which tests it finds and what it cannot import."""

import io
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

from grader.languages.python.harness.lines import is_students
from grader.languages.python.suites.harness.doctests import DoctestExamples
from grader.languages.python.suites.harness.verdicts import Ending, Explainer, function_of

UNUSED_PLUGINS = (
    "cacheprovider", "debugging", "faulthandler", "junitxml", "pastebin", "setuponly", "setupplan", "stepwise",
    "unraisableexception",
)  # fmt: skip
OVERRIDES = (
    "--rootdir=.", "--confcutdir=.", "--basetemp=../tmp_path", "--capture=no", "--tb=no", "--color=no", "-qq",
    "--maxfail=0", "--continue-on-collection-errors", f"--log-file={os.devnull}", "-o", "verbosity_assertions=0",
    "-o", "required_plugins=", "-o", "strict_config=false", "-Wignore::pytest.PytestConfigWarning",
    *(f"-pno:{name}" for name in UNUSED_PLUGINS),
)  # fmt: skip
"""They come after the suite's `addopts`. Every test must run, and nobody reads what pytest prints."""

_pytest_main = pytest.main

# pytest imports these as it starts. Done here, in the fork server, no child pays for that.
for _name in ("_argcomplete", "helpconfig", "skipping", "threadexception", "unittest", "warnings"):
    with suppress(ImportError):
        import_module(f"_pytest.{_name}")


class Collection:
    """A pytest plugin."""

    def __init__(self, suite: dict[str, Any], main: str, work: list[str], explainer: Explainer) -> None:
        self._suite, self._main, self._work, self._explainer = suite, main, work, explainer
        self._start_again = True
        self._asked_for_doctests = False
        self.tests: dict[str, tuple[str, pytest.Item]] = {}
        """The name and the item of each, by its id."""
        self.examples: dict[pytest.Item, DoctestExamples] = {}
        self.broken: dict[str, Ending] = {}
        """For each file, what kept its tests from being collected. The key "" stands for all files."""

    def start(self, plugins: Iterable[str], runner: object, *, doctests: bool) -> None:
        """Returns only if pytest never came to run the tests."""
        Path("../pytest.ini").touch()  # pytest looks for settings upwards, until it finds some
        options = ["--doctest-glob=*.md", "--doctest-glob=*.doctest"] if doctests else ["-pno:doctest"]
        arguments = [
            *OVERRIDES,
            *options,
            *(f"-p{name}" for name in plugins),
            *map(os.path.abspath, self._suite["tests"]),
        ]
        while self._start_again:
            self._start_again = False
            complaints = sys.stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace")
            try:
                _pytest_main(list(arguments), plugins=[self, runner])
            except Exception as error:  # a plugin cannot be imported
                self._note_broken("", error)
        complaints.seek(0)
        why = " ".join(complaints.read().split())[-300:].replace(os.getcwd() + os.sep, "")
        self.broken.setdefault("", (["failed", f"pytest could not start. {why}"], None))

    def _note_broken(self, file: str, error: BaseException) -> None:
        skipped = isinstance(error, pytest.skip.Exception)
        self.broken.setdefault(file, (["skipped"], None) if skipped else self._explainer.explain(error))

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self, parser: pytest.Parser, args: list[str]) -> Generator[None, Any, Any]:
        try:
            result = yield
        except BaseException as raised:
            error = raised.__cause__ or raised
            self._start_again = self._explainer.missing.stands_in_for(error)
            if not self._start_again:
                self._note_broken("", error)
            raise pytest.UsageError from None
        if args[0] != OVERRIDES[0]:  # `addopts` may be meant for plugins that are not here, as `--cov` is
            unknown = parser.parse_known_and_unknown_args(args)[1]
            args[:] = [argument for argument in args if argument not in unknown]
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        paths = self._files_with_tests([*config.getini("python_files"), "test*.py"])
        config.args = list(map(os.path.abspath, paths))
        config.addinivalue_line("markers", "weight(points): the test's points")
        self._asked_for_doctests = config.getoption("doctestmodules", False)
        has_examples = any(path.endswith(".py") and b">>>" in Path(path).read_bytes() for path in paths)
        vars(config.option).update(doctestmodules=has_examples, doctest_continue_on_failure=False)
        vars(config.option).update(usepdb=False, trace=False, collectonly=False)

    def _files_with_tests(self, patterns: list[str]) -> list[str]:
        """Lists the files for pytest to collect.

        In a folder, pytest goes by the names of the files. Where no name fits, it gets those that define tests.
        """
        unnamed = {path: path[: path.find("/") + 1] for path in self._suite["unnamed"] if path.endswith(".py")}
        fitting = {path for path in unnamed if any(map(Path(path).match, patterns))}
        usual_folders = {unnamed[path] for path in fitting}
        others = (path for path, folder in unnamed.items() if folder not in usual_folders)
        fitting |= {path for path in others if re.search(rb"def test|>>> ", Path(path).read_bytes())}
        return [path for path in self._suite["tests"] if path in fitting or path not in unnamed]

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        file = collector.nodeid.partition("::")[0]
        if isinstance(collector, pytest.Module) and file.endswith(".py"):
            vars(collector).update(collect=self._patiently(collector.collect, file))
        report = yield
        if report.failed:
            self.broken.setdefault(file, (["failed", report.longreprtext[-500:]], None))
        return report

    def _patiently(self, collect: Callable[[], Iterable[Any]], file: str) -> Callable[[], list[Any]]:
        """Imports a test file again for as long as something new can stand in for what the work lacks."""

        def collected() -> list[Any]:
            while True:
                try:
                    return list(collect())
                except BaseException as raised:
                    error = (
                        (raised.__cause__ or raised) if isinstance(raised, pytest.Collector.CollectError) else raised
                    )
                    if not self._explainer.missing.stands_in_for(error):
                        self._note_broken(file, error)
                        return []

        return collected

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._explainer.missing.finish_importing()
        items = [item for item in session.items if not _is_the_students_own(item)]
        doctests = [item for item in items if isinstance(item, pytest.DoctestItem)]
        with_functions = {item.path for item in items if not isinstance(item, pytest.DoctestItem)}
        counts: Counter[str] = Counter()
        for item in items:
            name = item.nodeid
            if isinstance(item, pytest.DoctestItem):
                if item.path in with_functions and not self._asked_for_doctests:
                    continue
                siblings = [other for other in doctests if other.path == item.path]
                self.examples[item] = DoctestExamples(item, siblings, self._main, self._work)
                name = self.examples[item].name
            # Nobody reads pytest's account of a failure, and it parses the file of every frame to write one.
            vars(item).update(repr_failure=lambda *_, **__: "", _repr_failure_py=lambda *_, **__: "")
            # A parametrised test is known by its position, since its parameters' text may depend on the work.
            function = name.partition("[")[0]
            counts[function] += 1
            self.tests[f"{function}#{counts[function]}"] = name, item

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if item in self.examples:
            self.examples[item].prepare()


def _is_the_students_own(item: pytest.Item) -> bool:
    """Whether the student wrote a test. `from module import *` also brings in the tests that its author left in it."""
    code = getattr(function_of(item), "__code__", None)
    return bool(code and is_students(code))
