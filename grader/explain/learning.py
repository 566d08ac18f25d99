"""Learns edits from correct solutions: those that make a student's function more like the nearest few."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from math import comb, log2
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from grader.explain.alignment import LOOPS, Alignment, OutlinedFunction, align, functions_of, inner_calls, likeness
from grader.explain.changes import WORD
from grader.explain.differences import differences, partial_differences
from grader.explain.effort import ALIGNED_PAIRS, READ_BYTES, Effort
from grader.model.edits import Edit
from grader.plugins.language import Language

ALIGNED, NEAREST = 12, 6
"""This many are aligned, and this many of those, with the fewest differences, are learnt from."""
LONGEST_FUNCTION = 150
MOST_LINES = 4
SHARED = 0.125
"""A solution is parsed once for a whole class, so each search pays only this much of that."""
MOST_DIFFERENCES = 16
MOST_CHOICES = 130
"""A number of differences that can be chosen in more ways than this is not tried."""


class CorrectFile(Struct, frozen=True):
    source: str
    borrowed: bool = False
    """A classmate wrote it."""


class EditLearner:
    """Knows the correct solutions to one exercise, in one language."""

    def __init__(self, language: Language, solutions: Callable[[], Sequence[CorrectFile]], effort: Effort) -> None:
        self._language, self._solutions, self._effort = language, solutions, effort
        self._nearest: dict[tuple[str, int], list[OutlinedFunction]] = {}

    @cached_property
    def _functions(self) -> dict[OutlinedFunction, bool]:
        """Each with whether it is a classmate's. The instructor's come first."""
        found: dict[OutlinedFunction, bool] = {}
        for file in sorted(self._solutions(), key=attrgetter("borrowed")):
            self._effort.charge(len(file.source) * SHARED, READ_BYTES)
            for function in functions_of(self._language, file.source):
                if 0 < len(function.rows) <= LONGEST_FUNCTION:
                    found.setdefault(function, file.borrowed)
        return found

    @property
    def knows_a_class(self) -> bool:
        return len({function.source for function in self._functions}) >= 2 * ALIGNED

    def likeness(self, own: OutlinedFunction) -> float | None:
        """How like the nearest correct function it is, from 0 to 1. None if there is none to compare it with.

        A sound loop is unlike every recursion and every call of a built-in, so those alone say nothing of it.
        """
        rivals = self._rivals(own)
        if not any(_repeats_by(own) <= _repeats_by(other) for other in rivals):
            return None
        return max(likeness(own.features, other.features) for other in rivals)

    def choices(self, own: OutlinedFunction) -> list[tuple[Edit, ...]]:
        """Sets of differences from one solution each, the likeliest first. Each lists its edits from the bottom up."""
        found: dict[tuple[Edit, ...], float] = {}
        for place, (_alignment, edits) in enumerate(self._lessons(own)):
            for count in range(1, min(len(edits), MOST_LINES) + 1):
                if count > 1 and comb(len(edits), count) > MOST_CHOICES:
                    break
                for chosen in combinations(edits, count):
                    is_apart = all(one.end <= other.start for one, other in pairwise(chosen))
                    if is_apart and _lines(chosen) <= MOST_LINES:
                        doubt = sum(edit.cost for edit in chosen) / 2 + log2(comb(len(edits), count)) + place / 4
                        found.setdefault(chosen[::-1], doubt)
        return sorted(found, key=found.__getitem__)

    def rewrites(self, own: OutlinedFunction) -> Iterator[tuple[Edit, ...]]:
        """All the differences from each of the nearest solutions, from the bottom up. Of rivals, the first is kept."""
        lessons = self._lessons(own, 3)
        # The student's own line breaks may be the mistake.
        for _alignment, edits in (
            *lessons,
            *(self._lesson(own, alignment.other, in_own_texts=False) for alignment, _ in lessons[:1]),
        ):
            kept: list[Edit] = []
            for edit in edits:
                is_repeated = edit.start == edit.end and edit.text.strip() in (
                    earlier.text.strip() for earlier in kept[-2:]
                )
                kept += [edit] * (not kept or (kept[-1].end <= edit.start and not is_repeated))
            if 1 < len(kept) <= MOST_DIFFERENCES:
                yield tuple(kept[::-1])

    def edits(self, own: OutlinedFunction) -> Iterator[Edit]:
        """Single differences, to be combined with general edits."""
        for place, (alignment, edits) in enumerate(self._lessons(own, 3)):
            parts = (self._marked(alignment, edit) for edit in partial_differences(alignment))
            yield from (replace(edit, cost=edit.cost + 1 + place / 2) for edit in (*edits, *parts))

    def _rivals(self, own: OutlinedFunction) -> list[OutlinedFunction]:
        """The functions of the same name or, for a helper of the student's own, those that the student lacks."""
        if same := [other for other in self._functions if other.definition.name == own.definition.name]:
            return same
        defined = {function.definition.name for function in functions_of(self._language, own.source)} - {""}
        return [other for other in self._functions if other.definition.name not in defined]

    def _lessons(self, own: OutlinedFunction, most: int = NEAREST) -> list[tuple[Alignment, list[Edit]]]:
        """Aligns a function with the nearest solutions, and gives the edits towards each.

        Those solutions are chosen once for each function, before any edit.
        """
        if not 0 < len(own.rows) <= LONGEST_FUNCTION:
            return []
        key = own.definition.name, len(own.definition.parameters)
        if key in self._nearest:
            return [self._lesson(own, other) for other in self._nearest[key][:most]]
        different: dict[object, OutlinedFunction] = {}
        for other in self._rivals(own):
            different.setdefault(other.features, other)
        near = sorted(different.values(), key=lambda other: -likeness(own.features, other.features))
        near = [*near[:ALIGNED], *[other for other in near[ALIGNED:] if not self._functions[other]][:1]]
        lessons = [self._lesson(own, other) for other in near if self._effort.left > 0]
        lessons = sorted(lessons, key=lambda lesson: sum(edit.cost for edit in lesson[1]))[:NEAREST]
        self._nearest[key] = [alignment.other for alignment, _edits in lessons]
        return lessons[:most]

    def _lesson(
        self, own: OutlinedFunction, other: OutlinedFunction, *, in_own_texts: bool = True
    ) -> tuple[Alignment, list[Edit]]:
        self._effort.charge((len(own.rows) + 4) * (len(other.rows) + 4), ALIGNED_PAIRS)
        alignment = align(own, other, in_own_texts=in_own_texts)
        lacking = _declared(self._language, other.source) - _words(own.source) - {other.definition.name}
        usable = (edit for edit in differences(alignment) if lacking.isdisjoint(WORD.findall(edit.text)))
        edits = [self._marked(alignment, edit) for edit in usable]
        return alignment, sorted(edits, key=attrgetter("start", "end"))

    def _marked(self, alignment: Alignment, edit: Edit) -> Edit:
        """An edit that adds no text gives nothing away, whoever it was learnt from."""
        adds = edit.kind not in ("drop", "indent")
        borrowed = adds and self._functions[alignment.other]
        return replace(edit, from_reference=adds, borrowed=borrowed, part=_part(alignment.own, edit))


@lru_cache(maxsize=256)
def _declared(language: Language, source: str) -> set[str]:
    classes = re.findall(r"\bclass (\w+)", source)
    return {*classes, *(function.definition.name for function in functions_of(language, source))}


@lru_cache(maxsize=1)
def _words(source: str) -> set[str]:
    return set(WORD.findall(source))


def _repeats_by(function: OutlinedFunction) -> set[str]:
    ways = {"loop" for row in function.rows if row.kind in LOOPS}
    return ways | ({"recursion"} if function.definition.name in function.definition.calls else set())


def _lines(edits: Sequence[Edit]) -> int:
    added = sum(edit.text.count("\n") for edit in edits if edit.start == edit.end)
    return added + len({line for edit in edits if edit.start < edit.end for line in (edit.line, *edit.other_lines)})


def _part(own: OutlinedFunction, edit: Edit) -> Edit.Part:
    """The part of a recursion that an edit changes, where its text leaves no doubt."""
    name, old = own.definition.name, own.source[edit.start : edit.end]
    if name not in own.definition.calls:
        return ""
    before, after = inner_calls(old, name), inner_calls(edit.text, name)
    if before or after:
        return "subproblem" if len(before) == len(after) and before != after else "combination"
    first = next((row for row in own.rows if inner_calls(row.text, name)), own.rows[-1])
    if edit.start > first.start:
        return "undo" if edit.kind == "insert" else "combination"
    return "base-case" if edit.kind == "guard" else ""
