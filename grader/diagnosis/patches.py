"""A student's file with some edits made, which remembers the lines that they came from."""

from msgspec import Struct
from msgspec.structs import replace

from grader.diagnosis.changes import hunks
from grader.model.edits import Edit


class Patch(Struct, frozen=True, eq=False):
    source: str
    edits: tuple[Edit, ...]
    origins: tuple[int, ...]
    """For each of its lines, the line of the student's file that it comes from or was put beside."""

    def changed(self, edit: Edit) -> "Patch":
        source = edit.apply(self.source)
        line, *others = (self.origins[min(each, len(self.origins)) - 1] for each in (edit.line, *edit.other_lines))
        old, new, origins = self.source.split("\n"), source.split("\n"), list(self.origins)
        for _tag, start, end, new_start, new_end in reversed(hunks(old, new)):
            rewritten = end - start == new_end - new_start
            origins[start:end] = origins[start:end] if rewritten else [line] * (new_end - new_start)
        return Patch(source, (*self.edits, replace(edit, line=line, other_lines=tuple(others))), tuple(origins))


def original(source: str) -> Patch:
    return Patch(source, (), tuple(range(1, source.count("\n") + 2)))


def without(edits: tuple[Edit, ...], index: int) -> tuple[Edit, ...]:
    """The other edits, moved to where their text then is. Empty if one of them changes this one's text."""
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
