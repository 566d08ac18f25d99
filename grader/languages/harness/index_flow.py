"""Decides whether a variable is used as the size of a grid: whether an index of the grid is compared with it.

Each language fills in an IndexFlow from its own syntax tree. Variables are told apart by name only.
"""

Link = tuple[set[str], set[str]]
"""The names on the two sides of an assignment or a comparison."""


class IndexFlow:
    def __init__(self) -> None:
        self.indexes: Link = set(), set()
        """The names that are used as a row index, and those that are used as a column index."""
        self.flows: list[Link] = []
        """For each assignment and argument: the names that it is made of, and the names that it goes to."""
        self.comparisons: list[Link] = []
        self.cell_values: set[str] = set()
        """The names that are stored in a cell, or compared with one."""

    def bounds(self, name: str, axis: int) -> bool:
        """Whether a value that comes from `name` is compared with an index of this axis, or a value linked to one."""
        sizes = _reachable({name}, self.flows)
        forwards = [(sources - sizes, targets - sizes) for sources, targets in self.flows]
        backwards = [(targets, sources) for sources, targets in forwards]
        indexes = _reachable(self.indexes[axis] - sizes, forwards + backwards)
        return any((a & sizes and b & indexes) or (b & sizes and a & indexes) for a, b in self.comparisons)


def _reachable(names: set[str], links: list[Link]) -> set[str]:
    while more := {name for sources, targets in links if sources & names for name in targets} - names:
        names = names | more
    return names
