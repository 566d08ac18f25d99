"""The pytest plugin that lets each test start when the grader asks for it, and listens to pytest's reports on it."""

from collections.abc import Callable, Generator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn

import pytest

from grader.languages.python.suites.harness import gradescope
from grader.languages.python.suites.harness.collection import Collection
from grader.languages.python.suites.harness.verdicts import Ending, Explainer, function_of


class PytestDriver:
    def __init__(self, collection: Collection, explainer: Explainer, serve: Callable[[], NoReturn]) -> None:
        self._collection, self._explainer, self._serve = collection, explainer, serve
        self._following: dict[str, str] = {}
        self._reports: list[pytest.TestReport] = []
        self._errors: list[BaseException] = []
        self._session: pytest.Session | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self._session = session
        self._serve()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        self._explainer.missing.require_names(function_of(item))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if report.failed and call.excinfo:
            self._errors.append(call.excinfo.value)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    def listing(self, hides_by_default: bool) -> tuple[list[Any], dict[str, Any] | None]:
        for verdict, stop in self._collection.broken.values():
            if verdict[0] != "skipped":
                return verdict, stop or {"reason": "exception"}
        tests = self._collection.tests.items()
        return [
            [test, name, _weight(item), gradescope.is_hidden(item, hides_by_default)] for test, (name, item) in tests
        ], None

    def item(self, test: str) -> pytest.Item | None:
        return self._collection.tests[test][1] if test in self._collection.tests else None

    def start_run(self, plan: list[str]) -> None:
        self.leave_run(self.item(plan[0]))
        self._following = dict(pairwise(test for test in plan if test in self._collection.tests))

    def leave_run(self, following: pytest.Item | None = None) -> None:
        """Tears down the fixtures of a run that does not go on, less those that the following test shares."""
        if self._session:
            with suppress(BaseException):
                self._session._setupstate.teardown_exact(following)

    def run(self, test: str) -> Ending:
        """Does what pytest's own loop does for one test. So the last test of a class or file has its teardown."""
        item, broken = self.item(test), self._collection.broken
        self._reports.clear()
        if not item:
            return broken.get("") or broken.get(test.partition("::")[0]) or (["missing"], None)
        following = self.item(self._following.get(test, ""))
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            return self._ending()
        except BaseException as error:  # pytest lets KeyboardInterrupt and its own Exit through
            self.leave_run()
            return self._explainer.explain(error)
        finally:
            self._errors.clear()

    def _ending(self) -> Ending:
        if failed := [report for report in self._reports if report.failed]:
            return (
                self._explainer.explain(self._errors[0]) if self._errors else (["failed", failed[0].longreprtext], None)
            )
        calls = [report for report in self._reports if report.when == "call" and not _is_subtest(report)]
        return ["passed" if calls and calls[-1].passed and not hasattr(calls[-1], "wasxfail") else "skipped"], None

    def skipped_a_part(self) -> bool:
        """Whether the last test had a subtest that was skipped."""
        return any(report.skipped for report in self._reports if _is_subtest(report))


def _is_subtest(report: pytest.TestReport) -> bool:
    return hasattr(report, "context")


def _weight(item: pytest.Item) -> object:
    mark = item.get_closest_marker("weight")
    weight = mark.args[0] if mark and mark.args else gradescope.attribute(item, "weight")
    return weight if weight is None or isinstance(weight, int | float) else str(weight)
