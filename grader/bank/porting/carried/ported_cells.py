"""Runs each test that was written for nbgrader or otter at its place in the student's notebook."""

import functools
import re
import sys
import zlib
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import FunctionType
from typing import Any

CELL_MARK = "# %% notebook cell "
HIDDEN = re.compile(r"BEGIN HIDDEN TESTS.*?END HIDDEN TESTS", re.DOTALL)


def cells_of(source: str) -> list[tuple[int, int]]:
    """The first line of each cell, and a checksum of its code."""
    line, found = 1, []
    for text in source.split("\n" + CELL_MARK) if CELL_MARK in source else ():
        code = re.sub(r"#.*|\s", "", HIDDEN.sub("", text.partition("\n")[2]))
        found.append((line, zlib.crc32(code.encode())))
        line += text.count("\n") + 1
    return found


class Notebook:
    """Runs a student's notebook, cell by cell. `checksums` are those of the cells that nbgrader gave students."""

    def __init__(self, module: str, checksums: Sequence[int] = ()) -> None:
        self._module, self._checksums = module, checksums
        # Under plain pytest there is no such module, and the whole file runs before the first test.
        self._grader = sys.modules.get("grade_cells")
        if self._grader:
            self._grader.defer()
        import_module(module)

    def cell(self, index: int) -> Callable[[Any], Any]:
        """The test takes the place of this cell. Its global names are the notebook's, so it can also change them."""

        def decorate(test: Any) -> Any:
            @functools.wraps(test)
            def run(*args: object, **keywords: object) -> None:
                names = self._run_up_to(*self._place(index))
                # pytest's own names, for explaining an `assert`, start with @.
                names.update({name: value for name, value in test.__globals__.items() if name.startswith("@")})
                FunctionType(test.__code__, names)(*args, **keywords)

            return run

        return decorate

    def run_to_check(self, question: str) -> None:
        """otter grades a question where the notebook last checks it, or else at the end."""
        call = re.compile(rf"""\.check\(\s*["']{re.escape(question)}["']""")
        lines = [number for number, text in enumerate(self._source().split("\n"), 1) if call.search(text)]
        line = lines[-1] if lines else sys.maxsize
        self._run_up_to(line, line)

    def _source(self) -> str:
        return Path(str(import_module(self._module).__file__)).read_text("utf-8-sig")

    def _run_up_to(self, start: int, end: int) -> dict[str, Any]:
        """Gives the notebook's names at the line `start`. The next call goes on from `end`, if it can."""
        work = import_module(self._module)
        names = vars(work)
        if not self._grader:
            return names
        if names.get("__next_line__", 1) > start:
            for name in [name for name in names if not name.startswith("__") or name == "__next_line__"]:
                del names[name]
        first = names.get("__next_line__", 1)
        between = (line for line, _checksum in cells_of(self._source()) if first < line < start)
        for lines in pairwise([first, *between, start]):
            self._grader.run(work, range(*lines))
            if plots := sys.modules.get("matplotlib.pyplot"):  # as Jupyter does after each cell
                plots.close("all")
        names["__next_line__"] = end
        return names

    def _place(self, index: int) -> tuple[int, int]:
        """The lines of the student's copy of a cell. If there is none, the place before the next cell that there is."""
        cells = cells_of(self._source())
        starts = [*(line for line, _checksum in cells), sys.maxsize]
        matcher = SequenceMatcher(None, self._checksums, [checksum for _line, checksum in cells], autojunk=False)
        first, last, theirs, end = next(block[1:] for block in matcher.get_opcodes() if block[1] <= index < block[2])
        place = theirs + index - first
        if last - first != end - theirs:
            return starts[end], starts[end]
        # A cell that differs may hold the student's answer, and so runs first.
        return starts[place + (cells[place][1] != self._checksums[index])], starts[place + 1]
