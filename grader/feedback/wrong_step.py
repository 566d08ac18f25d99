"""Which step of a replay is the first wrong one, and what is said of it."""

from msgspec import Struct

from grader import CaseResult, Enter, Example, Leave, Write, _, clipped, line_name
from grader.feedback.text import visible
from grader.model.snapshots import Snapshot, moments
from grader.model.trace import show_result, show_sketch

WIDTH = 500


class WrongStep(Struct, frozen=True):
    moment: int | None
    """The number of the first snapshot that shows it. None if the run stopped after its last snapshot."""
    line: int
    words: str


def first_wrong_step(example: Example) -> WrongStep | None:
    """The step that the page marks, for a reader who has no page."""
    snapshots = until_the_error(example)
    if example.wrong_moment is not None:
        return _at(snapshots, example.wrong_moment, example.evidence)
    stop = example.result.run.stop
    if stop and stop.line and is_wrong_at_its_stop(example):
        raised = snapshots[-1].number if snapshots and snapshots[-1].event == "raise" else None
        return WrongStep(raised, stop.line, stopped_on(stop.line, example.result))
    if example.wrong_step is None:
        return None
    past = (snapshot.number for snapshot in snapshots if _events_shown(snapshot, example) > example.wrong_step)
    number = next(past, None)
    return None if number is None else _at(snapshots, number, _wrong_event(example, example.wrong_step))


def until_the_error(example: Example) -> list[Snapshot]:
    """Returns the snapshots up to the error.

    Of the frames that an error ends one after another, only the first is a step.
    """
    snapshots = example.stepped.snapshots if example.stepped else ()
    end = len(snapshots)
    while example.result.run.stop and end > 1 and snapshots[end - 1].event == snapshots[end - 2].event == "raise":
        end -= 1
    return [snapshot for snapshot in snapshots[:end] if snapshot.stack]


def is_endless(example: Example) -> bool:
    """Whether the run never ends, and it is known where that began."""
    stop = example.result.run.stop
    return bool(stop and stop.reason in ("depth", "steps")) and example.wrong_step is not None


def is_wrong_at_its_stop(example: Example) -> bool:
    """Whether the first wrong step is the one at which the run stopped.

    A wrong answer or a wrong write may lead to an error later. A call or a read on the way to one is sound.
    """
    if example.wrong_step is None:
        return True
    event = example.result.run.trace[example.wrong_step]
    return not (is_endless(example) or isinstance(event, Write) or (isinstance(event, Leave) and not event.raised))


def stopped_on(line: int, result: CaseResult) -> str:
    stop = result.run.stop
    assert stop
    error = ": ".join(filter(None, (stop.error, stop.message)))
    why = error or next(iter(result.faults.values()), "").replace("`", "")
    text = clipped(visible(why[: 2 * WIDTH]), WIDTH)
    return _("Stopped on line {line}. {text}").format(line=visible(line_name(line)), text=text)


def _events_shown(snapshot: Snapshot, example: Example) -> int:
    """Counts the trace's events up to a snapshot.

    A frame's last snapshot comes just before the trace has its end, and both are one step.
    """
    following = example.result.run.trace[snapshot.events : snapshot.events + 1]
    return snapshot.events + (snapshot.event != "line" and any(type(event) is Leave for event in following))


def _at(snapshots: list[Snapshot], number: int, words: str) -> WrongStep | None:
    """The step's line is the one that has just run or, as a call begins, the caller's."""
    lines: dict[tuple[int, ...], int] = {}
    for moment in moments(snapshots):
        snapshot = moment.snapshot
        if snapshot.number == number:
            ran = (moment.ran or lines.get(snapshot.stack[-2:-1])) if snapshot.event == "line" else None
            return WrongStep(number, ran or snapshot.line, words)
        lines[snapshot.stack[-1:]] = snapshot.line
    return None


def _wrong_event(example: Example, position: int) -> str:
    run = example.result.run
    event = run.trace[position]
    call = next((call for call in run.activations if position in (call.index, call.end)), None)
    if isinstance(event, Leave):
        if event.raised:
            return _("{call} ends with an error").format(call=call)
        words = _("{call} returns {text}").format(call=call, text=show_result(event))
        should = example.expected.get(call.index) if call else None
        return words + "; " + _("should be {text}").format(text=should) if should else words
    if isinstance(event, Enter):
        return _("Call {text}").format(text=call)
    cell = f"({','.join(map(str, event.index))})"
    if isinstance(event, Write):
        return _("Set {cell} to {text}").format(cell=cell, text=show_sketch(event.value))
    return _("Look at {cell}").format(cell=cell)
