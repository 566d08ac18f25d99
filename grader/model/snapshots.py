"""What a harness records of a run, line by line: the variables, and all that they refer to."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

Value = str | int
"""The text of a plain value, such as "3" or "'abc'", or else the id of a Row."""


class Row(Struct, frozen=True, array_like=True, gc=False):
    """A frame, a container or an object: `Row("list", "list", (), ("1", "2"))`."""

    shape: Literal["frame", "list", "tuple", "set", "dict", "object"]
    name: str
    """Of the type, or of the function. Empty for the frame of top-level variables."""
    labels: tuple[str, ...]
    """The name of each variable or field, or the text of each key."""
    values: tuple[Value, ...]
    more: int = 0
    """How many values were left out."""


class Snapshot(Struct, frozen=True, array_like=True, gc=False):
    """The state of a run just before a line runs, or as a frame ends: `run.snapshots[0].line`."""

    number: int
    """How many such moments came before, recorded or not."""
    event: Literal["line", "return", "raise"]
    line: int
    """Its number in the listing."""
    stack: tuple[int, ...]
    """The ids of the frames, outermost first. Of a deep stack, the outermost one and the innermost few."""
    depth: int
    """How many frames there are in all."""
    rows: dict[int, Row]
    """By id. One that is the same as when it was last sent may be left out."""
    events: int
    """The length of the trace of calls so far."""
    printed: int
    """The UTF-8 bytes of output so far."""
    loop_end: int = 0
    """At the head of a loop, before each turn and before the test that ends it: the loop's last line."""
    value: Value | None = None
    """What a "return" gives, if it gives anything."""
    drawn: int = 0
    """How many marks a turtle has made so far."""


class Moment(Struct, frozen=True):
    """A snapshot, with what led up to it."""

    snapshot: Snapshot
    rows: Mapping[int, Row]
    """All that are known by now. The next moment changes this mapping."""
    changed: dict[int, Row]
    ran: int
    """The line that its innermost frame ran last. It is 0 in a new frame, and may be after a gap."""
    after_gap: bool
    """The moment before it was not recorded."""

    @property
    def frame(self) -> Row:
        return self.rows.get(self.snapshot.stack[-1], NO_FRAME) if self.snapshot.stack else NO_FRAME

    def variables(self, frame: int) -> dict[str, str]:
        row = self.rows.get(frame, NO_FRAME)
        return {name: written(value, self.rows) for name, value in zip(row.labels, row.values, strict=False)}


NO_FRAME = Row("frame", "", (), ())


def moments(snapshots: Iterable[Snapshot]) -> Iterator[Moment]:
    rows: dict[int, Row] = {}
    lines: dict[tuple[int, ...], int] = {}
    number = -1
    for snapshot in snapshots:
        after_gap, number, frame = snapshot.number != number + 1, snapshot.number, snapshot.stack[-1:]
        if after_gap:
            lines.clear()
        changed = {key: row for key, row in snapshot.rows.items() if rows.get(key) != row}
        rows |= changed
        yield Moment(snapshot, rows, changed, lines.get(frame, 0), after_gap)
        lines[frame] = snapshot.line


def written(value: Value, rows: Mapping[int, Row], parts: int = 120) -> str:
    """A value as text of at most so many parts, such as `Box(items=[1, 2])`. The page's script writes the same."""

    def write(value: Value, inside: tuple[int, ...]) -> str:
        nonlocal parts
        parts -= 1
        if isinstance(value, str):
            return value
        row = rows.get(value)
        if not row or value in inside or parts < 0:
            return "…"
        items = [write(item, (*inside, value)) for item in row.values]
        if row.shape in ("dict", "object"):
            sign = ": " if row.shape == "dict" else "="
            items = [label + sign + item for label, item in zip(row.labels, items, strict=False)]
        text = ", ".join([*items, "…"] if row.more else items)
        if row.shape == "tuple":
            return f"({text},)" if len(items) == 1 else f"({text})"
        if row.shape == "object" or (row.name in ("set", "frozenset") and not items):
            return f"{row.name}({text})"
        return f"[{text}]" if row.shape == "list" else f"{{{text}}}"

    return write(value, ())
