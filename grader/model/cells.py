"""The cells of a notebook that has become one source file.

A comment line stands before each cell. So the cells travel with the source, to a worker or into a store, and a line
number is the same thing for a notebook as for a file until it is shown.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from grader.i18n import _
from grader.model.project import Listing, source_lines

NOTEBOOK = ".ipynb"
MARK = r"(?m)^\S+ %% notebook cell (\d{1,9}|\[\d{1,9}\])$"
"""A saved notebook counts its code cells from 1. A running one has Jupyter's own numbers, such as [7]."""

_listing: ContextVar[Listing] = ContextVar("listing")


def is_notebook(file_name: str) -> bool:
    return file_name.lower().endswith(NOTEBOOK)


def joined(cells: Mapping[str, str], comment: str) -> str:
    # With a space after it, a mark that a student pasted into a cell is an ordinary comment.
    texts = {cell: re.sub(MARK, r"\g<0> ", text).rstrip("\n") for cell, text in cells.items() if text.strip()}
    return "".join(f"{comment} %% notebook cell {cell}\n{text}\n" for cell, text in texts.items())


def has_cells(source: str) -> bool:
    return bool(re.match(MARK, source))


def places(source: str) -> list[tuple[str, int]]:
    """The cell of each line, and its number there, which is 0 for a mark. Empty for an ordinary file."""
    found: list[tuple[str, int]] = []
    for text in source_lines(source) if has_cells(source) else ():
        mark = re.match(MARK, text)
        found.append((mark[1], 0) if mark else (found[-1][0], found[-1][1] + 1))
    return found


def place(source: str, line: int | None) -> tuple[str, int] | None:
    found = places(source)[line - 1 : line] if line else []
    return (found[0][0], max(found[0][1], 1)) if found else None


def lines_around(source: str, line: int) -> list[tuple[int, str]]:
    """The numbered lines of its cell, or of the whole of an ordinary file."""
    lines, cells = list(enumerate(source_lines(source), 1)), places(source)
    if not cells:
        return lines
    return [numbered for numbered, (cell, at) in zip(lines, cells, strict=True) if at and cell == cells[line - 1][0]]


@contextmanager
def numbering(listing: Listing) -> Iterator[None]:
    """Has messages number their lines by this listing, inside the block."""
    token = _listing.set(listing)
    try:
        yield
    finally:
        _listing.reset(token)


def line_name(line: int | None, file: str = "") -> str:
    """A line of the student's work, for a message: `line_name(12)` is "12", "12 of label.py" or "2 of cell 3".

    `line` is a number in the listing or, with `file`, a line of that file.
    """
    listing = _listing.get(Listing())
    if not file:
        file, line = listing.place(line) or ("", line)
    if found := place(listing.files.get(file, ""), line):
        return _("{line} of cell {cell}").format(cell=found[0], line=found[1])
    return _("{line} of {file}").format(line=line, file=file) if file and len(listing.files) > 1 else str(line)


def cell_keys(source: str, line: int | None) -> dict[str, int]:
    """What a finding in JSON has beside its `line`."""
    found = place(source, line)
    return {"cell": int(found[0].strip("[]")), "cell_line": found[1]} if found else {}
