"""Says in a sentence why a run stopped."""

from collections.abc import Mapping, Sequence

from grader.i18n import N_, _
from grader.model.cells import line_name
from grader.model.runs import Frame, Run, Stop
from grader.model.trace import show_call
from grader.model.values import clipped
from grader.model.wire import MOST_MARKS, TOO_MANY_STROKES

PLAIN_MESSAGES = {
    "encoding": N_("The file is not saved as UTF-8, so the grader cannot read it."),
    "unimplemented": N_("You have not written this function yet."),
    "time": N_("The call was still running, or waiting, when the time limit was reached."),
    "skipped": N_("Not run, because earlier cases kept running out of time."),
    "memory": N_("The code asked for more memory than the limit allows."),
    "output": N_("The code printed, wrote or returned more than the limit allows."),
    "exit": N_("The whole program ended in the middle of the call, so no answer came back."),
    "input": N_("This line reads input, so the grader skipped it. Your function needs a value that comes from it."),
    "crash": N_("The process that ran your code crashed."),
    "tampering": N_("The code changes how it is tested or reported, so it gets no points."),
}
WORDLESS = {
    "syntax": N_("The file has a syntax error"),
    "missing": N_("The graded function is missing"),
    "signature": N_("The function takes the wrong parameters"),
    "denied": N_("The sandbox stopped an action"),
    "exception": N_("An error stopped the run"),
}
"""For a stop that came with no message."""
NO_FILE = N_("The file `{file}` is not in your work.")
PATH_WIDTH = 200


def describe_stop(run: Run) -> str:
    """Why a run stopped, as a fault for `Kind.judge`: `if run.stop: return {"result": describe_stop(run)}`."""
    stop = run.stop
    assert stop
    if stop.reason in PLAIN_MESSAGES:
        return _(PLAIN_MESSAGES[stop.reason])
    if stop.reason == "no-file":
        return _(NO_FILE).format(file=clipped(stop.message, PATH_WIDTH))
    if stop.reason in ("loop", "steps"):
        return _out_of_steps(stop, run.steps)
    if is_library_recursion(stop):
        return _("Built-in code kept calling itself. This can happen when a list or object contains itself.")
    if stop.reason == "depth":
        return _too_deep(stop, run.depth)
    return ": ".join(filter(None, (stop.error, stop.message))) or _(WORDLESS.get(stop.reason, WORDLESS["exception"]))


def _out_of_steps(stop: Stop, steps: int) -> str:
    if stop.error == TOO_MANY_STROKES:
        message = _("The turtle was still drawing after {count} strokes, which is the limit.")
        return message.format(count=f"{MOST_MARKS:,}")
    if stop.reason == "loop":
        message = _("The loop on line {line} can never end. It tests the same values again and again.")
    elif stop.line:
        message = _("The loop on line {line} was still going after {steps} steps.")
    else:
        message = _("The calls were still going after {steps} steps.")
    message = message.format(line=line_name(stop.line), steps=f"{steps:,}")
    if stop.variables:
        message += " " + _("These stopped changing: {values}.").format(values=show_variables(stop.variables))
    return message


def show_variables(variables: Mapping[str, str]) -> str:
    """Names with their values, in words that cannot be taken for a line of the code."""
    return ", ".join(_("`{name}` was `{value}`").format(name=name, value=value) for name, value in variables.items())


def is_library_recursion(stop: Stop) -> bool:
    """Whether the language's own stack overflowed, though no function of the student's is on it twice."""
    functions = [frame.function for frame in stop.frames]
    return stop.reason == "depth" and bool(stop.error) and len(set(functions)) == len(functions)


def _too_deep(stop: Stop, depth: int) -> str:
    if cycle := call_cycle(stop.frames):
        shown = [show_call(frame.function, frame.args) for frame in cycle]
        chain = " → ".join([*(shown if len(shown) <= 5 else [*shown[:4], "…"]), shown[0]])
        return _("The same calls repeat again and again: {chain}.").format(chain=chain)
    last = " → ".join(show_call(frame.function, frame.args) for frame in stop.frames[-3:])
    return _("The calls were {depth} deep and still going deeper: … → {chain}.").format(depth=depth, chain=last)


def call_cycle(frames: Sequence[Frame]) -> Sequence[Frame]:
    """The calls that the innermost frames keep repeating with the same arguments, if any."""
    if any(frame.args is None for frame in frames):
        return ()
    for period in range(1, len(frames) // 2 + 1):
        span = min(len(frames) - period, max(period, 20))
        if frames[-span:] == frames[-span - period : -period]:
            return frames[-period:]
    return ()
