"""What a language knows about Jupyter notebooks."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct


class Code(Struct, frozen=True):
    source: bytes
    files: dict[str, bytes] = {}
    """What its cells write, by path."""
    left_out: tuple[str, ...] = ()
    """The cells with a syntax error that nothing needs."""


class Notebooks:
    """`graded` is the names that the cases take from the work. There are none if it runs as a whole program."""

    def code(self, cells: Mapping[str, str], graded: Collection[str]) -> Code:
        """One source file from the code cells, which come by their numbers. Nothing is run."""
        return Code(("\n\n".join(cells.values()) + "\n").encode())

    def downloaded(self, source: bytes, graded: Collection[str]) -> Code:
        """Any source file, since it may have been saved from a notebook. Its lines keep their numbers."""
        return Code(source)

    def current(self, history: Mapping[str, str], graded: Collection[str]) -> Mapping[str, str]:
        """Of all the cells that a kernel ran, those that still count."""
        return history

    def pieces(self, stub: str) -> Sequence[tuple[str | None, str]]:
        """The stub in order, each piece with the name that it defines: "" for none, None if it only tries the code."""
        return [("", stub)]
