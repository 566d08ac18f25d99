"""A turtle's drawing as SVG."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from grader import Drawing, Mark, _
from grader.kinds.pictures.drawings import DrawingComparison
from grader.kinds.pictures.painting import Box

BYTES = 45_000
"""A picture that would be larger shows only its first strokes."""
SIDE = 1_000
"""In the units of the picture, which are whole numbers."""
SPOTS = 60
"""A difference is marked on a grid of this many squares a side."""
DIFFERENCE, OUTLINE = "#ff3b30", "#8a94a0"


def side_by_side(comparison: DrawingComparison, *, differs: bool) -> list[tuple[str, Markup]]:
    """Each picture with its caption."""
    view = _View(comparison.box)
    if not differs:
        return [(_("Yours"), view.svg(comparison.got, _("Your drawing")))]
    missing, extra = (view.spots(map(comparison.rasteriser.place, pixels)) for pixels in comparison.differences)
    return [
        (
            _("Expected. Marked: missing") if missing else _("Expected"),
            view.svg(comparison.wanted, _("The right drawing"), missing),
        ),
        (_("Yours. Marked: wrong") if extra else _("Yours"), view.svg(comparison.got, _("Your drawing"), extra)),
    ]


def board(comparison: DrawingComparison) -> Markup:
    """The replay's picture: the student's marks, each with its number, over a faint outline of the expected ones."""
    view, wanted, got = _View(comparison.box), comparison.wanted, comparison.got
    outline = _joined(view.elements([mark for mark in wanted.marks if mark.shape != "text"], colour=OUTLINE))
    picture = view.framed(got, _("Your drawing"), Markup('<g opacity=".3">{}</g>').format(outline) + view.numbered(got))
    note = _("The faint lines are the right drawing.") if outline else ""
    return Markup('<div class="screen" id="screen">{}<p class="note">{}</p></div>').format(picture, note)


class _View:
    """A square around a box."""

    def __init__(self, box: Box) -> None:
        self._scale = 0.9 * SIDE / max(box.extent, 20)
        self._middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2

    def _at(self, point: tuple[float, float]) -> tuple[int, int]:
        x, y = ((value - middle) * self._scale for value, middle in zip(point, self._middle, strict=True))
        return round(SIDE / 2 + x), round(SIDE / 2 - y)

    def svg(self, drawing: Drawing, name: str, spots: str = "") -> Markup:
        marked = Markup('<path d="{}" stroke="{}" stroke-width="{}" opacity=".35"/>') if spots else Markup()
        return self.framed(
            drawing, name, _joined(self.elements(drawing.marks)) + marked.format(spots, DIFFERENCE, 4 * SIDE // SPOTS)
        )

    def framed(self, drawing: Drawing, name: str, content: Markup) -> Markup:
        return Markup(
            '<svg viewBox="0 0 {side} {side}" role="img" aria-label="{name}" fill="none" fill-rule="evenodd" '
            'stroke-linecap="round" stroke-linejoin="round"><rect width="{side}" height="{side}" fill="{colour}"/>'
            "{content}</svg>"
        ).format(side=SIDE, name=name, colour=drawing.background, content=content)

    def spots(self, places: Iterable[tuple[float, float]]) -> str:
        """A path that touches each square of the grid in which one of the places is."""
        step = SIDE // SPOTS
        squares = sorted({(y // step, x // step) for x, y in map(self._at, places)})
        runs = ([*run] for _key, run in groupby(enumerate(squares), lambda pair: (pair[1][0], pair[1][1] - pair[0])))
        starts = ((*run[0][1], len(run) - 1) for run in runs)
        return "".join(f"M{x * step + step // 2} {y * step + step // 2}h{more * step}" for y, x, more in starts)

    def numbered(self, drawing: Drawing) -> Markup:
        """Where each mark would make too large a page, several appear at once."""
        size = len(drawing.marks) * 110 // BYTES + 1
        groups = (drawing.marks[start : start + size] for start in range(0, len(drawing.marks), size))
        group = Markup('<g data-mark="{}">{}</g>')
        return _joined(
            (group.format(max(mark.number for mark in marks), _joined(self.elements(marks))) for marks in groups), 2
        )

    def elements(self, marks: Sequence[Mark], colour: str = "") -> Iterator[Markup]:
        for (shape, ink, size), run in groupby(marks, lambda mark: (mark.shape, colour or mark.colour, mark.size)):
            alike = list(run)
            if shape == "line":
                width = max(round(size * self._scale), 4) if size > 1 else min(max(round(self._scale), 4), 10)
                yield Markup('<path d="{}" stroke="{}" stroke-width="{}"/>').format(self._path(alike), ink, width)
                continue
            for mark in alike:
                if shape == "fill":
                    yield Markup('<path d="{}" fill="{}"/>').format(self._path([mark]), ink)
                else:
                    text = Markup('<text x="{}" y="{}" font-size="{}" fill="{}">{}</text>')
                    yield text.format(*self._at(mark.points[0]), round(1.3 * size * self._scale), ink, mark.text[:200])

    def _path(self, marks: Iterable[Mark]) -> str:
        parts, last = [], None
        for mark in marks:
            start, *rest = map(self._at, mark.points)
            if start != last:
                parts.append(f"M{start[0]} {start[1]}")
            parts += [f"L{x} {y}" for x, y in rest if (x, y) != last]
            last = rest[-1] if rest else start
        return "".join(parts)[: BYTES - 100]


def _joined(elements: Iterable[Markup], factor: int = 1) -> Markup:
    kept, room = [], BYTES * factor
    for element in elements:
        if (room := room - len(element)) < 0:
            break
        kept.append(element)
    return Markup().join(kept)
