"""The harness for Python suites: it lists a suite's tests, or runs one, for each request. See docs/harness.md."""

import builtins
import os
import random
import sys
import unittest
from binascii import a2b_base64
from importlib.util import decode_source
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from grader.languages.python.harness import jupyter
from grader.languages.python.harness.channel import Channel
from grader.languages.python.harness.instrument import HOOK
from grader.languages.python.harness.monitor import HOOKS, LOADING_STEPS, Monitor
from grader.languages.python.harness.source import PackageFinder, Unloadable
from grader.languages.python.harness.surroundings import FRAMES_PER_CALL, OUTPUT_KEPT, Output, cap_thread_stacks
from grader.languages.python.suites.harness import gradescope
from grader.languages.python.suites.harness.driver import Driver
from grader.languages.python.suites.harness.importer import Importer, ModuleSource

USUAL_LIMIT = 1000

_set_recursion_limit, _get_recursion_limit = sys.setrecursionlimit, sys.getrecursionlimit


def main() -> None:
    channel = Channel()
    setup = channel.request()
    if setup["notebook"]:
        jupyter.install()
    main_file = a2b_base64(setup["source"])
    try:
        source = ModuleSource(main_file, _decoded(setup["files"]))
    except Unloadable as error:
        channel.reply({"stop": error.stop}, reusable=False)
        return
    channel.reply({})
    Conversation(channel, setup, source, main_file).start()


class Conversation:
    def __init__(self, channel: Channel, setup: dict[str, Any], source: ModuleSource, main_file: bytes) -> None:
        self._channel, self._setup, self._source, self._main_file = channel, setup, source, main_file
        self._request = channel.request()
        self._folder = os.getcwd()
        self._suite = self._request["suite"]
        self._monitor = Monitor()
        self._importer = Importer(
            source, decode_source(main_file), self._suite["module"], setup["given"], self._monitor
        )
        self._output = Output(self._monitor, setup["output_bytes"], OUTPUT_KEPT)
        self._errors = Output(self._monitor, setup["output_bytes"], 0)

    def start(self) -> None:
        own_path = self._importer.name.replace(".", "/") + ".py"
        helpers = {name: data for name, data in self._setup["files"].items() if Path(name).name != "conftest.py"}
        files = _decoded(helpers | self._suite["files"]) | {own_path: self._main_file}
        for name, data in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(data)
        os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", TMPDIR=self._folder)
        sys.dont_write_bytecode = True
        sys.path.insert(0, self._folder)
        sys.meta_path[:] = [self._importer, *sys.meta_path, PackageFinder(self._setup["packages"])]
        gradescope.install()
        # A test file may call `unittest.main()` without a `__main__` guard.
        vars(unittest).update(main=lambda *_, **__: None)
        vars(builtins).update({HOOK + name: getattr(self._monitor, name) for name in HOOKS})
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        vars(sys).update(setrecursionlimit=self._set_limit, getrecursionlimit=self._get_limit)
        cap_thread_stacks()
        random.seed(0)
        self._allow(LOADING_STEPS, traced=False)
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
        return frame.f_code.co_filename.startswith(self._folder)

    def _allow(self, steps: int, *, traced: bool) -> None:
        budget = self._request["budget"]
        self._monitor.reset(budget["depth"], budget["events"])
        self._monitor.restart(steps, traced=traced)
        self._monitor.stand_in = self._request["stand_in"]
        _set_recursion_limit(budget["depth"] * FRAMES_PER_CALL + 1000)

    def _serve(self, driver: Driver) -> NoReturn:
        random.seed(0)
        self._importer.testing = True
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
        if "source" not in self._request:
            return self._run(driver) if self._request["test"] else self._list(driver)
        variant = a2b_base64(self._request["source"])
        try:
            self._source = ModuleSource(variant, _decoded(self._setup["files"]))
        except Unloadable as error:
            return {"stop": error.stop}
        self._importer.swap(self._source, decode_source(variant))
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
        starts = [event[4] for event in self._monitor.trace if event[0] == "call" and event[4] in self._source.empty]
        return {"reason": "unimplemented", "line": starts[-1]} if starts and not self._monitor.stop else None


def _decoded(files: dict[str, str]) -> dict[str, bytes]:
    return {name: a2b_base64(data) for name, data in files.items()}
