"""The Python harness: it loads a submission, then runs one call for each request. docs/harness.md has the messages."""

import sys
from binascii import a2b_base64
from itertools import chain
from typing import Any

from grader.languages.python.harness import jupyter
from grader.languages.python.harness.channel import Channel
from grader.languages.python.harness.coverage import Coverage
from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.loader import Loader, code_of
from grader.languages.python.harness.monitor import Halt, Monitor
from grader.languages.python.harness.script import Script, drained, encoded
from grader.languages.python.harness.source import CompiledStatements, PackageFinder, Source, Unloadable
from grader.languages.python.harness.surroundings import Surroundings
from grader.languages.python.harness.watched import watch
from grader.model import wire

# The compiler sets itself up on first use. Done here, in the fork server, no child pays for that.
Source(b"a = [0]\ndef f(n):\n for n in a:\n  if n < 0 or f(n - 1): return a[n]", {})


def main() -> None:
    channel = Channel()
    setup = channel.request()
    files = {name: a2b_base64(data) for name, data in setup["files"].items()}
    sys.meta_path.append(PackageFinder(setup["packages"]))
    if setup["notebook"]:
        jupyter.install()
    known: CompiledStatements = {}
    monitor = Monitor()
    surroundings = Surroundings(monitor, setup)
    for request in chain([setup], iter(channel.request, None)):
        try:
            if "source" in request:  # the setup, or a variant of its main file
                text = a2b_base64(request["source"])
                source = Source(text, files, setup["given"], known=None if request is setup else known)
                channel.reply({})
            else:
                channel.reply(*_run(source, request, monitor, surroundings))
        except Unloadable as error:
            channel.reply({"stop": error.stop}, reusable=request is not setup)
        except MemoryError:
            channel.reply({"stop": {"reason": "memory"}}, reusable=False)


def _run(
    source: Source, request: dict[str, Any], monitor: Monitor, surroundings: Surroundings
) -> tuple[dict[str, Any], bool]:
    monitor.reset(request["budget"]["depth"], request["budget"]["events"])
    surroundings.prepare(source, request)
    loader = Loader(source, request, monitor, surroundings.input)
    script = Script(request, loader, monitor, surroundings.printed) if request["script"] else None
    args = wire.decode(request["args"])
    kwargs = {name: wire.decode(value) for name, value in request["kwargs"].items()}
    sys.meta_path.insert(0, loader.finder)
    is_program = monitor.is_program = not request["function"]
    value = function = stop = error = None
    coverage = Coverage(request.get("coverage", False))
    try:
        if not is_program:
            loader.load()
            surroundings.clear_output()
        if loader.watching:
            watch(request["watch"], loader.given, args, monitor)
        if script:
            function = script.run
        elif is_program:
            function = loader.run_program
        else:
            function = loader.find(request["function"])
        monitor.restart(request["budget"]["steps"], traced=request["traced"])
        monitor.stand_in, coverage.loading = request["stand_in"], False
        if not function:
            monitor.halt(loader.missing(request["function"][0]))
        loader.require_written(function)
        value = drained(function(*args, **kwargs))
    except Halt:
        pass
    except BaseException as raised:
        error = raised
    lines = coverage.finish()
    printed = surroundings.printed()
    reusable = surroundings.clean_up()
    sys.meta_path.remove(loader.finder)
    monitor.finish()
    monitor.recording = False
    if monitor.stop or error:
        stop = monitor.stop or _explain(error, None if script or is_program else function, loader, monitor)
        # The exception is dropped now, because its frames may hold all the memory that there is.
        error = None
    run = {
        "stop": stop,
        "value": encoded(value),
        "args": encoded(script.args if script else (*args, *kwargs.values())),
        "args_before": script.args_before if script else (),
        "outcomes": script.outcomes if script else (),
        "globals": {name: encoded(held) for name, held in loader.globals_now().items()},
        "output": printed,
        "prompts": surroundings.input.prompts,
        "opening": surroundings.input.opening,
        "steps": monitor.steps,
        "calls": monitor.calls,
        "depth": monitor.depth,
        "trace": monitor.trace,
        "prints": monitor.prints,
        "trace_cut": monitor.trace_cut,
        "lines": lines,
    }
    return run, reusable and not (stop and stop["reason"] == "memory")


def _explain(error: Any, function: Any, loader: Loader, monitor: Monitor) -> dict[str, Any]:
    """The stop for an exception. `function` is the function of a plain call, and None for a script or a program."""
    stop, code = loader.explained(error) or stop_for(error), code_of(function)
    if function and isinstance(error, TypeError) and not monitor.calls and "argument" in stop["message"]:
        return stop | {
            "reason": "signature",
            "line": code and code.co_firstlineno,
            "names": code.co_varnames[: code.co_argcount] if code else (),
        }
    return stop
