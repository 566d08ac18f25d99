"""The student's files, cut to fit a page and highlighted."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape

from markupsafe import Markup

from grader import clipped
from grader.feedback.record import SourceFile
from grader.feedback.text import visible
from grader.model.project import Listing, source_lines

LINES = 2000
CHARACTERS = 60_000
"""These two hold for one file. A page has room for twice as much."""
FILES = 60
HIGHLIGHTED_CHARACTERS = 15_000
"""In one file. A page has room for four times as much."""


def source_file(path: str, source: str, lines: int = LINES, characters: int = CHARACTERS) -> SourceFile:
    """The start of a file, as far as the limits allow."""
    whole = source_lines(source)
    text = "\n".join(clipped(visible(line), 1000) for line in whole[:lines])[:characters]
    cut = len(whole) > text.count("\n") + 1 or any(len(line) > 1000 for line in whole)
    return SourceFile(visible(path), text, cut)


def listed(
    listing: Listing, blamed: Mapping[str, Sequence[int]], visited: Iterable[str] = ()
) -> tuple[tuple[SourceFile, ...], tuple[str, ...]]:
    """The files that fit on a page, and the paths of the others.

    Files with `blamed` lines come first, then the main one, then those that a replay has `visited`.
    """
    files: list[SourceFile] = []
    unlisted, lines, characters = [], 2 * LINES, 2 * CHARACTERS
    for path in dict.fromkeys([*blamed, listing.main, *visited, *listing.files]):
        if path not in listing.files:
            continue
        if lines <= 0 or characters <= 0 or len(files) == FILES:
            unlisted.append(visible(path))
            continue
        file = source_file(path, listing.files[path], min(lines, LINES), min(characters, CHARACTERS))
        files.append(SourceFile(file.path, file.text, file.cut, listing.offsets[path], tuple(blamed.get(path, ()))))
        lines -= file.text.count("\n") + 1
        characters -= len(file.text)
    return tuple(files), tuple(unlisted)


def highlighted(files: Sequence[SourceFile], syntax: str) -> list[list[Markup]]:
    """The lines of each file as HTML. `syntax` is as in Language."""
    found, room = [], 4 * HIGHLIGHTED_CHARACTERS
    for file in files:
        fits = len(file.text) <= min(room, HIGHLIGHTED_CHARACTERS)
        room -= len(file.text) if fits else 0
        found.append(_lines(file.text, syntax if fits else ""))
    return found


@lru_cache(maxsize=FILES)  # for the staff's page, which follows the student's
def _lines(text: str, syntax: str) -> list[Markup]:
    html, done = [], 0
    if syntax:
        for token in re.finditer(syntax, text):
            tag = f"<b class={token.lastgroup}>"
            html += [escape(text[done : token.start()]), tag, escape(token[0]).replace("\n", f"</b>\n{tag}"), "</b>"]
            done = token.end()
    return [Markup(line) for line in "".join([*html, escape(text[done:])]).split("\n")]
