"""A run's trace as a tree of calls."""

from typing import Any

from msgspec import Struct

from grader.model.runs import Enter, Leave, Run, remembered, show_call

Function = tuple[str, int]
"""Its name, and the line on which it is defined."""


class Activation(Struct, eq=False):
    """One call in a trace, from its Enter to its Leave."""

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
    def function(self) -> Function:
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

    def __str__(self) -> str:
        return show_call(self.enter.function, self.enter.args)


def activations(run: Run) -> list[Activation]:
    """The call tree, in the order of the calls."""
    return remembered(run, "tree", lambda: _tree(run))


def reentries(run: Run) -> list[Activation]:
    return [call for call in activations(run) if call.reenters]


def recurses(run: Run) -> bool:
    if run.stop and run.stop.reason == "depth":
        return True
    calls = activations(run)
    # Past the end of a cut trace, only recursion explains a stack much deeper than there are functions.
    unseen = run.trace_cut and run.depth > len({call.enter.start for call in calls}) + 2
    return unseen or any(call.recursion for call in calls)


def _tree(run: Run) -> list[Activation]:
    found: list[Activation] = []
    running: dict[Function, int] = {}
    top: Activation | None = None
    for index, event in enumerate(run.trace):
        if isinstance(event, Enter):
            function = event.function, event.start
            again = running.get(function, 0)
            running[function] = again + 1
            node = Activation(event, index, top, recursion=(top.recursion if top else 0) + (again > 0))
            if top:
                top.children.append(node)
            found.append(node)
            top = node
        elif top is None:
            continue
        elif isinstance(event, Leave):
            top.leave, top.end = event, index
            running[top.function] -= 1
            top = top.parent
        else:
            top.accesses.append(index)
    return found
