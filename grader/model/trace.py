"""The events that a harness records during a call, and the tree of calls that they make."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from grader.model.notation import current_notation, show_constant

FunctionId = tuple[str, int]
"""A function's name, and the line on which it is defined."""


class _Event(Struct, frozen=True, array_like=True, gc=False):
    line: int
    """Its number in the listing. For code that is not the student's, a number that is not in it."""


class Enter(_Event, frozen=True, tag="call"):
    """The start of a call in a trace: `Enter(line=5, function="gcd", args=(6, 0), start=1)`.

    `line` is the caller's. Arguments are sketches: numbers, short lists of numbers, or text to show.
    """

    function: str
    args: tuple[Any, ...]
    start: int
    """The line on which the function is defined."""
    constructs: bool = False
    """It is a constructor, which is written `new Account(3)` and has no result."""

    @property
    def title(self) -> str:
        return f"new {self.function}" if self.constructs else self.function


class Leave(_Event, frozen=True, tag="return"):
    """The end of the innermost call in a trace: `Leave(line=3, value=6)`."""

    value: Any
    """A sketch, like the arguments of Enter."""
    raised: bool = False
    bare: bool = False
    """It ran off its end, or its `return` names no value."""


class Read(_Event, frozen=True, tag="read"):
    """A read of the watched list in a trace: `Read(line=4, index=(0, 1))` for `maze[0][1]`.

    Logged before the access, with the index as written. A row is logged only when it does not exist.
    """

    index: tuple[int, ...]


class Write(_Event, frozen=True, tag="write"):
    """A change to the watched list in a trace: `Write(line=7, index=(0, 1), value=3)`."""

    index: tuple[int, ...]
    value: Any


Event = Enter | Leave | Read | Write


class Activation(Struct, eq=False):
    """One call in a trace, from its Enter to its Leave: `[call.answer for call in run.activations[0].children]`."""

    enter: Enter
    index: int
    parent: "Activation | None"
    children: "list[Activation]" = []
    accesses: list[int] = []
    """Trace positions of its own reads and writes."""
    leave: Leave | None = None
    end: int | None = None
    recursion: int = 0
    """How many calls on the stack, this one included, re-entered a function that was already running."""

    @property
    def function(self) -> FunctionId:
        return self.enter.function, self.enter.start

    @property
    def reenters(self) -> bool:
        """Whether its function was already running."""
        return self.parent is not None and self.recursion > self.parent.recursion

    @property
    def returned(self) -> bool:
        return self.leave is not None and not self.leave.raised

    @property
    def answer(self) -> Any:
        return self.leave.value if self.leave else None

    @property
    def shown_answer(self) -> str:
        return show_sketch(self.answer)

    def __str__(self) -> str:
        return show_call(self.enter.title, self.enter.args)


def call_tree(trace: Sequence[Event]) -> list[Activation]:
    found: list[Activation] = []
    running: dict[FunctionId, int] = {}
    top: Activation | None = None
    for index, event in enumerate(trace):
        if type(event) is Enter:
            function = event.function, event.start
            again = running.get(function, 0)
            running[function] = again + 1
            node = Activation(event, index, top)
            if top:
                node.recursion = top.recursion + (again > 0)
                top.children.append(node)
            found.append(node)
            top = node
        elif top is None:
            continue
        elif type(event) is Leave:
            top.leave, top.end = event, index
            running[top.function] -= 1
            top = top.parent
        else:
            top.accesses.append(index)
    return found


def show_sketch(sketch: Any) -> str:
    if type(sketch) is int:
        return str(sketch)
    if isinstance(sketch, (list, tuple)):
        return f"({', '.join(map(show_sketch, sketch))})"
    return show_constant(sketch) if sketch is None or isinstance(sketch, bool) else str(sketch)


def show_result(leave: Leave) -> str:
    return current_notation().void if leave.bare and leave.value is None else show_sketch(leave.value)


def show_call(function: str, args: tuple[Any, ...] | None) -> str:
    return function if args is None else f"{function}({', '.join(map(show_sketch, args))})"
