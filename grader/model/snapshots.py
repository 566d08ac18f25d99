"""What a harness records of a run, line by line: the variables, and all that they refer to."""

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
    """The state of a run just before a line runs, or as a frame ends."""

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
