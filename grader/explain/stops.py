"""Explains why a call gave no result: it did not load, did not finish, or failed."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader.explain.lessons import RECURSIVE_LESSONS, make_finding
from grader.i18n import _
from grader.model.cells import line_name
from grader.model.project import Listing
from grader.model.runs import CODES, Frame, Run
from grader.model.stops import describe_stop, is_library_recursion, show_variables
from grader.model.trace import show_call
from grader.model.values import show_value
from grader.model.verdicts import CaseResult, Finding
from grader.plugins.attempts import Attempt

TRACEBACK_LINES = 10
VALUES_SHOWN = 6
NO_EVIDENCE = ("steps", "time", "output")
"""Where a run happened to be when it met one of these limits says nothing about where the mistake is."""


def explain_stop(attempt: Attempt, result: CaseResult) -> Finding:
    """The usual finding for a run that has a stop: `Diagnosis((explain_stop(attempt, failed),))`."""
    stop, call = result.run.stop, result.case.call
    assert stop
    listing = attempt.listing
    text = listing.text(stop.line)
    message, advice = describe_stop(result.run), attempt.language.hint(stop, call, text)
    if stop.reason == "input":
        advice = _("Nobody types anything during grading. Get that value from the function's arguments.")
    elif stop.reason == "unimplemented":
        names = [frame.function for frame in stop.frames] or [name for name in call.function if f" {name}(" in text]
        if names and names[-1].isidentifier():
            message = _("`{function}` is not written yet.").format(function=names[-1])
    elif stop.reason == "no-file":
        message = _missing_files(attempt)
    elif stop.reason == "encoding" and stop.message in listing.files:
        message = _("`{file}` is not saved as UTF-8, so the grader may misread its letters.").format(file=stop.message)
    elif is_library_recursion(stop):
        advice = _("Check what you print, compare or copy. Does it contain itself?")
    elif stop.reason == "exception" and (values := _values_on_line(result.run, text)):
        message = f"{message.rstrip('.')}. {values}"
    elif stop.reason == "missing" and call.form == "program":
        message = _("The grader cannot find where your program starts.")
    elif stop.reason == "missing":
        from difflib import get_close_matches  # correct work need not load it

        wanted = stop.message if stop.message in call.needs else (call.function or call.needs)[0]
        message = _("The grader cannot find `{name}` in your file.").format(name=wanted)
        if len(listing.files) > 1 and (home := call.homes.get(wanted)) in listing.files:
            message = _("The grader cannot find `{name}` in `{file}`.").format(name=wanted, file=home)
        graded = {name for result in attempt.results for name in result.case.call.function if not result.case.hidden}
        by_lower = {name.lower(): name for name in stop.names if name not in graded}
        if close := get_close_matches(wanted.lower(), by_lower, 1):
            advice = _("You wrote `{theirs}`. Rename it to `{name}`, in its calls too.")
            advice = advice.format(theirs=by_lower[close[0]], name=wanted)
    elif stop.reason == "signature":
        message = _("The grader calls `{call}`, but your function takes ({parameters}).").format(
            call=show_call(call.function[0], tuple(show_value(arg, 40) for arg in call.args)),
            parameters=", ".join(stop.names),
        )
    finding = make_finding(
        CODES[stop.reason],
        message,
        None if stop.reason in NO_EVIDENCE else stop.line,
        lessons=RECURSIVE_LESSONS if getattr(attempt.assignment, "recursion", False) else None,
        next_step=advice,
        case=None if stop.is_load_failure and not result.case.hidden else result.case.name,
        traceback=folded_traceback(stop.frames, listing) if len(stop.frames) > 1 and stop.reason != "depth" else (),
    )
    # A compiler names no type of error, and most of what it refuses is not syntax.
    return (
        replace(finding, title=_("The file does not compile"))
        if stop.reason == "syntax" and not stop.error
        else finding
    )


def _missing_files(attempt: Attempt) -> str:
    runs = (result.run for result in attempt.results if result.run.stop and result.run.stop.reason == "no-file")
    return " ".join(list(dict.fromkeys(map(describe_stop, runs)))[:VALUES_SHOWN])


def _values_on_line(run: Run, line: str) -> str:
    """The values of the names on the line that raised an exception.

    If the language reports no variables, the arguments of the failing call are shown instead.
    """
    assert run.stop
    code = re.sub(r"\"[^\"]*\"|'[^']*'", "", line)
    names = dict.fromkeys(re.findall(r"(?<![\w.])(?:self\.)?\w+", code))
    shown = [(name, value) for name in names if (value := run.stop.variables.get(name))]
    if shown:
        values = show_variables(dict(shown[:VALUES_SHOWN]))
        return _("When line {line} ran, {values}.").format(line=line_name(run.stop.line), values=values)
    failing = next((call for call in reversed(run.activations) if not call.returned), None)
    if run.stop.variables or run.trace_cut or not failing or not failing.enter.args:
        return ""
    is_innermost = run.stop.frames and run.stop.frames[-1].function == failing.enter.function
    return _("It happened in `{call}`.").format(call=failing) if is_innermost else ""


def folded_traceback(frames: Sequence[Frame], listing: Listing) -> tuple[str, ...]:
    """A traceback in which each run of repeating frames is shown once, with a count."""
    places = [(frame.function, frame.line) for frame in frames]
    lines = []
    while places:
        period, times = max(
            ((size, _repeats(places, size)) for size in (1, 2, 3)), key=lambda cycle: cycle[0] * (cycle[1] - 1)
        )
        for function, line in places[:period]:
            place = _("line {line}, in {function}") if line in listing else _("a helper file, in {function}")
            lines.append(place.format(line=line_name(line), function=function))
        if times > 1:
            lines[-1] += "  " + _("(repeated {times} times)").format(times=times)
        del places[: period * times]
    return tuple(lines if len(lines) <= TRACEBACK_LINES else [*lines[:3], "…", *lines[4 - TRACEBACK_LINES :]])


def _repeats(places: list[tuple[str, int]], size: int) -> int:
    """How many times in a row the first `size` frames appear."""
    times = 1
    while places[times * size : (times + 1) * size] == places[:size]:
        times += 1
    return times
