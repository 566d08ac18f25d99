"""The Python end of the conversation described in sandbox/session.py."""

import json
import os
import sys
from binascii import a2b_base64
from typing import Any

from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.loader import Loader
from grader.languages.python.harness.monitor import Halt, Monitor
from grader.languages.python.harness.source import MAIN_FILE, PackageFinder, Source, Unloadable
from grader.languages.python.harness.surroundings import Surroundings
from grader.model import wire

_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode

# The compiler sets itself up on first use. Done here, in the fork server, no child pays for that.
Source(b"a = [0]\ndef f(n):\n for n in a:\n  if n < 0 or f(n - 1): return a[n]", {})


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)

    def reply(run: dict[str, Any], reusable: bool) -> None:
        replies.write(_to_json({"run": run, "reusable": reusable}).encode(errors="replace") + b"\n")
        replies.flush()

    setup = json.loads(requests.readline())
    try:
        source = Source(a2b_base64(setup["source"]), {name: a2b_base64(data) for name, data in setup["files"].items()})
    except Unloadable as error:
        reply({"stop": error.stop}, False)
        return
    sys.meta_path.append(PackageFinder(setup["packages"]))
    reply({}, True)
    for line in requests:
        try:
            reply(*_run(source, setup, json.loads(line)))
        except MemoryError:
            reply({"stop": {"reason": "memory"}}, False)


def _run(source: Source, setup: dict[str, Any], request: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    monitor = Monitor(request["budget"]["depth"], request["budget"]["events"])
    surroundings = Surroundings(source, monitor, setup, request)
    loader = Loader(source, request, monitor)
    args = wire.decode(request["args"])
    kwargs = {name: wire.decode(value) for name, value in request["kwargs"].items()}
    sys.meta_path.insert(0, loader.finder)
    is_program = monitor.is_program = not request["function"]
    if not is_program:
        loader.load()
        surroundings.clear_output()
    value = function = stop = error = None
    try:
        function = loader.run_program if is_program else loader.find()
        monitor.restart(request["budget"]["steps"], traced=request["traced"])
        monitor.stand_in = request["stand_in"]
        code = _code(function)
        if code and code.co_filename == MAIN_FILE and code.co_firstlineno in source.empty:
            monitor.halt({"reason": "unimplemented", "line": code.co_firstlineno})
        if function:
            value = function(*args, **kwargs)
    except Halt:
        pass
    except BaseException as raised:
        error = raised
    printed = surroundings.printed()
    reusable = surroundings.untouched()
    surroundings.restore()
    sys.meta_path.remove(loader.finder)
    monitor.finish()
    monitor.recording = False
    if monitor.stop or error or not function:
        stop = monitor.stop or (stop_for(error) if is_program and error else _explain(error, function, loader, monitor))
        error = None  # its frames may hold all the memory there is
    run = {
        "stop": stop,
        "value": _encoded(value),
        "args": _encoded((*args, *kwargs.values())),
        "globals": {name: _encoded(held) for name, held in loader.globals_now().items()},
        "output": printed,
        "prompts": surroundings.input.prompts,
        "steps": monitor.steps,
        "calls": monitor.calls,
        "depth": monitor.depth,
        "trace": monitor.trace,
        "trace_cut": monitor.trace_cut,
    }
    return run, reusable and not (stop and stop["reason"] == "memory")


def _explain(error: BaseException | None, function: Any, loader: Loader, monitor: Monitor) -> dict[str, Any]:
    if error is None:
        return {"reason": "missing", "names": list(loader.defined_functions())}
    stop = stop_for(error)
    if isinstance(error, NameError) and error.name in loader.failures:
        return loader.failures[error.name]
    code = _code(function)
    if isinstance(error, TypeError) and not monitor.calls and "argument" in stop["message"]:
        return stop | {
            "reason": "signature",
            "line": code and code.co_firstlineno,
            "names": code.co_varnames[: code.co_argcount] if code else (),
        }
    return stop


def _code(function: Any) -> Any:
    return getattr(getattr(function, "__wrapped__", function), "__code__", None)


def _encoded(value: Any) -> Any:
    try:
        return wire.encode(value)
    except RecursionError:
        return {"opaque": f"{type(value).__name__} nested too deep"}
