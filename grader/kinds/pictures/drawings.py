"""Compares what two turtles left on the screen, and says how the pictures differ."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from msgspec.structs import replace

from grader import Drawing, Mark, Run, _, show_value
from grader.kinds.pictures.painting import (
    REACH,
    Box,
    Point,
    Rasteriser,
    box_around,
    in_order_of_colour,
    mark_key,
    shapes,
)

BLACK, WHITE = "#000000", "#ffffff"
CROSSINGS = 0.15
"""The share of a drawing that may change with the order in which its strokes cross."""
THICKER = 1.6
TEXT_REACH = 25
"""Fonts differ, so a text only has to be this near to its place."""
EFFORT_FACTOR, EFFORT_FLOOR = 10, 300_000
NOTHING = Drawing()


def compare_drawings(run: Run, expected: Run, ignored: Collection[str]) -> "DrawingComparison":
    def compare() -> tuple[Run, DrawingComparison]:
        return expected, DrawingComparison(expected.drawing or NOTHING, run.drawing or NOTHING, ignored)

    return run.cached(f"drawing {id(expected)} {ignored}", compare)[1]


class DrawingComparison:
    """An expected drawing and a student's. What is to be `ignored` is first made alike in both."""

    def __init__(self, wanted: Drawing, got: Drawing, ignored: Collection[str]) -> None:
        wanted, got = (_plain(drawing, ignored) for drawing in (wanted, got))
        if "position" in ignored:
            got = _moved(got, box_around(_inked(got)), box_around(_inked(wanted)))
        self.wanted, self.got = wanted, got

    @cached_property
    def box(self) -> Box:
        return box_around([*self.wanted.marks, *self.got.marks])

    @cached_property
    def rasteriser(self) -> Rasteriser:
        return Rasteriser(self.box, (mark.colour for drawing in (self.wanted, self.got) for mark in drawing.marks))

    def fault(self) -> str:
        """How the student's drawing differs. Empty if the two look the same."""
        wanted, got = self.wanted, self.got
        if _inked(wanted) and not _inked(got):
            return _("Nothing was drawn.")
        if wanted.background != got.background:
            return _("The background should be `{wanted}`, not `{got}`.").format(
                wanted=wanted.background, got=got.background
            )
        return self._wrong_text() if self._has_same_marks() else self._wrong_shapes() or self._wrong_text()

    def _has_same_marks(self) -> bool:
        wanted, got = (list(map(mark_key, shapes(drawing))) for drawing in (self.wanted, self.got))
        return wanted == got or (len({key[1] for key in wanted}) == 1 and set(wanted) == set(got))

    @cached_property
    def _pixels(self) -> tuple[bytearray, bytearray] | None:
        """Both drawings as pixels. None if the student's has so many strokes that painting them would take long."""
        wanted, got = shapes(self.wanted), shapes(self.got)
        if self.rasteriser.effort(got) > EFFORT_FLOOR + EFFORT_FACTOR * self.rasteriser.effort(wanted):
            return None
        return self.rasteriser.painted(wanted, self.wanted.background), self.rasteriser.painted(
            got, self.got.background
        )

    @cached_property
    def differences(self) -> tuple[list[int], list[int]]:
        """The pixels that the student's drawing lacks, and those that it should not have."""
        if self._has_same_marks() or not self._pixels:
            return [], []
        rasteriser, (wanted, got) = self.rasteriser, self._pixels
        lacking, surplus = rasteriser.unmatched(wanted, got), rasteriser.unmatched(got, wanted)
        if 0 < max(len(lacking), len(surplus)) < CROSSINGS * (len(wanted) - wanted.count(0)):
            one, other = (
                rasteriser.painted(in_order_of_colour(shapes(drawing), drawing.background), drawing.background)
                for drawing in (self.wanted, self.got)
            )
            if not rasteriser.unmatched(one, other) and not rasteriser.unmatched(other, one):
                return [], []
        # Background that is missing is ink too many, and the other way round.
        missing = [pixel for pixel in lacking if wanted[pixel]] + [pixel for pixel in surplus if not got[pixel]]
        extra = [pixel for pixel in surplus if got[pixel]] + [pixel for pixel in lacking if not wanted[pixel]]
        return missing, extra

    def _wrong_shapes(self) -> str:
        if not self._pixels:
            return _("Your drawing has far more lines than it should.")
        missing, extra = self.differences
        ink = sorted(len(pixels) - pixels.count(0) for pixels in self._pixels)
        pens = _usual_pen(self.wanted), _usual_pen(self.got)
        other_pen = all(pens) and pens[0] != pens[1] and _("The pen should be {wanted:g} wide, not {got:g}.")
        if not missing and not extra:
            return other_pen.format(wanted=pens[0], got=pens[1]) if other_pen and ink[1] > THICKER * ink[0] else ""
        if other_pen and self._is_right_but_for("width"):
            return other_pen.format(wanted=pens[0], got=pens[1])
        if self._is_in_place and self._is_right_but_for("position"):  # as a circle of short lines that turns first
            return ""
        return self._likely_cause() or self._wrong_place(missing, extra)

    @cached_property
    def _boxes(self) -> tuple[Box, Box]:
        return box_around(_inked(self.wanted)), box_around(_inked(self.got))

    @property
    def _is_as_large(self) -> bool:
        wanted, got = self._boxes
        return all(
            abs(wanted[axis + 2] - wanted[axis] - got[axis + 2] + got[axis]) * self.rasteriser.scale <= 2 * REACH
            for axis in (0, 1)
        )

    @property
    def _is_in_place(self) -> bool:
        wanted, got = self._boxes
        return self._is_as_large and math.dist(wanted[:2], got[:2]) * self.rasteriser.scale <= REACH

    def _is_right_but_for(self, aspect: str) -> bool:
        other = DrawingComparison(self.wanted, self.got, [aspect])
        return (other.wanted, other.got) != (self.wanted, self.got) and other.differences == ([], [])

    def _likely_cause(self) -> str:
        """Where the drawing is right but for one thing."""
        (wanted, got), is_as_large, is_in_place = self._boxes, self._is_as_large, self._is_in_place
        colours = [{mark.colour for mark in _inked(drawing)} for drawing in (self.wanted, self.got)]
        if is_in_place and len(colours[0] | colours[1]) > 1 and self._is_right_but_for("colour"):
            message = _("The shapes are right, but their colours are not.")
            if lacking := sorted(colours[0] - colours[1]):
                message += " " + _("`{item}` is missing.").format(item=lacking[0])
            return message
        if is_as_large and not is_in_place and self._is_right_but_for("position"):
            message = _("The shape is right, but it is in the wrong place. Move it by ({x}, {y}).")
            return message.format(x=round(wanted.left - got.left), y=round(wanted.bottom - got.bottom))
        if is_as_large and self._pixels and self._is_mirrored():
            return _("Your drawing is a mirror image of the right one. Check where you turn left and right.")
        return ""

    def _is_mirrored(self) -> bool:
        for across, up in ((1, -1), (-1, 1)):
            marks = (
                replace(mark, points=tuple((across * x, up * y) for x, y in mark.points)) for mark in self.got.marks
            )
            if DrawingComparison(self.wanted, replace(self.got, marks=tuple(marks)), ["position"]).differences == (
                [],
                [],
            ):
                return True
        return False

    def _wrong_place(self, missing: Sequence[int], extra: Sequence[int]) -> str:
        sentences = [_("The drawing is not the right one.")]
        for pixels, message in (
            (missing, _("Something is missing near ({x}, {y}).")),
            (extra, _("What you drew near ({x}, {y}) should not be there.")),
        ):
            if pixels:
                x, y = self.rasteriser.place(pixels[len(pixels) // 2])
                sentences.append(message.format(x=round(x), y=round(y)))
        return " ".join(sentences)

    def _wrong_text(self) -> str:
        wanted, got = _texts(self.wanted), _texts(self.got)
        for texts, others, message in (
            (wanted, got, _("The text `{text}` should stand near ({x}, {y}).")),
            (got, wanted, _("The text `{text}` near ({x}, {y}) should not be there.")),
        ):
            for text, places in texts.items():
                for x, y in places:
                    if all(math.dist((x, y), other) > TEXT_REACH for other in others.get(text, ())):
                        return message.format(text=show_value(text, 60), x=round(x), y=round(y))
        return ""


def _texts(drawing: Drawing) -> dict[str, set[Point]]:
    found: dict[str, set[Point]] = {}
    for mark in _inked(drawing):
        if mark.shape == "text" and mark.text.strip():
            found.setdefault(" ".join(mark.text.split()), set()).add(mark.points[0])
    return found


def _inked(drawing: Drawing) -> list[Mark]:
    """The marks that can be seen, unless something covers them. One in the background's colour may lie on a fill."""
    return list(drawing.marks) if any(mark.colour != drawing.background for mark in drawing.marks) else []


def _usual_pen(drawing: Drawing) -> float:
    """The width of most of its lines, or 0 if it has none."""
    lengths: Counter[float] = Counter()
    for mark in drawing.marks:
        if mark.shape == "line":
            lengths[mark.size] += round(math.dist(mark.points[0], mark.points[-1]))
    return next((width for width, length in lengths.most_common(1) if length), 0)


def _plain(drawing: Drawing, ignored: Collection[str]) -> Drawing:
    marks = drawing.marks
    if "width" in ignored:  # a dot is a line of no length, and keeps its size
        marks = tuple(replace(mark, size=1) if len(set(mark.points)) > 1 and mark.size else mark for mark in marks)
    if "colour" in ignored:
        return Drawing(
            WHITE, tuple(replace(mark, colour=WHITE if mark.colour == drawing.background else BLACK) for mark in marks)
        )
    return replace(drawing, marks=marks)


def _moved(drawing: Drawing, start: Box, goal: Box) -> Drawing:
    dx, dy = ((goal[axis] + goal[axis + 2] - start[axis] - start[axis + 2]) / 2 for axis in (0, 1))
    marks = (replace(mark, points=tuple((x + dx, y + dy) for x, y in mark.points)) for mark in drawing.marks)
    return replace(drawing, marks=tuple(marks))
