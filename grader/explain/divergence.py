"""Finds the first point at which a run differs from the fixed program's, and says how."""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import inf

from msgspec import Struct

from grader.explain.changes import hunks
from grader.i18n import _
from grader.model.cells import line_name
from grader.model.project import FILE_LINES, Listing, source_lines
from grader.model.snapshots import Moment, Row, Snapshot, Value, moments, written
from grader.model.values import clipped
from grader.model.verdicts import Fix

WIDTH = 60
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
PLAIN_WORDS = {"True", "False", "None", "true", "false", "null", "set"}


class Divergence(Struct, frozen=True):
    number: int
    """Of the student's first snapshot that differs."""
    words: str


class FixComparison:
    """Compares the student's work with the same work after one file is fixed.

    Without `shows_text`, the fixed program's values are given only if they are short and hold no text but what the
    student's value holds, and its names only if the student wrote them too. A fix with text of the reference's gives no
    values at all, since code that reads its own source could spell that text in numbers. `starts` has the first
    snapshots of each program's run.
    """

    def __init__(
        self, listing: Listing, path: str, fix: Fix, starts: Sequence[Sequence[Snapshot]], *, shows_text: bool
    ) -> None:
        self._shows_text, self._offset = shows_text, listing.offsets[path]
        self._shows_values = not fix.from_reference
        self._words = set(re.findall(r"\w+", " ".join(listing.files.values()))) | PLAIN_WORDS
        texts = source_lines(listing.files[path]), source_lines(fix.source)
        old, new = ([line.strip() for line in lines] for lines in texts)
        self._own_lines: dict[int, int] = {}
        """For each line of the fixed file that the student's has too, changed or not."""
        own, other = 0, 0
        for _tag, start, end, new_start, new_end in [*hunks(old, new), ("", len(old), len(old), len(new), len(new))]:
            stop = end if end - start == new_end - new_start else start
            self._own_lines |= {other + step + 1: own + step + 1 for step in range(stop - own)}
            own, other = end, new_end
        self._kept = set(self._own_lines.values())
        changes = hunks(*texts)
        self._own_change = self._reaches([range(*change[1:3]) for change in changes], starts[0])
        self._fixed_change = self._reaches([range(*change[3:5]) for change in changes], starts[1])

    def _reaches(self, changes: list[range], snapshots: Sequence[Snapshot]) -> float:
        """The snapshot at which a run comes to its first changed line.

        It is -1 if one of them is not seen to run, since that one may have had its effect out of sight.
        """
        firsts = {
            snapshot.line - self._offset - 1: snapshot.number
            for snapshot in reversed(snapshots)
            if snapshot.event == "line"
        }
        return min((firsts.get(index, -1) for change in changes for index in change), default=inf)

    def first_divergence(self, mine: Iterable[Snapshot], theirs: Iterable[Snapshot]) -> Divergence | None:
        """A line that only one program has is passed over, and shows in what it does."""
        pairs = zip(self._shared(mine, self._kept), self._shared(theirs, self._own_lines), strict=False)
        own_turns, fixed_turns = _Turns(), _Turns()
        unsteady: set[tuple[str, str]] = set()
        for own, fixed in pairs:
            # An error is its own evidence, and a run that its budget ends shows nothing.
            if "raise" in (own.snapshot.event, fixed.snapshot.event) and own.snapshot.event != fixed.snapshot.event:
                return None
            turns, order = _in_turns(own_turns.begins(own), fixed_turns.begins(fixed)), self._in_order(own, fixed)
            # What differs before a changed line has run, such as the time or an address, owes nothing to the fix.
            is_early = own.snapshot.number <= self._own_change and fixed.snapshot.number <= self._fixed_change
            if is_early:
                unsteady.update(place for place, _value, _wanted in _differences(own, fixed))
            values = "" if is_early else self._in_values(own, fixed, unsteady)
            if words := self._in_calls(own, fixed) or (order and turns) or values or order:
                return Divergence(own.snapshot.number, words)
        return None

    def _shared(self, snapshots: Iterable[Snapshot], lines: set[int] | dict[int, int]) -> Iterator[Moment]:
        for moment in moments(snapshots):
            line = moment.snapshot.line - self._offset
            if moment.snapshot.event != "line" or line in lines or not 0 < line < FILE_LINES:
                yield moment

    def _own_line(self, line: int) -> int:
        """A line of the fixed program as the student's listing numbers it. It is 0 for a new one."""
        if not 0 < line - self._offset < FILE_LINES:
            return line
        own = self._own_lines.get(line - self._offset)
        return self._offset + own if own else 0

    def _in_calls(self, own: Moment, fixed: Moment) -> str:
        one, other = own.snapshot, fixed.snapshot
        if one.depth == other.depth and own.frame.name == fixed.frame.name:
            return ""
        if one.depth > other.depth:
            return _("With the fix, `{function}` is not called here.").format(function=own.frame.name)
        if self._may_name(fixed.frame.name):
            return _("With the fix, `{function}` is called here.").format(function=fixed.frame.name)
        return _("With the fix, another call is made here.")

    def _in_values(self, own: Moment, fixed: Moment, unsteady: set[tuple[str, str]]) -> str:
        for place, value, wanted in _differences(own, fixed):
            if place not in unsteady and (words := self._about(place[1], _text(value, own), _text(wanted, fixed))):
                return words
        one, other = own.snapshot, fixed.snapshot
        if one.printed != other.printed:
            if one.printed < other.printed:
                return _("With the fix, more has been printed by now.")
            return _("With the fix, less has been printed by now.")
        if one.event != "return" or other.event != "return":
            return ""
        got, should = _text(one.value, own), _text(other.value, fixed)
        if not any(_Walk(own, fixed).differences("", one.value, other.value)):
            return ""
        if should and self._may_show(should, got or ""):
            return _("With the fix, this call returns `{value}`.").format(value=clipped(should, WIDTH))
        return _("With the fix, this call returns something else.") if got or should else ""

    def _about(self, name: str, got: str | None, wanted: str | None) -> str:
        if got is None:
            return _("With the fix, `{name}` has a value by now.").format(name=name) if self._may_name(name) else ""
        parts = {"name": name, "got": clipped(got, WIDTH), "wanted": clipped(wanted or "", WIDTH)}
        if wanted is None:
            return _("`{name}` now holds `{got}`. With the fix, it is not set here.").format(**parts)
        if self._may_show(wanted, got) and parts["got"] != parts["wanted"]:
            return _("`{name}` now holds `{got}`. With the fix, it holds `{wanted}`.").format(**parts)
        return _("`{name}` now holds `{got}`. With the fix, it holds something else.").format(**parts)

    def _in_order(self, own: Moment, fixed: Moment) -> str:
        one, other = own.snapshot, fixed.snapshot
        if other.event != "line":
            if one.event != "line":
                return ""
            if own.frame.name:
                return _("With the fix, this call returns here.")
            return _("With the fix, the program ends here.")
        line = self._own_line(other.line)
        if one.event != "line":
            return _("With the fix, the code goes on to line {line}.").format(line=line_name(line))
        if one.line == line:
            return ""
        words = _("Line {line} runs next. With the fix, line {other} does.")
        return words.format(line=line_name(one.line), other=line_name(line))

    def _may_name(self, name: str) -> bool:
        words = set(re.findall(r"[^\W\d]\w*", name))
        return bool(name) and (self._shows_text or (words <= self._words and not re.search("['\"]", name)))

    def _may_show(self, text: str, own: str) -> bool:
        known = set(QUOTED.findall(own))
        rest = QUOTED.sub(lambda quoted: "0" if quoted[0] in known else quoted[0], text)
        return self._shows_text or (self._shows_values and len(text) <= WIDTH and self._may_name(rest))


def _text(value: Value | None, moment: Moment) -> str | None:
    return None if value is None else written(value, moment.rows)


def _differences(own: Moment, fixed: Moment) -> Iterator[tuple[tuple[str, str], Value | None, Value | None]]:
    """Yields the values that differ in the innermost frame and the outermost.

    Each has its place: the frame's name and the way to the value.
    """
    frames = list(zip(own.snapshot.stack, fixed.snapshot.stack, strict=False))
    for mine, theirs in dict.fromkeys(frames[-1:] + frames[:1]):
        for name, value, wanted in _Walk(own, fixed).differences("", mine, theirs):
            yield (own.rows[mine].name, name), value, wanted


class _Walk:
    """Goes through the values of two moments side by side. Their ids have nothing to do with each other."""

    def __init__(self, own: Moment, fixed: Moment) -> None:
        self._own, self._fixed = own, fixed
        self._seen: set[tuple[int, int]] = set()

    def differences(
        self, name: str, one: Value | None, other: Value | None
    ) -> Iterator[tuple[str, Value | None, Value | None]]:
        """Each with the way to it, such as `self.items`. A container that is short enough to read is named whole."""
        if not isinstance(one, int) or not isinstance(other, int):
            if one != other and "…" not in (one, other):
                yield name, one, other
            return
        mine, theirs = self._own.rows.get(one), self._fixed.rows.get(other)
        if not mine or not theirs or (one, other) in self._seen:
            return
        self._seen.add((one, other))
        parts, wanted = _parts(name, mine), _parts(name, theirs)
        names = sorted(parts | wanted, key=lambda part: part not in parts or part not in wanted)
        inner = (found for part in names for found in self.differences(part, parts.get(part), wanted.get(part)))
        if (mine.shape, mine.name, mine.more) != (theirs.shape, theirs.name, theirs.more) and name:
            yield name, one, other
        elif mine.shape in ("frame", "object"):
            yield from inner
        elif mine.more and mine.shape in ("set", "dict"):
            return  # the two may have left out different items
        elif first := next(inner, None):
            is_whole = mine.shape == "set" or None in first or len(written(one, self._own.rows)) <= WIDTH
            yield (name, one, other) if is_whole else first


def _parts(name: str, row: Row) -> dict[str, Value]:
    if row.shape == "set":
        plain = {f"{name}[{value}]": value for value in row.values if isinstance(value, str)}
        return {**plain, f"len({name})": str(len(row.values))}
    labels = row.labels or map(str, range(len(row.values)))
    form = {"frame": "{1}", "object": "{0}.{1}"}.get(row.shape, "{0}[{1}]")
    return {form.format(name, label): value for label, value in zip(labels, row.values, strict=False)}


class _Turns:
    """Follows one run, to tell where its loops begin a turn."""

    def __init__(self) -> None:
        self._ends: dict[int, int] = {}

    def begins(self, moment: Moment) -> bool | None:
        """Whether the loop whose head has just run goes on. None after any other line."""
        snapshot, end = moment.snapshot, self._ends.get(moment.ran)
        if snapshot.loop_end:
            self._ends[snapshot.line] = snapshot.loop_end
        if not end or end == moment.ran:  # a loop on one line does not show it
            return None
        return snapshot.event == "line" and moment.ran < snapshot.line <= end


def _in_turns(begins: bool | None, should: bool | None) -> str:
    if begins is None or should is None or begins == should:
        return ""
    return _("With the fix, the loop ends here.") if begins else _("With the fix, the loop takes another turn.")
