"""A trace as the steps that replay.js plays."""

import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from grader import Enter, Example, Leave, Read, Run, Write, _, clipped
from grader.feedback.line_steps import BYTES, BYTES_WITH_A_GRID, line_steps, size_in_page
from grader.feedback.record import Steps
from grader.feedback.text import visible
from grader.feedback.wrong_step import is_endless, is_wrong_at_its_stop, stopped_on
from grader.model.notation import current_notation
from grader.model.project import Listing
from grader.model.trace import Event, show_call, show_result, show_sketch

STEPS = 3000
CALL_BYTES = 100_000
"""These two are shared among the replays of a page."""
AFTER_ENDLESS = 40
"""Steps shown past the first wrong one of a run that never ends."""

Step = list[Any]


@lru_cache
def words(_language: str) -> dict[str, str]:
    return {
        "start": _("Press Play, or go step by step."),
        "call": _("Call {text}"),
        "return": _("{call} returns {text}"),
        "raise": _("{call} ends with an error"),
        "read": _("Look at {cell}"),
        "write": _("Set {cell} to {text}"),
        "print": _("Print {text}"),
        "stop": "{text}",
        "wrong": _("First wrong step:"),
        "should": _("should be {text}"),
        "checked": _("This answer is right"),
        "fold": _("Show or hide the inner calls"),
        "given": _("Given to this call"),
        "returned": _("Returned"),
        "play": _("Play"),
        "pause": _("Pause"),
        "more": _("… {count} more below"),
        "line": _("Line {line} ran."),
        "next": _("Line {line} runs next."),
        "begin": _("The file starts to run."),
        "finish": _("The file has run to its end."),
        "leave": _("{call} ends"),
        "method": _("Call {text} on {object}"),
        "on": _("on {object}"),
        "back": _("Back in {call}"),
        "gap": _("From here on, each line is shown again."),
        "callsOnly": _("The run is long, so this part shows only calls."),
        "turn": _("Turn {count} of the loop begins."),
        "someTurn": _("Another turn of the loop begins."),
        "loopEnds": _("The loop ends."),
        "topLevel": _("Top level"),
        "noVariables": _("No variables yet"),
        "returns": _("returns"),
        "moreCalls": _("… {count} more calls"),
        "moreValues": _("… {count} more"),
        "loop": _("The loop on line {line}"),
        "afterTurn": _("After turn"),
        "before": _("before"),
        "printed": _("printed"),
        "noLoop": _("Step into a loop to see its turns."),
    }


def replay_steps(example: Example, focus: dict[int, str], listing: Listing, replays: int = 1) -> Steps | None:
    run = example.result.run
    steps: list[Step] = []
    numbers: dict[int | None, int] = {}
    """For each trace position, its step, counted from 1."""
    positions: list[int] = []
    """For each step, its place in the trace. Printing has that of the event after it."""
    size, cut = 0, run.trace_cut
    endless = is_endless(example)
    most_steps, room = STEPS // replays, CALL_BYTES // replays
    for position, step in _steps(example, focus, listing):
        seen_enough = endless and len(steps) > numbers.get(example.wrong_step, STEPS) + AFTER_ENDLESS
        if len(steps) >= most_steps or size > room or seen_enough:
            cut = True
            break
        steps.append(step)
        positions.append(position)
        size += size_in_page(step)
        if step[0] != "print":
            numbers[position] = len(steps)
    # Past the last step, a grid could not be drawn, and a run that never ends has nothing new to show.
    has_grid = example.result.case.call.has_grid
    end = positions[-1] if cut and positions and (endless or has_grid) else sys.maxsize
    lines = line_steps(example, positions, end, (BYTES_WITH_A_GRID if has_grid else BYTES) // replays)
    if not steps and not lines:
        return None
    wrong, last_stack = numbers.get(example.wrong_step), None
    if run.stop and run.stop.line and not endless:
        steps.append(["stop", run.stop.line, stopped_on(run.stop.line, example.result)])
        if wrong is None or is_wrong_at_its_stop(example):
            wrong = len(steps)
        if cut and run.stop.frames:
            last_stack = [_short(show_call(frame.function, frame.args)) for frame in run.stop.frames]
    return Steps(
        steps=steps,
        wrong=wrong,
        cut=cut,
        last_stack=last_stack,
        wrong_call=numbers.get(example.wrong_call),
        expected={numbers[at]: _short(text) for at, text in example.expected.items() if at in numbers},
        right_calls=[numbers[at] for at in example.right_calls if at in numbers],
        lines=list(lines.values()),
        unfinished=bool(lines) and not _reaches_the_end(example, max(lines)),
        wrong_line=list(lines).index(example.wrong_moment) + 1 if example.wrong_moment in lines else None,
        evidence=_short(example.evidence),
        top_level=_(title) if lines and (title := current_notation().top_level) else "",
        drawn=_drawn(run, positions),
    )


def _drawn(run: Run, positions: list[int]) -> list[int]:
    times = sorted((mark.events, mark.number) for mark in run.drawing.marks) if run.drawing else []
    counts = (bisect_right(times, (position, sys.maxsize)) for position in positions if times)
    return [count and times[count - 1][1] for count in counts]


def _reaches_the_end(example: Example, number: int) -> bool:
    """Whether this snapshot is the last, but for frames that an error ends."""
    run, stop = example.stepped, example.result.run.stop
    assert run
    later = [snapshot for snapshot in run.snapshots if snapshot.number > number]
    is_all = number + len(later) + 1 == run.moments and all(snapshot.event == "raise" for snapshot in later)
    return is_all and not (stop and stop.reason in ("loop", "steps", "depth", "output"))


def _steps(example: Example, focus: dict[int, str], listing: Listing) -> Iterator[tuple[int, Step]]:
    """Each with its position in the trace. They end where an error is raised, before the calls unwind."""
    run, watch = example.result.run, example.result.case.call.watch
    end = len(run.trace)
    while run.stop and run.stop.line and end and getattr(run.trace[end - 1], "raised", False):
        end -= 1
    printed, wrong_step = _printed(run), example.wrong_step
    # Writes to lists of the student's own serve only to find what a call works on.
    skipped = (Read, Write) if watch == "*" else (Read,)
    grid_is_passed, several_files = isinstance(watch, int), len(listing.files) > 1
    without_result = {call.end for call in run.activations if call.enter.constructs}
    for position, event in enumerate(run.trace[:end]):
        if position in printed:
            yield position, printed[position]
        if type(event) not in skipped or position == wrong_step:
            step = _step(event, focus.get(position), grid_is_passed)
            if position in without_result:
                step[2] = ""
            if several_files and isinstance(event, Enter) and (home := listing.place(event.start)):
                step[1] = event.line if event.line in listing else event.start
                step.append(visible(home[0]))
            yield position, step
    if end in printed:
        yield end, printed[end]


def _printed(run: Run) -> dict[int, Step]:
    """Makes a step of each print, keyed by the trace position that comes next."""
    output, steps, done = run.output.encode(errors="replace"), {}, 0
    for position, line, size in run.prints[:STEPS]:
        if text := output[done:size][:8000].decode(errors="replace"):
            steps[position] = ["print", line, clipped(visible(text), 2000)]
        done = size
    return steps


def _step(event: Event, focus: str | None, grid_is_passed: bool) -> Step:
    if isinstance(event, Enter):
        args = tuple(map(_without_grid, event.args)) if grid_is_passed else event.args
        return ["call", event.line or event.start, _short(show_call(event.title, args)), focus]
    if isinstance(event, Leave):
        return ["raise" if event.raised else "return", event.line, _short(show_result(event))]
    cell = ",".join(map(str, event.index[:3]))
    if isinstance(event, Read):
        return ["read", event.line, "", cell]
    return ["write", event.line, _short(show_sketch(event.value)), cell]


def _without_grid(arg: Any) -> Any:
    return "[…]" if str(arg).startswith("[[") else arg


@lru_cache(maxsize=4096)
def _short(text: str) -> str:
    return clipped(visible(text[:600]), 500)
