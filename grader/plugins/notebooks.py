"""What a language knows about Jupyter notebooks."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from grader.files import SOURCE_BYTES
from grader.model.cells import has_cells, joined


class NotebookCode(Struct, frozen=True):
    """A notebook as one source file: `NotebookCode(NotebookReader.join(cells, "#").encode())`."""

    source: bytes
    files: dict[str, bytes] = {}
    """What its cells write, by path."""
    left_out: tuple[str, ...] = ()
    """The cells with a syntax error that nothing needs."""


class NotebookReader:
    """Turns cells into source. A language subclasses it, and sets `notebooks = LuaNotebooks()`.

    `graded` is the names that the cases take from the work. There are none if it runs as a whole program.
    """

    MAX_BYTES = SOURCE_BYTES
    """Longer code is refused."""

    @staticmethod
    def join(cells: Mapping[str, str], comment: str) -> str:
        """Joins the cells, with a comment before each by which messages can name the cell of a line."""
        return joined(cells, comment)

    @staticmethod
    def is_joined(source: str) -> bool:
        return has_cells(source)

    def code(self, cells: Mapping[str, str], graded: Collection[str]) -> NotebookCode:
        """One source file from the code cells, which come by their numbers. Nothing is run."""
        return NotebookCode(("\n\n".join(cells.values()) + "\n").encode())

    def downloaded(self, source: bytes, graded: Collection[str]) -> NotebookCode:
        """Reads any source file as one that may have been saved from a notebook. Its lines keep their numbers."""
        return NotebookCode(source)

    def current(self, history: Mapping[str, str], graded: Collection[str]) -> Mapping[str, str]:
        """The cells that still count, among all that a kernel ran."""
        return history

    def pieces(self, stub: str) -> Sequence[tuple[str | None, str]]:
        """The stub in order, each piece with the name that it defines: "" for none, None if it only tries the code."""
        return [("", stub)]
