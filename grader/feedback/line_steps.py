"""A run's snapshots as the line steps that the page plays."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from grader import Example, Leave, Run, clipped
from grader.feedback.text import visible
from grader.feedback.wrong_step import until_the_error
from grader.model.snapshots import Moment, Row, Snapshot, Value, moments

BYTES = 85_000
"""Shared among the replays of a page."""
BYTES_WITH_A_GRID = 25_000
"""The grid and the calls tell most of such a run, and every attempt is stored."""
PRINTED = 2_000


def line_steps(example: Example, positions: Sequence[int], end: int, room: int) -> dict[int, list[Any]]:
    """The steps by the numbers of their snapshots, as `Steps.lines` has them.

    `positions` has the trace position of each step of the replay of calls. Nothing past the position `end` is shown.
    If there is no room for all, those nearest to the start, the fault and the end are kept.
    """
    snapshots = until_the_error(example)
    if not snapshots:
        return {}
    at_wrong_step = (snapshot.number for snapshot in snapshots if snapshot.events > (example.wrong_step or 0))
    anchors = 0, example.wrong_moment or next(at_wrong_step, 0), snapshots[-1].number
    reach = len(snapshots)
    while reach:
        kept = {
            snapshot.number
            for snapshot in snapshots
            if min(abs(snapshot.number - anchor) for anchor in anchors) < reach
        }
        steps = dict(_steps(example, snapshots, kept, positions, end))
        if size_in_page(steps) <= room:
            return steps
        reach //= 2
    return {}


def size_in_page(value: object) -> int:
    """Counts the bytes that a value takes in the page's script."""
    return len(msgspec.json.encode(value).replace(b"<", rb"\u003c"))


def _steps(
    example: Example, snapshots: Sequence[Snapshot], kept: set[int], positions: Sequence[int], end: int
) -> Iterator[tuple[int, list[Any]]]:
    assert example.stepped
    run, stdin = example.result.run, example.result.case.call.stdin
    trace, screen = (
        run.trace,
        Run(output=example.stepped.output, reads=run.reads if run.prompts else (), typed=run.typed),
    )
    rows: dict[int, Row] = {}
    last: Snapshot | None = None
    for moment in moments(snapshots):
        snapshot = moment.snapshot
        rows |= moment.changed
        # A frame's last snapshot comes just before the trace has its end, and both are one step.
        ends_a_call = snapshot.event != "line" and moment.frame.name and snapshot.events < len(trace)
        events = snapshot.events + bool(ends_a_call and type(trace[snapshot.events]) is Leave)
        if snapshot.number not in kept or snapshot.events > end:
            continue
        follows = snapshot.number == (last.number + 1 if last else 0)
        start = max(last.printed if last else 0, snapshot.printed - 4 * PRINTED)
        printed = screen.on_screen(stdin, start, snapshot.printed) if start < snapshot.printed else ""
        yield (
            snapshot.number,
            [
                _what(moment, last) if follows else "gap",
                (moment.ran if snapshot.event == "line" else snapshot.line) if follows else 0,
                snapshot.line if snapshot.event == "line" else 0,
                snapshot.loop_end,
                bisect_left(positions, events),
                snapshot.depth,
                0 if last and last.stack == snapshot.stack else list(snapshot.stack),
                [[key, *_row(row)] for key, row in rows.items()],
                visible(printed[-PRINTED:]),
                None if snapshot.value is None else _value(snapshot.value),
                *filter(None, [snapshot.drawn]),
            ],
        )
        last, rows = snapshot, {}


def _what(moment: Moment, last: Snapshot | None) -> str:
    if moment.snapshot.event != "line":
        return moment.snapshot.event
    # After a gap, the run may come back to a frame that it has not been seen in.
    return "line" if moment.ran or (last and moment.snapshot.depth < last.depth) else "call"


def _row(row: Row) -> list[Any]:
    labels = [clipped(visible(label), 100) for label in row.labels]
    return [row.shape, clipped(visible(row.name), 100), labels, list(map(_value, row.values)), row.more]


def _value(value: Value) -> Value:
    return clipped(visible(value), 100) if isinstance(value, str) else value
