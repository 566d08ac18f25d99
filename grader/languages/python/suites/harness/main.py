"""The harness for Python suites: it lists a suite's tests, or runs one, for each request. See sandbox/suites.py."""

import builtins
import inspect
import os
import re
import sys
import unittest
from binascii import a2b_base64
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

import pytest

from grader.languages.python.harness import chance
from grader.languages.python.harness.channel import Channel
from grader.languages.python.harness.coverage import Coverage
from grader.languages.python.harness.lines import is_students
from grader.languages.python.harness.monitor import LOADING_STEPS, USUAL_DEPTH, Monitor
from grader.languages.python.harness.source import Source, Unloadable, VariantCache
from grader.languages.python.harness.stepping import Stepper
from grader.languages.python.harness.streams import OUTPUT_KEPT, Output
from grader.languages.python.harness.surroundings import FRAMES_PER_CALL, cap_thread_stacks
from grader.languages.python.harness.warming import warm as warm
from grader.languages.python.suites.harness import cells, gradescope
from grader.languages.python.suites.harness.children import STARTING_STEPS, Children
from grader.languages.python.suites.harness.collection import Collection
from grader.languages.python.suites.harness.driver import PytestDriver
from grader.languages.python.suites.harness.folder import make_project, moved
from grader.languages.python.suites.harness.judge import CheatDetector
from grader.languages.python.suites.harness.missing import MissingParts
from grader.languages.python.suites.harness.sealing import PlainTopLevel, sealed_project
from grader.languages.python.suites.harness.tampering import TamperWatch
from grader.languages.python.suites.harness.variants import Reloader
from grader.languages.python.suites.harness.verdicts import Ending, Explainer, SuiteTopLevel

_set_recursion_limit, _get_recursion_limit = sys.setrecursionlimit, sys.getrecursionlimit


def main() -> None:
    channel = Channel()
    setup = channel.request()
    try:
        if setup["needs_main"]:  # said now, the error tells nothing of a hidden test
            Source(
                a2b_base64(setup["sources"][setup["main"]]),
                setup["main"],
                0,
                VariantCache(),
                notebook=setup["notebook"],
            )
    except Unloadable as error:
        channel.reply({"stop": error.stop}, reusable=False)
        return
    channel.reply({})
    Conversation(channel, setup).start()


class Conversation:
    def __init__(self, channel: Channel, setup: dict[str, Any]) -> None:
        self._channel, self._setup, self._request = channel, setup, channel.request()
        suite = self._suite = self._request["suite"]
        project = self._project = (sealed_project if suite["sealed"] else make_project)(setup, suite)
        project.stepping = bool(self._request["snapshots"])
        monitor = self._monitor = Monitor()
        self._output = Output(monitor, setup["output_bytes"], OUTPUT_KEPT)
        self._errors = Output(monitor, setup["output_bytes"], 0)
        self._code = [
            a2b_base64(data) for path, data in suite["files"].items() if path.endswith(".py") or path in suite["tests"]
        ]
        needs = set(re.findall(r"\w+", b" ".join(self._code).decode(errors="replace")))
        sources = tuple(moved(setup["sources"], suite["moves"]))
        if suite["asks_for"] is not None:  # a stray statistics.py is not what the tests import
            project.hides_library((project.main, *suite["asks_for"]))
        loading = PlainTopLevel if suite["sealed"] else SuiteTopLevel
        self._loading = loading(project, monitor, needs, tuple(dict.fromkeys([project.main, *sources])))
        self._loading.missing = MissingParts(setup["work"], is_reference=suite["allowed"] is None)
        explainer = Explainer(self._loading, suite["files"])
        self._collection = Collection(suite, [*setup["work"], project.main][0], setup["work"], explainer)
        self._driver = PytestDriver(self._collection, explainer, self._serve)
        self._reloader: Reloader | None = None
        self._limit = USUAL_DEPTH
        """The limit on recursion that plain Python would have now."""
        self._prepare_python()
        self._children = (
            Children(project, setup, [*suite["files"], *project.files]) if suite["starts_programs"] else None
        )
        own = b" ".join(project.files[path] for path in sources)
        self._has_doctests = any(b">>>" in text or b"doctest" in text for text in self._code)
        if not self._has_doctests:
            _watch.ignore_doctest()
        self._judge = CheatDetector(_watch, monitor, own, suite["allowed"])

    def _prepare_python(self) -> None:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        gradescope.install()
        cells.install(self._loading, self._as_loading)
        # A file may call these without a `__main__` guard.
        vars(unittest).update(main=lambda *_, **__: None)
        vars(pytest).update(main=lambda *_, **__: 0)
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        vars(sys).update(setrecursionlimit=self._set_limit)
        if any(b"getrecursionlimit" in text for text in self._code):  # pytest itself calls it thousands of times
            vars(sys).update(getrecursionlimit=self._get_limit)
        cap_thread_stacks()
        # Only once, since a suite may seed for itself when it is imported.
        chance.install()
        chance.reset()
        self._monitor.install()

    def start(self) -> None:
        self._allow(LOADING_STEPS, traced=False)
        self._loading.install()
        self._collection.start(self._setup["plugins"], self._driver, doctests=self._has_doctests)
        self._serve()

    def _set_limit(self, limit: int) -> None:
        """Stands in for `sys.setrecursionlimit`.

        The depth budget is the only limit on recursion, unless a test sets, asks for or counts on Python's own. Such a
        test expects a RecursionError, as proof that the code is recursive.
        """
        self._limit = limit
        if self._is_test(sys._getframe(1)):
            _set_recursion_limit(limit)

    def _get_limit(self) -> int:
        if self._is_test(sys._getframe(1)):
            _set_recursion_limit(min(USUAL_DEPTH, _get_recursion_limit()))
        return _get_recursion_limit()

    def _expect_overflow(self, test: str) -> None:
        """Gives a test that names RecursionError the limit at which Python would raise it."""
        function = inspect.unwrap(getattr(self._driver.item(test), "function", len))
        if "RecursionError" in getattr(getattr(function, "__code__", None), "co_names", ()):
            _set_recursion_limit(max(min(self._limit, self._request["budget"]["depth"]), USUAL_DEPTH))

    def _is_test(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self._project.folder) and not is_students(frame.f_code)

    def _allow(self, steps: int, *, traced: bool) -> None:
        budget = self._request["budget"]
        self._monitor.reset(budget["depth"], budget["events"])
        self._monitor.restart(steps, traced=traced)
        self._monitor.stand_in = self._request["stand_in"]
        self._monitor.stepper = Stepper(self._monitor, self._request["snapshots"], self._output)
        _set_recursion_limit(budget["depth"] * FRAMES_PER_CALL + 1000)

    @contextmanager
    def _as_loading(self) -> Iterator[None]:
        """Gives top-level code that runs in the middle of a test a budget of its own. The test's starts after it."""
        self._allow(LOADING_STEPS, traced=False)
        self._loading.loading = True
        try:
            yield
        finally:
            self._loading.loading = False
            self._output.clear()
            self._allow(self._request["budget"]["steps"], traced=self._request["traced"])

    def _serve(self) -> NoReturn:
        self._loading.loading = False
        for name, output in (("stdout", self._output), ("stderr", self._errors)):
            stream = output.text_stream()
            vars(sys).update({name: stream, f"__{name}__": stream})
        while True:
            try:
                run = self._answer()
            except MemoryError:
                run = {"stop": {"reason": "memory"}}
            self._channel.reply(run, reusable=(run["stop"] or {}).get("reason") != "memory")
            self._request = self._channel.request()

    def _answer(self) -> dict[str, Any]:
        if "sources" in self._request:
            try:
                self._project.update(moved(self._request["sources"], self._suite["moves"]))
            except Unloadable as error:
                return {"stop": error.stop}
            self._reload()
            return {"stop": None}
        if self._request["test"]:
            return self._run(self._request["test"])
        rows, stop = self._driver.listing(gradescope.hides_by_default(self._code))
        return {"value": rows, "stop": stop}

    def _reload(self) -> None:
        self._monitor.restart(LOADING_STEPS, traced=False)
        self._driver.leave_run()
        self._reloader = self._reloader or Reloader(self._project.folder)
        self._loading.loading, self._loading.failures, self._loading.namespaces = True, {}, {}
        self._reloader.reload()
        self._loading.loading = False

    def _run(self, test: str) -> dict[str, Any]:
        request, monitor = self._request, self._monitor
        coverage = Coverage(request["coverage"])
        if request["coverage"]:  # top-level lines count too
            self._reload()
        if request["plan"]:
            self._allow(LOADING_STEPS, traced=False)
            self._driver.start_run(request["plan"])
        self._output.clear()
        self._errors.clear()
        self._allow(request["budget"]["steps"], traced=request["traced"])
        self._expect_overflow(test)
        self._judge.before_test()
        if self._children:
            self._children.before_test(searching=bool(self._reloader))
        coverage.loading = False
        verdict, stop = self._driver.run(test)
        monitor.finish()
        monitor.recording = False
        observed = {
            "output": self._output.kept.decode(errors="replace"),
            "steps": monitor.steps,
            "calls": monitor.calls,
            "depth": monitor.depth,
            "trace": monitor.trace,
            "trace_cut": monitor.trace_cut,
            "lines": coverage.finish(),
            **monitor.stepper.observed(),
        }
        if self._children and self._reloader and (lines := self._children.lines()):
            observed |= {"lines": [*observed["lines"], *lines], "steps": monitor.steps + STARTING_STEPS}
        overrun = monitor.stop
        verdict, stop = (verdict, overrun) if overrun else self._scored(test, verdict, stop)
        if stop or verdict[0] != "passed":
            if stop and stop["reason"] == "tampering":
                return {"value": verdict, "stop": stop}
            if message := gradescope.attribute(self._driver.item(test), "hide_errors"):
                reason = overrun and {"reason": overrun["reason"]}
                return {"value": ["failed", str(message), "", "", *verdict[4:]], "stop": reason}
            stop = overrun or self._empty_function(observed["trace"]) or stop
            if self._children and not stop and verdict[0] == "failed":
                stop = self._children.stop("".join(verdict[1:2]))
        return {"value": verdict, "stop": stop, **observed}

    def _scored(self, test: str, verdict: list[Any], stop: dict[str, Any] | None) -> Ending:
        """Applies partial credit, and takes away what was not earned."""
        item = self._driver.item(test)
        share = gradescope.share(item) if verdict[0] != "skipped" else None
        if share is not None and share >= 1:
            verdict, stop = ["passed"], None
        elif share is not None:
            verdict = [*(["failed"] if verdict == ["passed"] else verdict), "", "", ""][:4] + [share]
        # A variant is the student's work with an edit of ours, and is graded again if it passes.
        if not item or self._reloader or not (share or verdict == ["passed"]):
            return verdict, stop
        return self._judge.objection(test, item, self._driver.skipped_a_part()) or (verdict, stop)

    def _empty_function(self, trace: Any) -> dict[str, Any] | None:
        starts = [event[4] for event in trace if event[0] == "call" and self._project.is_empty(event[4])]
        return {"reason": "unimplemented", "line": starts[-1]} if starts else None


# Made here, in the fork server, these cost no child anything. The compiler sets itself up on first use.
_watch = TamperWatch()
Source(b"def f(n):\n for n in f(n): return n", "", 0, VariantCache())
