"""Paints two drawings into pixels and finds where they differ. So only what can be seen counts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from grader import Drawing, Mark

REACH = 2
"""A colour may be off by this many pixels. The ways to draw a circle differ by nearly as much."""
SMALL, LARGE = 200, 800
"""A drawing is enlarged towards the first size, at most twice, and shrunk to the second."""
Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def extent(self) -> float:
        return max(self.right - self.left, self.top - self.bottom, 1)


def box_around(marks: Iterable[Mark]) -> Box:
    xs: list[float] = []
    ys: list[float] = []
    for mark in marks:
        half = mark.size / 2 if mark.shape == "line" else 0
        for x, y in mark.points:
            xs += x - half, x + half
            ys += y - half, y + half
    return Box(min(xs, default=0), min(ys, default=0), max(xs, default=0), max(ys, default=0))


class Rasteriser:
    """Paints what lies in a box, as one byte for each pixel. The background is 0."""

    def __init__(self, box: Box, colours: Iterable[str]) -> None:
        self._box = box
        self.scale = min(2, max(1, SMALL / box.extent), LARGE / box.extent)
        self._margin = REACH + 2
        self.width, self.height = (int(side * self.scale) + 2 * self._margin + 1 for side in _sides(box))
        colours = sorted(set(colours))
        # A gradient may have more colours than a byte can tell apart. Near ones then share a number.
        self._numbers = {
            colour: number if len(colours) < 256 else _coarse(colour) for number, colour in enumerate(colours, 1)
        }

    def place(self, pixel: int) -> Point:
        row, column = divmod(pixel, self.width)
        return self._box.left + (column - self._margin) / self.scale, self._box.bottom + (
            row - self._margin
        ) / self.scale

    def effort(self, marks: Iterable[Mark]) -> float:
        """About how many rows painting them takes."""
        heights = (abs(b[1] - a[1]) + mark.size for mark in marks for a, b in pairwise(mark.points))
        return sum(heights) * self.scale

    def painted(self, marks: Iterable[Mark], background: str) -> bytearray:
        pixels = bytearray(self.width * self.height)
        left, bottom = (side * self.scale - self._margin for side in self._box[:2])
        for mark in marks:
            ink = bytes([0 if mark.colour == background else self._numbers[mark.colour]])
            points = [(x * self.scale - left, y * self.scale - bottom) for x, y in mark.points]
            spans = _filled(points) if mark.shape == "fill" else _stroked(points[0], points[-1], mark.size * self.scale)
            for row, low, high in spans:
                start, size = row * self.width + round(low), round(high) - round(low) + 1
                pixels[start : start + size] = ink * size
        return pixels

    def unmatched(self, pixels: bytearray, others: bytearray) -> list[int]:
        """The pixels whose colour is nowhere near in the other picture."""
        changed = (int.from_bytes(pixels, "big") ^ int.from_bytes(others, "big")).to_bytes(len(pixels), "big")
        rows = [row * self.width - REACH for row in sorted(range(-REACH, REACH + 1), key=abs)]
        found = []
        for run in re.finditer(b"[^\0]+", changed):
            for pixel in range(*run.span()):
                for row in rows:
                    if pixels[pixel] in others[pixel + row : pixel + row + 2 * REACH + 1]:
                        break
                else:
                    found.append(pixel)
        return found


def shapes(drawing: Drawing) -> list[Mark]:
    """A drawing's lines and fills, each only where it was drawn last."""
    latest = {mark_key(mark): mark for mark in reversed(drawing.marks) if mark.shape != "text"}
    return list(latest.values())[::-1]


def mark_key(mark: Mark) -> tuple[object, ...]:
    points = mark.points
    return mark.shape, mark.colour, mark.size, min(points, points[::-1]) if mark.shape == "line" else points


def in_order_of_colour(marks: Sequence[Mark], background: str) -> list[Mark]:
    """The marks with the strokes sorted, so that it is no longer seen which of two that cross came first."""
    runs = groupby(marks, key=lambda mark: mark.shape == "line" and mark.colour != background)
    return [mark for is_ink, run in runs for mark in sorted(run, key=lambda mark: mark.colour if is_ink else "")]


def _sides(box: Box) -> Point:
    return box.right - box.left, box.top - box.bottom


def _coarse(colour: str) -> int:
    red, green, blue = (round(part / 51) for part in bytes.fromhex(colour[1:]))
    return 1 + 36 * red + 6 * green + blue


def _stroked(start: Point, end: Point, width: float) -> Iterator[tuple[int, float, float]]:
    """Each row that a round pen touches, with the first and last x in it."""
    (x0, y0), (x1, y1) = sorted((start, end), key=lambda point: point[1])
    radius, length = width / 2 if width > 1 else 0, math.dist(start, end)
    if radius > 1:
        for x, y in {start, end}:
            for row in range(math.ceil(y - radius), math.floor(y + radius) + 1):
                half = math.sqrt(max(radius**2 - (row - y) ** 2, 0))
                yield row, x - half, x + half
    if radius and length:
        dx, dy = (y1 - y0) * radius / length, (x0 - x1) * radius / length
        yield from _filled([(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)])
    if round(y0) == round(y1):
        yield round(y0), min(x0, x1), max(x0, x1)
        return
    slope, x = (x1 - x0) / (y1 - y0), x0
    for row in range(round(y0), round(y1) + 1):
        onward = x0 + (min(row + 0.5, y1) - y0) * slope
        yield (row, x, onward) if slope > 0 else (row, onward, x)
        x = onward


def _filled(corners: Sequence[Point]) -> Iterator[tuple[int, float, float]]:
    """The same for the inside of a polygon, by the even-odd rule, as Tk fills it on Linux and Windows."""
    crossings = defaultdict(list)
    for (x0, y0), (x1, y1) in pairwise([*corners, corners[0]]):
        for row in range(math.ceil(min(y0, y1)), math.ceil(max(y0, y1))):
            crossings[row].append(x0 + (row - y0) * (x1 - x0) / (y1 - y0))
    for row, xs in crossings.items():
        xs.sort()
        for low, high in zip(xs[::2], xs[1::2], strict=True):
            yield row, low, high
