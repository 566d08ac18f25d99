"""Keeps track of several edits to a student's file, and of the original line that each new line came from."""

import re
from collections.abc import Iterable
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from grader.explain.changes import hunks
from grader.model.edits import Edit, Repair
from grader.model.project import FILE_LINES


class OriginalFile(Struct, frozen=True, eq=False):
    """One of the student's files, as a search starts from it."""

    path: str
    source: str
    offset: int
    """What the listing adds to its lines."""
    size: int = 0
    """How many bytes of code are compiled for each candidate."""
    unused: tuple[str, ...] = ()
    """The text of functions that the cases cannot reach. Candidates are run without them."""
    origins: tuple[int, ...] = ()
    """If another function was repaired first, `source` has that repair, and these are as in a Patch."""

    def own(self, numbers: Iterable[int]) -> set[int]:
        """Picks this file's lines from some numbers of the listing."""
        return {number - self.offset for number in numbers if 0 < number - self.offset < FILE_LINES}


class Patch(Struct, frozen=True, eq=False):
    """A student's file after some edits."""

    file: OriginalFile
    source: str
    edits: tuple[Edit, ...]
    origins: tuple[int, ...]
    """For each line of `source`, the line of the student's file that it came from or was inserted beside."""

    def changed(self, edit: Edit) -> "Patch":
        """The patch with one more edit. The edit's line numbers are turned into those of the student's file."""
        source = edit.apply(self.source)
        line, *others = (self.origins[min(number, len(self.origins)) - 1] for number in (edit.line, *edit.other_lines))
        edits = (*self.edits, replace(_after(self.edits, edit), line=line, other_lines=tuple(others)))
        return Patch(self.file, source, edits, _moved(self.origins, self.source, source, line))


def unchanged(file: OriginalFile) -> Patch:
    """The patch that changes nothing."""
    return Patch(file, file.source, (), file.origins or tuple(range(1, file.source.count("\n") + 2)))


def applied(edits: Iterable[Edit], source: str) -> str:
    return reduce(lambda text, edit: edit.apply(text), edits, source)


def continued(file: OriginalFile, repair: Repair) -> OriginalFile:
    """The file with a repair made, for a further search."""
    origins = unchanged(file).origins
    return replace(file, source=repair.source, origins=_moved(origins, file.source, repair.source))


def joined(first: Repair | None, second: Repair) -> Repair:
    """A repair together with one that was made after it."""
    earlier = first.edits if first else ()
    return replace(second, edits=(*earlier, *(_after(earlier, edit) for edit in second.edits)))


def _after(earlier: Iterable[Edit], edit: Edit) -> Edit:
    """An edit may repeat what an earlier one took from a classmate."""
    return replace(edit, borrowed=True) if any(other.borrowed for other in earlier) else edit


def _moved(origins: tuple[int, ...], before: str, after: str, line: int = 0) -> tuple[int, ...]:
    """The origins of the lines of `after`. Added ones get `line`, or else that of their neighbour."""
    moved = list(origins)
    for _tag, start, end, new_start, new_end in reversed(hunks(before.split("\n"), after.split("\n"))):
        if end - start != new_end - new_start:
            moved[start:end] = [line or origins[min(start, len(origins) - 1)]] * (new_end - new_start)
    return tuple(moved)


def with_line_feeds(source: str) -> str:
    """Edits assume that every line ends with a line feed."""
    return re.sub(r"\r\n?", "\n", source).removesuffix("\n") + "\n"


def without(edits: tuple[Edit, ...], index: int) -> tuple[Edit, ...]:
    """The edits without the one at `index`, with their positions corrected. Empty if a later edit depends on it."""
    gone, kept = edits[index], list(edits[:index])
    start, growth = gone.start, len(gone.text) - (gone.end - gone.start)
    for edit in edits[index + 1 :]:
        if edit.start >= start + len(gone.text):
            kept.append(replace(edit, start=edit.start - growth, end=edit.end - growth))
        elif edit.end <= start:
            kept.append(edit)
            start += len(edit.text) - (edit.end - edit.start)
        else:
            return ()
    return tuple(kept)
