"""Finds the data files that a solution and its tests name."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath

from grader.errors import UsageError
from grader.files import DATA_BYTES, is_built, is_clutter, project_files

QUOTED = re.compile(r"""(["'])([^"'\n]{1,200})\1""")
JOINED = re.compile(r"""(?<=["']\.\.)["'] *[,/] *["']""")
"""What stands between the parts of `join("..", "data")`."""
WRITING = re.compile(
    r"""(?:\.(?:save\w*|to_\w+|write_\w+)|Writer|OutputStream)\(\s*["']([^"'\n]+)["']"""
    r"""|\bopen\(\s*["']([^"'\n]+)["'],\s*(?:mode *= *)?["'][wx]"""
)
NO_DATA = (".ipynb", ".ok", ".md", ".yaml")
"""These may hold answers."""


def named_data(folder: Path, code: str, suffixes: tuple[str, ...], *, above: bool = False) -> dict[str, bytes]:
    """The files whose path from the folder, or whose folder's, stands in quotes in the code.

    With `above`, those that it names as ../PATH instead. They are given as PATH, and a suite finds them in both places.
    """
    root, found = Path(os.path.abspath(folder / ".." if above else folder)), {}
    for parts in _paths(code):
        if above != (parts[0] == "..") or ".." in parts[1:] or any(map(is_clutter, parts[above:])):
            continue
        place = root.joinpath(*parts[above:])
        if Path(os.path.abspath(folder)).is_relative_to(place):
            continue
        with suppress(UsageError, OSError, ValueError):  # too much for a project, or no path at all
            for file in [place / path for path in project_files(place)] if place.is_dir() else [place]:
                is_data = not file.name.endswith((*suffixes, *NO_DATA)) and not is_built(file.name)
                if is_data and file.is_file() and file.stat().st_size <= DATA_BYTES:
                    found[file.relative_to(root).as_posix()] = file.read_bytes()
    return found


def _paths(code: str) -> Iterator[tuple[str, ...]]:
    """The parts of each quoted text, and of each path in a quoted command, as far as they are spelt out."""
    texts = [text for _quote, text in QUOTED.findall(JOINED.sub("/", code))]
    words = [word for text in texts for word in text.split() if "/" in word or "." in word]
    for path in map(PurePosixPath, dict.fromkeys([*texts, *words])):
        parts = tuple(takewhile(lambda part: not re.search("[{*%]", part), path.parts))
        if parts and not path.is_absolute():
            yield parts


def outputs(solution: str, paths: Collection[str]) -> set[str]:
    """The paths that the solution only writes, or writes first of all. Given to students, they would earn marks."""
    without_writes, written = WRITING.sub("", solution), set()
    for found in WRITING.finditer(solution):
        path = str(PurePosixPath(found[1] or found[2]))
        is_in_block = solution[solution.rfind("\n", 0, found.start()) + 1].isspace()  # it may run at any time
        readers = without_writes if is_in_block else solution[: found.start()]
        if path in paths and not re.search(rf"""["'/]{re.escape(path)}["']""", readers):
            written.add(path)
    return written
