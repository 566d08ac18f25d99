"""The harness for Python suites: it lists a suite's tests, or runs one, for each request. See docs/harness.md."""

import builtins
import os
import re
import sys
import unittest
from binascii import a2b_base64
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from grader.languages.python.harness import chance
from grader.languages.python.harness.channel import Channel
from grader.languages.python.harness.lines import offsets
from grader.languages.python.harness.monitor import LOADING_STEPS, Monitor
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.source import Unloadable
from grader.languages.python.harness.streams import OUTPUT_KEPT, Output
from grader.languages.python.harness.surroundings import FRAMES_PER_CALL, cap_thread_stacks
from grader.languages.python.suites.harness import gradescope
from grader.languages.python.suites.harness.driver import Driver
from grader.languages.python.suites.harness.importer import Importer

USUAL_LIMIT = 1000

_set_recursion_limit, _get_recursion_limit = sys.setrecursionlimit, sys.getrecursionlimit


def main() -> None:
    channel = Channel()
    setup = channel.request()
    project = Project(setup)
    try:
        project.check()
    except Unloadable as error:
        channel.reply({"stop": error.stop}, reusable=False)
        return
    channel.reply({})
    Conversation(channel, setup, project).start()


class Conversation:
    def __init__(self, channel: Channel, setup: dict[str, Any], project: Project) -> None:
        self._channel, self._setup, self._project = channel, setup, project
        self._request = channel.request()
        self._folder = os.getcwd()
        self._suite = self._request["suite"]
        self._monitor = Monitor()
        words = set(re.findall(r"\w+", b" ".join(_decoded(self._suite["files"]).values()).decode(errors="replace")))
        self._importer = Importer(project, self._monitor, self._suite["module"], words)
        self._output = Output(self._monitor, setup["output_bytes"], OUTPUT_KEPT)
        self._errors = Output(self._monitor, setup["output_bytes"], 0)

    def start(self) -> None:
        files = {name: data for name, data in _decoded(self._suite["files"]).items() if name != self._project.main}
        for name, data in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(data)
        os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", TMPDIR=self._folder)
        gradescope.install()
        # A test file may call `unittest.main()` without a `__main__` guard.
        vars(unittest).update(main=lambda *_, **__: None)
        self._monitor.install()
        chance.install()
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        vars(sys).update(setrecursionlimit=self._set_limit, getrecursionlimit=self._get_limit)
        cap_thread_stacks()
        chance.reset()
        self._allow(LOADING_STEPS, traced=False)
        self._importer.install()
        Driver(self._suite, self._importer, self._serve).start(self._setup["plugins"])

    def _set_limit(self, limit: int) -> None:
        """The depth budget is the only limit on recursion, unless a test sets or asks for Python's own.

        Such a test expects a RecursionError, as proof that the code is recursive.
        """
        if self._is_test(sys._getframe(1)):
            _set_recursion_limit(limit)

    def _get_limit(self) -> int:
        if self._is_test(sys._getframe(1)):
            _set_recursion_limit(min(USUAL_LIMIT, _get_recursion_limit()))
        return _get_recursion_limit()

    def _is_test(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self._folder) and frame.f_code.co_filename not in offsets

    def _allow(self, steps: int, *, traced: bool) -> None:
        budget = self._request["budget"]
        self._monitor.reset(budget["depth"], budget["events"])
        self._monitor.restart(steps, traced=traced)
        self._monitor.stand_in = self._request["stand_in"]
        _set_recursion_limit(budget["depth"] * FRAMES_PER_CALL + 1000)

    def _serve(self, driver: Driver) -> NoReturn:
        chance.reset()
        self._importer.loading = False
        for name, output in (("stdout", self._output), ("stderr", self._errors)):
            stream = output.text_stream()
            vars(sys).update({name: stream, f"__{name}__": stream})
        while True:
            try:
                run = self._answer(driver)
            except MemoryError:
                run = {"stop": {"reason": "memory"}}
            self._channel.reply(run, reusable=(run["stop"] or {}).get("reason") != "memory")
            self._request = self._channel.request()

    def _answer(self, driver: Driver) -> dict[str, Any]:
        if "sources" not in self._request:
            return self._run(driver) if self._request["test"] else self._list(driver)
        try:
            self._project.update(self._request["sources"])
        except Unloadable as error:
            return {"stop": error.stop}
        self._importer.swap()
        driver.forget_fixtures()
        return {"stop": None}

    def _list(self, driver: Driver) -> dict[str, Any]:
        rows, stop = driver.listing()
        return {"value": rows, "stop": stop}

    def _run(self, driver: Driver) -> dict[str, Any]:
        request, monitor = self._request, self._monitor
        self._output.clear()
        self._errors.clear()
        self._allow(request["budget"]["steps"], traced=request["traced"])
        verdict, stop = driver.run(request["test"])
        monitor.finish()
        monitor.recording = False
        stop = monitor.stop or stop
        if stop or verdict[0] != "passed":
            if message := driver.message_in_place_of_errors(request["test"]):
                overrun = monitor.stop and {"reason": monitor.stop["reason"]}
                return {"value": ["failed", message, "", "", *verdict[4:]], "stop": overrun}
            stop = self._empty_function() or stop
        return {
            "value": verdict,
            "stop": stop,
            "output": self._output.kept.decode(errors="replace"),
            "steps": monitor.steps,
            "calls": monitor.calls,
            "depth": monitor.depth,
            "trace": monitor.trace,
            "trace_cut": monitor.trace_cut,
        }

    def _empty_function(self) -> dict[str, Any] | None:
        starts = [event[4] for event in self._monitor.trace if event[0] == "call" and self._project.is_empty(event[4])]
        return {"reason": "unimplemented", "line": starts[-1]} if starts and not self._monitor.stop else None


def _decoded(files: dict[str, str]) -> dict[str, bytes]:
    return {name: a2b_base64(data) for name, data in files.items()}
