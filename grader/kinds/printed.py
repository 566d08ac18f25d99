"""Compares printed text, and shows a difference so that even a space can be seen."""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import takewhile, zip_longest
from os.path import commonprefix
from typing import TYPE_CHECKING, Literal, NamedTuple

from grader import _

if TYPE_CHECKING:
    from difflib import SequenceMatcher

Whitespace = Literal["exact", "trailing", "any"]
MARKS = {" ": "·", "\t": "→", "\n": "↵"}
WIDTH = 60
DIFF_LINES = 10
LOOK_AHEAD = 50
"""How many lines after a difference are searched for a place where two texts agree again."""
NUMBER = re.compile(r"((?:(?<![\w.)])[-+])?(?:\d+\.\d+|(?<![\w.])\.\d+|\d+)(?:[eE][-+]?\d+)?)", re.ASCII)


class TextUnit(NamedTuple):
    """A line of the text, or a word if all whitespace is ignored, with the number of its line."""

    key: str
    """The text that is compared."""
    line: int


class TextComparison(NamedTuple):
    """The rules by which two texts count as the same: `TextComparison(ignore_case=True).same("Hi", "hi ")`."""

    whitespace: Whitespace = "trailing"
    ignore_case: bool = False
    tolerance: float = 0

    def _pieces(self, text: str) -> list[TextUnit]:
        lines = _lines(text.casefold() if self.ignore_case else text)
        if self.whitespace == "any":
            return [TextUnit(word, number) for number, line in enumerate(lines) for word in line.split()]
        if self.whitespace == "trailing":
            lines = [line.rstrip() for line in lines]
            while lines and not lines[-1]:
                lines.pop()
        return [TextUnit(line, number) for number, line in enumerate(lines)]

    def compared(self, text: str) -> str:
        """The text without what these rules ignore."""
        return "\n".join(piece.key for piece in self._pieces(text))

    def same(self, wanted: str, got: str) -> bool:
        return self.first_difference(wanted, got) == (None, None)

    def _pieces_match(self, one: str, other: str) -> bool:
        if one == other or not self.tolerance:
            return one == other
        # Splitting gives text at the even positions and numbers at the odd ones.
        reference, student = NUMBER.split(one), NUMBER.split(other)
        numbers = zip(reference[1::2], student[1::2], strict=False)
        return reference[::2] == student[::2] and all(self._numbers_match(*pair) for pair in numbers)

    def _numbers_match(self, one: str, other: str) -> bool:
        if (one.lstrip("+-") + other.lstrip("+-")).isdecimal():
            # The tolerance is for floats. Integers must match exactly, however large they are.
            return one == other
        return math.isclose(float(one), float(other), rel_tol=self.tolerance, abs_tol=self.tolerance)

    def first_difference(self, wanted: str, got: str) -> tuple[int | None, int | None]:
        """The line, from 0, at which each text first differs, or None for a text that has ended there."""
        for reference, student in zip_longest(self._pieces(wanted), self._pieces(got)):
            if not reference or not student or not self._pieces_match(reference.key, student.key):
                return reference and reference.line, student and student.line
        return None, None

    def distance(self, wanted: str, got: str) -> tuple[float, ...]:
        """A key that sorts pairs of texts by how well they are in step, the best first.

        That is the pair with the least expected text left at its first difference, then with the fewest lines to
        change from there, and then with the most alike lines there.
        """
        left, right = ([piece.key for piece in self._pieces(text)] for text in (wanted, got))
        start = len([*takewhile(bool, map(self._pieces_match, left, right))])
        edits = _matcher(left[start:][:LOOK_AHEAD], right[start:][:LOOK_AHEAD]).get_opcodes()
        changes = sum(max(end - at, stop - to) for tag, at, end, to, stop in edits if tag != "equal")
        one, other = ("".join(keys[start : start + 1])[:WIDTH] for keys in (left, right))
        unlike = -_matcher(one, other).ratio()
        return sum(map(len, left[start:])), changes, unlike, abs(len(wanted) - len(got))

    def explain(self, wanted: str, got: str, file: str = "", printed_line: Callable[[int], int] = int) -> str:
        """Says what the first difference is.

        With `file`, the message is about that file and not about printed output. If lines were left out of `got`,
        `printed_line` says where each of the others was.
        """
        reference, student = self.first_difference(wanted, got)
        left = "" if reference is None else _lines(wanted)[reference]
        right = "" if student is None else _lines(got)[student]
        start = _first_column_shown(left, right)
        if self.whitespace != "exact":
            left, right = left.rstrip() or left, right.rstrip() or right
        if file and student is None:
            message = _("The file `{file}` ends too soon: `{wanted}` should come next.")
        elif file and reference is None:
            message = _("The file `{file}` should have ended, but line {line} goes on with `{got}`.")
        elif file:
            message = _("Line {line} of the file `{file}` should be `{wanted}`, but it is `{got}`.")
        elif not got:
            message = _("Nothing was printed, but the output should start with `{wanted}`.")
        elif student is None:
            message = _("The output ends too soon: `{wanted}` should come next.")
        elif reference is None:
            message = _("The output should have ended, but line {line} goes on with `{got}`.")
        else:
            message = _("Line {line} of the output should be `{wanted}`, but it is `{got}`.")
        shown = {"wanted": _visible(left, right, start), "got": _visible(right, left, start)}
        message = message.format(line=printed_line(student or 0) + 1, file=file, **shown)
        if self._replace(whitespace="any").same(wanted, got):
            return message + " " + _("Only spaces or line breaks differ: · is a space, → a tab, ↵ a line break.")
        if self._replace(ignore_case=True).same(wanted, got):
            return message + " " + _("Only capital and small letters are different.")
        return message

    def diff(self, wanted: str, got: str) -> list[str]:
        """A few lines from just before the first difference. `-` marks an expected line and `+` a printed one."""
        reference, student = _lines(wanted), _lines(got)
        left, right = self.first_difference(wanted, got)
        left, right = len(reference) if left is None else left, len(student) if right is None else right
        shown = [f"  {_visible(line, line, 0)}" for line in student[max(right - 1, 0) : right]]
        for one, other in self._side_by_side(reference[left:][:LOOK_AHEAD], student[right:][:LOOK_AHEAD]):
            if one and other and self.same(one, other):
                shown.append(f"  {_visible(other, other, 0)}")
                continue
            start = _first_column_shown(one, other)
            if one:
                shown.append(f"- {_visible(one, other, start)}")
            if other:
                shown.append(f"+ {_visible(other, one, start)}")
        return [_("- expected, + printed; · space, → tab, ↵ line break"), *shown[:DIFF_LINES]]

    def _side_by_side(self, reference: list[str], student: list[str]) -> Iterator[tuple[str, str]]:
        """The lines in pairs. A missing or extra line is paired with "", so that the lines after it stay in step."""
        keys = ([tuple(self._pieces(line)) for line in lines] for lines in (reference, student))
        for _tag, at, end, to, stop in _matcher(*keys).get_opcodes():
            yield from zip_longest(reference[at:end], student[to:stop], fillvalue="")


def _matcher(one: Sequence[Hashable], other: Sequence[Hashable]) -> "SequenceMatcher[Hashable]":
    from difflib import SequenceMatcher  # correct work need not load it

    return SequenceMatcher(None, one, other)


def listing(text: str) -> list[str]:
    """The first lines of a text that is shown alone, with a code point for each character that cannot be seen."""
    lines = [line.removesuffix("\n") for line in _lines(text)]
    shown = [
        "".join(letter if letter.isprintable() or letter == "\t" else _code_point(letter) for letter in line)
        for line in lines[:DIFF_LINES]
    ]
    return [*shown, "…"] if len(lines) > DIFF_LINES else shown


def _code_point(letter: str) -> str:
    return f"<U+{ord(letter):04X}>"


def _lines(text: str) -> list[str]:
    """The lines with their line breaks. Windows line breaks, and Hangul that macOS saved decomposed, are normalised."""
    return re.findall(r"[^\n]*\n|[^\n]+", unicodedata.normalize("NFC", text).replace("\r\n", "\n"))


def _first_column_shown(one: str, other: str) -> int:
    """The column from which two long lines are shown: a little before their first difference."""
    shared = len(commonprefix([one, other]))
    return shared - WIDTH // 3 if shared > WIDTH - 10 else 0


def _visible(line: str, other: str, start: int) -> str:
    """The line with marks for its whitespace.

    A character that is invisible, or that could be mistaken for the one in `other`, is written as its code point.
    """
    at = len(commonprefix([line, other]))
    lookalike = at < min(len(line), len(other)) and not line[at].isascii() and other[at].isascii()
    marked = ""
    for position, letter in enumerate(line[start : start + WIDTH], start):
        is_unclear = not letter.isprintable() or (lookalike and position == at)
        marked += MARKS.get(letter) or (_code_point(letter) if is_unclear else letter)
    before = "…" if start else ""
    after = "…" if len(line) > start + WIDTH else ""
    return before + marked + after
