"""The Python harness: it loads a submission, then runs one call for each request."""

from itertools import chain
from typing import Any

from grader.languages.python.harness import chance, figures, screen
from grader.languages.python.harness.channel import Channel
from grader.languages.python.harness.coverage import Coverage
from grader.languages.python.harness.failures import stop_for
from grader.languages.python.harness.lines import first_line
from grader.languages.python.harness.loader import Loader, code_of, homes_of
from grader.languages.python.harness.monitor import Halt, Monitor
from grader.languages.python.harness.program import ProgramRunner
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.script import CaseScript, drained, encoded
from grader.languages.python.harness.source import Source, Unloadable, VariantCache
from grader.languages.python.harness.stepping import Stepper
from grader.languages.python.harness.surroundings import Surroundings
from grader.languages.python.harness.warming import warm as warm
from grader.languages.python.harness.watched import watch
from grader.model import wire

# The compiler sets itself up on first use. Done here, in the fork server, no child pays for that.
Source(b"a = [0]\nprint(a)\ndef f(n):\n for n in a:\n  if n < 0 or f(n - 1): return a[n]", "", 0, VariantCache())


def main() -> None:
    channel = Channel()
    setup = channel.request()
    try:
        project = Project(setup)
    except OSError as error:  # the grader looks whether the disk is full
        channel.reply({"stop": stop_for(error)}, reusable=False)
        return
    monitor = Monitor()
    surroundings = Surroundings(project, monitor, setup, channel.ask)
    for request in chain([setup], iter(channel.request, None)):
        try:
            if "sources" not in request:
                channel.reply(*_run(project, setup["start"], request, monitor, surroundings))
                continue
            if request.get("is_variant"):
                surroundings.expect_variants()
            if request is not setup:
                project.update(request["sources"], on_disk=False)
            elif setup["needs_main"]:
                project.check()
            channel.reply({})
        except Unloadable as error:
            channel.reply({"stop": error.stop}, reusable=request is not setup)
        except MemoryError:
            channel.reply({"stop": {"reason": "memory"}}, reusable=False)


def _run(
    project: Project, start: str, request: dict[str, Any], monitor: Monitor, surroundings: Surroundings
) -> tuple[dict[str, Any], bool]:
    monitor.reset(request["budget"]["depth"], request["budget"]["events"])
    monitor.is_program = not request["function"]
    project.watching = request["traced"] and request["watch"] is not None
    starts = (start,) if monitor.is_program else tuple(dict.fromkeys(homes_of(request, project.main).values()))
    surroundings.prepare(request, starts)
    screen.begin(monitor)
    figures.begin(request["plots"])
    project.stepping = bool(request["snapshots"])
    monitor.stepper = Stepper(monitor, request["snapshots"], surroundings.output)
    loader = None if monitor.is_program else Loader(project, request, monitor, surroundings.input)
    script = CaseScript(request, loader, monitor, surroundings.printed) if loader and request["script"] else None
    args = wire.decode(request["args"])
    kwargs = {name: wire.decode(value) for name, value in request["kwargs"].items()}
    value = function = stop = error = None
    coverage = Coverage(request["coverage"])
    try:
        if loader:
            loader.load()
            surroundings.clear_output()
            figures.begin(request["plots"])
            if screen.wipe(go_home=not request["loading"]):
                loader.forgave.add("driver")
        if project.watching:
            watch(request["watch"], loader.given if loader else {}, args, monitor)
        if not loader:
            function = ProgramRunner(project, monitor, surroundings.input, start).run
        else:
            function = script.run if script else loader.find(request["function"])
        monitor.restart(request["budget"]["steps"], traced=request["traced"])
        monitor.stand_in, coverage.loading = request["stand_in"], False
        if loader:
            loader.require_written(function or monitor.halt(loader.missing(request["function"][0])))
        value = screen.result(drained(function(*args, **kwargs)))
    except Halt:
        pass
    except BaseException as raised:
        error = raised
    lines = coverage.finish()
    printed = surroundings.printed()
    pictures = {"drawing": screen.drawing(), "plots": figures.plots()}
    reusable = surroundings.clean_up()
    monitor.finish()
    monitor.recording = False
    if monitor.stop or error:
        stop = monitor.stop or _explain(error, None if script else function, loader, monitor)
        # The exception is dropped now, because its frames may hold all the memory that there is.
        error = None
    run = {
        "stop": stop,
        "value": encoded(value),
        "args": encoded(script.args if script else (*args, *kwargs.values())),
        "args_before": script.args_before if script else (),
        "can_print": bool(script and script.can_print),
        "outcomes": script.outcomes if script else (),
        "globals": {name: encoded(held) for name, held in loader.globals_now().items()} if loader else {},
        "forgave": max(loader.forgave, default="") if loader else "",
        "output": printed,
        "prompts": surroundings.input.prompts,
        "opening": surroundings.input.opening,
        "reads": surroundings.input.reads if monitor.is_program else None,
        "draws": chance.noted(),
        **pictures,
        "steps": monitor.steps,
        "calls": monitor.calls,
        "depth": monitor.depth,
        "trace": monitor.trace,
        "prints": monitor.prints,
        "trace_cut": monitor.trace_cut,
        "lines": lines,
        **monitor.stepper.observed(),
    }
    return run, reusable and not (stop and stop["reason"] == "memory")


def _explain(error: Any, function: Any, loader: Loader | None, monitor: Monitor) -> dict[str, Any]:
    """The stop for an exception. `function` is the function of a plain call, and None for a script."""
    if not loader:
        return stop_for(error)
    stop, code = loader.explained(error) or stop_for(error), code_of(function)
    if function and isinstance(error, TypeError) and not monitor.calls and "argument" in stop["message"]:
        return stop | {
            "reason": "signature",
            "line": code and first_line(code),
            "names": code.co_varnames[: code.co_argcount] if code else (),
        }
    return stop
