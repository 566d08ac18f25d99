"""A plot as SVG. It shows what is compared and no more, and needs no matplotlib."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from markupsafe import Markup

from grader import Plot, Series, _, clipped

WIDTH, HEIGHT = 320, 250
LEFT, RIGHT, TOP, BOTTOM = 56, 310, 26, 186
COLOURS = ("#3b82d6", "#e8862a", "#3aa35b", "#d64545", "#9467bd", "#a5745e", "#d96bb8", "#8a94a0")
POINTS = 600
"""Of all the series of one plot together."""
SERIES, TICKS, CELLS = 30, 8, 24


def chart(plot: Plot) -> Markup:
    series = [drawn for drawn in plot.series[:SERIES] if drawn.y and len(drawn.x) == len(drawn.y)]
    labels = plot.labels
    parts = [
        _text(WIDTH / 2, 15, " · ".join(filter(None, (labels.get("heading"), labels.get("title")))), 48),
        _text((LEFT + RIGHT) / 2, BOTTOM + 32, labels.get("x", ""), 44),
        Markup('<g transform="rotate(-90)">{}</g>').format(_text(-(TOP + BOTTOM) / 2, 11, labels.get("y", ""), 28)),
        *_legend(plot, series),
    ]
    parts += _on_axes(plot, [drawn for drawn in series if drawn.kind not in ("pie", "image")])
    if series and series[0].kind == "pie":
        parts += _pie(series[0])
    elif series and series[0].kind == "image":
        parts += _image(series[0])
    frame = Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}" font-size="11" fill="currentColor">{}</svg>')
    return frame.format(WIDTH, HEIGHT, clipped(labels.get("title") or _("A plot"), 80), Markup().join(parts))


class _Axis:
    """Places numbers, or else names in the order in which they come, between two ends."""

    def __init__(self, values: Sequence[Any], scale: str, ends: tuple[int, int]) -> None:
        known = [value for value in values if value is not None]
        has_names = any(isinstance(value, str) for value in known)
        self._names = {value: index for index, value in enumerate(dict.fromkeys(known))} if has_names else {}
        self._is_log, self._ends = scale == "log" and not has_names, ends
        numbers = sorted({number for value in known if (number := self._number(value)) is not None}) or [0]
        gap = min((later - number for number, later in pairwise(numbers)), default=1)
        margin = max(
            (numbers[-1] - numbers[0]) / 20, min(gap, numbers[-1] - numbers[0] or 1) * 0.6, abs(numbers[0]) / 1e9
        )
        self._low, self._span = numbers[0] - margin, (numbers[-1] - numbers[0] + 2 * margin) or 1
        self.step = max(gap / self._span * abs(ends[1] - ends[0]), 1)

    def _number(self, value: Any) -> float | None:
        if self._names or value is None:
            return self._names.get(value)
        return (math.log10(value) if value > 0 else None) if self._is_log else float(value)

    def _pixel(self, number: float) -> float:
        return round(self._ends[0] + (number - self._low) / self._span * (self._ends[1] - self._ends[0]), 1)

    def place(self, value: Any) -> float | None:
        return None if (number := self._number(value)) is None else self._pixel(number)

    def ticks(self) -> list[tuple[float, str]]:
        if self._names:
            named = list(self._names)[:: math.ceil(len(self._names) / TICKS)]
            return [(self._pixel(self._names[name]), name if isinstance(name, str) else f"{name:g}") for name in named]
        unit = 10.0 ** math.floor(math.log10(max(self._span / 5, 1e-300)))
        step = next((unit * factor for factor in (1, 2, 5) if self._span / (unit * factor) <= 6), unit * 10)
        numbers = [(math.ceil(self._low / step) + index) * step for index in range(7)]
        numbers = [number for number in numbers if number <= self._low + self._span]
        return [(self._pixel(tick), f"{10 ** min(tick, 300) if self._is_log else tick:.5g}") for tick in numbers]


def _on_axes(plot: Plot, series: Sequence[Series]) -> Iterator[Markup]:
    if not series:
        return
    columns = [(drawn.y, drawn.x) if drawn.kind == "barh" else (drawn.x, drawn.y) for drawn in series]
    kinds = [drawn.kind for drawn in series]
    across = _Axis([x for xs, _ys in columns for x in xs] + [0] * ("barh" in kinds), plot.scales[0], (LEFT, RIGHT))
    up = _Axis([y for _xs, ys in columns for y in ys] + [0] * ("bar" in kinds), plot.scales[1], (BOTTOM, TOP))
    yield _path(f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}", "currentColor", 1)
    for axis, value in plot.guides[:SERIES]:
        if axis == "x" and LEFT <= (across.place(value) or 0) <= RIGHT:
            yield _path(f"M{across.place(value)} {TOP}V{BOTTOM}", COLOURS[-1], 1.5)
        elif axis == "y" and TOP <= (up.place(value) or 0) <= BOTTOM:
            yield _path(f"M{LEFT} {up.place(value)}H{RIGHT}", COLOURS[-1], 1.5)
    ticks = across.ticks()
    yield from (_text(x, BOTTOM + 14, name, max(44 // len(ticks), 4)) for x, name in ticks)
    yield from (_text(LEFT - 3, y + 4, name, 7, "end") for y, name in up.ticks())
    bars = [number for number, kind in enumerate(kinds) if kind.startswith("bar")]
    for number, (kind, (xs, ys)) in enumerate(zip(kinds, columns, strict=True)):
        stride, colour = len(xs) * len(series) // POINTS + 1, COLOURS[number % len(COLOURS)]
        places = zip(map(across.place, xs[::stride]), map(up.place, ys[::stride]), strict=True)
        points = [(x, y) for x, y in places if x is not None and y is not None]
        if number in bars:
            width = round(0.8 * (across if kind == "bar" else up).step / len(bars), 1)
            shift = (bars.index(number) - (len(bars) - 1) / 2) * width
            if kind == "bar":
                path = "".join(f"M{x + shift:.1f} {up.place(0) or BOTTOM}V{y}" for x, y in points)
            else:
                path = "".join(f"M{across.place(0) or LEFT} {y + shift:.1f}H{x}" for x, y in points)
            yield _path(path, colour, width, "butt")
        elif kind == "box":
            yield from _boxes(points if stride == 1 else [], colour, round(across.step / 2))
        elif kind == "line" and len(points) > 1:
            yield _path("M" + "L".join(f"{x} {y}" for x, y in points), colour, 2)
        else:
            yield _path("".join(f"M{x} {y}h0" for x, y in points), colour, 3 if kind == "area" else 5)


def _boxes(points: Sequence[tuple[float, float]], colour: str, width: float) -> Iterator[Markup]:
    for start in range(0, len(points) - 4, 5):
        (x, low), (_x, first), (_x, middle), (_x, third), (_x, high) = points[start : start + 5]
        yield _path(f"M{x} {low}V{high}", colour, 1.5) + _path(f"M{x} {first}V{third}", colour, width, "butt")
        yield _path(f"M{x - width / 2} {middle}h{width}", "currentColor", 2, "butt")


def _legend(plot: Plot, series: Sequence[Series]) -> Iterator[Markup]:
    colours = {drawn.label: COLOURS[number % len(COLOURS)] for number, drawn in enumerate(series)}
    names = plot.legend[:5]
    for number, name in enumerate(names):
        x = 10 + number * (WIDTH - 10) // len(names)
        yield _path(f"M{x} {HEIGHT - 14}h6", colours.get(name, "currentColor"), 6)
        yield _text(x + 13, HEIGHT - 10, name, 48 // len(names) - 2, "start")


def _pie(series: Series) -> Iterator[Markup]:
    def at(turn: float, radius: float) -> tuple[float, float]:
        angle = 2 * math.pi * turn
        return round(WIDTH / 2 + radius * math.cos(angle), 1), round(115 - radius * math.sin(angle), 1)

    turn = 0.0
    for number, (name, value) in enumerate(list(zip(series.x, series.y, strict=True))[:SERIES]):
        share = min(abs(value), 0.9999) if isinstance(value, float | int) else 0
        path = "M{} {}A35 35 0 {} 0 {} {}".format(*at(turn, 35), int(share > 0.5), *at(turn + share, 35))
        yield _path(path, COLOURS[number % len(COLOURS)], 70, "butt")
        x, y = at(turn + share / 2, 80)
        yield _text(x, y + 4, f"{clipped(str(name), 9)} {share:.0%}", 15, "start" if x > WIDTH / 2 else "end")
        turn += share


def _image(series: Series) -> Iterator[Markup]:
    pairs = groupby(zip(series.x, series.y, strict=True), key=lambda pair: pair[0])
    rows = [[value if isinstance(value, float | int) else 0 for _row, value in row] for _number, row in pairs]
    rows = [row[:: math.ceil(len(row) / CELLS)] for row in rows[:: math.ceil(len(rows) / CELLS)]]
    low, high = min(map(min, rows)), max(map(max, rows))
    height, shades = (BOTTOM - TOP) / len(rows), dict.fromkeys(range(11), "")
    for number, row in enumerate(rows):
        width = (RIGHT - LEFT) / len(row)
        for column, value in enumerate(row):
            place = f"M{LEFT + column * width:.1f} {TOP + (number + 0.5) * height:.1f}h{width:.1f}"
            shades[round(10 * (value - low) / (high - low or 1))] += place
    for shade, path in shades.items():
        yield _path(path, f"{COLOURS[0]}{15 + 24 * shade:02x}", round(height, 1), "butt")


def _path(path: str, colour: str, width: float, cap: str = "round") -> Markup:
    element = Markup('<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linecap="{}"/>')
    return element.format(path, colour, width, cap) if path else Markup()


def _text(x: float, y: float, text: str, length: int, anchor: str = "middle") -> Markup:
    element = Markup('<text x="{}" y="{}" text-anchor="{}">{}</text>')
    return element.format(x, y, anchor, clipped(text, length)) if text else Markup()
