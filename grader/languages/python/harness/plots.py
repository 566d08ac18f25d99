"""Describes a matplotlib figure by its content. Ways of plotting that look alike get the same description."""

import math
from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from typing import Any

MOST_PIXELS = 100_000
MIDNIGHT, HALF_A_SECOND, LATEST_DAY = " 00:00:00", 0.5 / 86_400, 300_000
BOXES = "@grade_boxes"
"""Under this name, figures.py notes on a pair of axes what each call of `bxp` got and gave."""
Found = tuple[Any, str, list[Any], list[Any]]
"""An artist, its kind of plot, and its x and y."""

numpy: Any = None
matplotlib: Any = None
"""They are imported only for a call that makes figures."""


def described(figure: Any) -> list[dict[str, Any]]:
    global numpy, matplotlib
    numpy, matplotlib = import_module("numpy"), import_module("matplotlib")
    found = [(axes, _series(axes)) for axes in figure.axes if axes.get_label() != "<colorbar>" and axes.name != "3d"]
    found = [(axes, series) for axes, series in found if series]
    heading = figure._suptitle.get_text() if figure._suptitle else ""
    plots = []
    for axes, series in found:
        title = next(filter(None, map(axes.get_title, ("center", "left", "right"))), "")
        labels = {"title": title, "heading": heading} if title or len(found) > 1 else {"title": heading}
        labels |= {
            "x": axes.get_xlabel() or _shared(figure._supxlabel),
            "y": axes.get_ylabel() or _shared(figure._supylabel),
        }
        plots.append(
            {
                "series": series,
                "labels": {name: " ".join(text.split()) for name, text in labels.items() if text.strip()},
                "legend": _legend(axes),
                **_stacking(axes),
                "guides": list(_guides(axes).values()),
                "scales": (axes.get_xscale(), axes.get_yscale()),
            }
        )
    return plots


def _stacking(axes: Any) -> dict[str, Any]:
    piles: dict[Any, list[tuple[float, float]]] = {}
    for bars in _bar_sets(axes):
        for bar in bars:
            box = [bar.get_x(), bar.get_width(), bar.get_y(), bar.get_height()]
            place, width, floor, size = _numbers(box[2:] + box[:2] if _lies(bars) else box)
            if place is not None and width is not None and floor is not None and size:
                piles.setdefault((round(place + width / 2, 6), size > 0), []).append((floor, floor + size))
    floors = [floor for place in sorted(piles) for floor, _top in sorted(piles[place]) if floor]
    ends = ([0, *chain(*sorted(pile, reverse=not is_up))] for (_place, is_up), pile in piles.items())
    is_stacked = bool(floors) and all(numpy.allclose(pile[:-1:2], pile[1::2]) for pile in ends)
    return {"stacked": is_stacked, "floors": [] if is_stacked else floors}


def _guides(axes: Any) -> dict[Any, tuple[str, float]]:
    """What `axhline`, `hlines` and their upright twins drew, by artist."""
    found = {}
    for line in axes.lines:
        for name, column, axis in (("x", 0, axes.get_xaxis_transform()), ("y", 1, axes.get_yaxis_transform())):
            if line.get_transform() == axis and line.get_visible():
                found[line] = name, _numbers(line.get_xydata()[:1, column])
    bars = [part for whole in axes.containers for part in whole.get_children()]
    for shapes in axes.collections:
        is_lines = isinstance(shapes, matplotlib.collections.LineCollection) and shapes not in bars
        if is_lines and len(shapes.get_paths()) == 1:
            for name, values in zip("xy", shapes.get_paths()[0].vertices.T, strict=True):
                if len(set(values)) == 1:
                    found[shapes] = name, _numbers(values[:1])
    return {artist: (name, values[0]) for artist, (name, values) in found.items() if values and values[0] is not None}


def _shared(label: Any) -> str:
    return str(label.get_text()) if label else ""


def _legend(axes: Any) -> list[str]:
    legends = filter(None, [axes.get_legend(), *axes.figure.legends])
    return [text.get_text().strip() for legend in legends for text in legend.get_texts()]


def _series(axes: Any) -> list[dict[str, Any]]:
    boxes = getattr(axes, BOXES, ())
    no_data = {id(artist) for _numbers, parts in boxes for artists in parts.values() for artist in artists}
    errors = [bars for bars in axes.containers if isinstance(bars, matplotlib.container.ErrorbarContainer)]
    no_data |= {id(artist) for artist in chain(_guides(axes), *(bars.lines[1] for bars in errors))}  # their caps
    found = [*_lines(axes), *_bars(axes), *_collections(axes), *_others(axes), *_boxes(axes, boxes)]
    found = [entry for entry in found if id(entry[0]) not in no_data and any(y is not None for y in entry[3])]
    lines = [_rounded(x, y) for _artist, kind, x, y in found if kind == "line"]
    # Points that are scattered on all of a line's own are its markers.
    found = [entry for entry in found if entry[1] != "scatter" or _rounded(*entry[2:]) not in lines]
    legend = _legend(axes)
    labels = [label if (label := str(entry[0].get_label()).strip()) in legend else "" for entry in found]
    if not any(labels) and len(legend) == len(found) and found and found[0][1] != "pie":  # legend(["a", "b"])
        labels = legend
    merged: dict[Any, list[tuple[Any, Any]]] = {}
    for number, ((_artist, kind, x, y), label) in enumerate(zip(found, labels, strict=True)):
        # One call for all bars or points looks like one call for each.
        key = kind, label, 0 if kind in ("bar", "barh", "scatter") else number
        merged.setdefault(key, []).extend(zip(x, y, strict=True))
    ticks = {"x": _named_ticks(axes.xaxis), "y": _named_ticks(axes.yaxis)}
    series = []
    for (kind, label, _number), points in merged.items():
        if kind in ("bar", "barh", "scatter", "area"):
            points.sort(key=lambda point: [math.inf if part is None else round(part, 6) for part in point])
        x, y = map(list, zip(*points, strict=True))
        places, axis = x, "y" if kind == "barh" else "x"
        if kind not in ("pie", "image", "box"):
            x = _dates(x, getattr(axes, f"{axis}axis")) or _named(x, ticks[axis])
        if kind.startswith("bar") and isinstance(x[0], str) and getattr(axes, f"{axis}axis").get_inverted():
            x, y, places = x[::-1], y[::-1], [place and -place for place in places[::-1]]
        if kind in ("line", "scatter") and axes.yaxis.units is not None:
            y = _named(y, ticks["y"])
        series.append({"kind": kind, "label": label, "x": x, "y": y, "places": () if x == places else places})
    return series


def _rounded(*columns: list[Any]) -> set[tuple[Any, ...]]:
    return {tuple(part and round(part, 6) for part in point) for point in zip(*columns, strict=True)}


def _lines(axes: Any) -> Iterator[Found]:
    for line in axes.lines:
        x, y = (_numbers(column) for column in line.get_xydata().T)
        if periods := _periods(line.get_xdata(orig=True)):  # pandas counts dates in its own way
            x = _numbers(matplotlib.dates.date2num(periods))
        if line.get_visible():
            is_joined = line.get_linestyle() not in ("None", "", " ") and line.get_linewidth() and len(x) > 1
            yield line, "line" if is_joined else "scatter", x, y


def _periods(values: Any) -> list[Any]:
    is_periods = len(numpy.shape(values)) == 1 and len(values) and type(next(iter(values))).__name__ == "Period"
    return [period.start_time for period in values] if is_periods else []


def _bar_sets(axes: Any) -> list[Any]:
    return [bars for bars in axes.containers if isinstance(bars, matplotlib.container.BarContainer) and bars]


def _lies(bars: Any) -> bool:
    return bool(bars.orientation == "horizontal")


def _bars(axes: Any) -> Iterator[Found]:
    """Each bar's middle and its length."""
    for bars in _bar_sets(axes):
        holder = bars[0] if str(bars.get_label()).startswith("_") else bars  # `hist` labels its first bar
        if _lies(bars):
            places, sizes = [bar.get_y() + bar.get_height() / 2 for bar in bars], [bar.get_width() for bar in bars]
        else:
            places, sizes = [bar.get_x() + bar.get_width() / 2 for bar in bars], [bar.get_height() for bar in bars]
        yield holder, "barh" if _lies(bars) else "bar", _numbers(places), _numbers(sizes)


def _boxes(axes: Any, calls: Any) -> Iterator[Found]:
    boxes = [box for numbers, parts in calls if parts["medians"][:1] and parts["medians"][0].axes for box in numbers]
    values = [box[name] for box in boxes for name in ("whislo", "q1", "med", "q3", "whishi")]
    yield axes, "box", [number // 5 + 1 for number in range(len(values))], _numbers(values)


def _collections(axes: Any) -> Iterator[Found]:
    for shapes in axes.collections:
        if isinstance(shapes, matplotlib.collections.PathCollection):
            x, y = numpy.ma.asarray(shapes.get_offsets()).T
            yield shapes, "scatter", _numbers(x), _numbers(y)
        elif isinstance(shapes, matplotlib.collections.QuadMesh):
            rows = shapes.get_coordinates().shape[0] - 1
            yield _image(shapes, shapes.get_array().reshape(rows, -1))
        elif paths := [path.vertices for path in shapes.get_paths() if len(path.vertices)]:
            x, y = numpy.unique(numpy.concatenate(paths), axis=0).T
            yield shapes, "area", _numbers(x), _numbers(y)


def _others(axes: Any) -> Iterator[Found]:
    for image in axes.images:
        yield _image(image, image.get_array())
    if wedges := [patch for patch in axes.patches if isinstance(patch, matplotlib.patches.Wedge)]:
        names, legend = [str(wedge.get_label()) for wedge in wedges], _legend(axes)
        names = legend if not any(names) and len(legend) == len(names) else names
        yield axes, "pie", names, [round(float(wedge.theta2 - wedge.theta1) / 360, 5) for wedge in wedges]
    for patch in axes.patches:
        if type(patch).__name__ in ("Polygon", "StepPatch", "Circle", "Ellipse"):
            x, y = numpy.unique(patch.get_patch_transform().transform(patch.get_path().vertices), axis=0).T
            yield patch, "area", _numbers(x), _numbers(y)


def _image(artist: Any, values: Any) -> Found:
    """Describes an image as a series, whose x is the row of each value."""
    stride = math.ceil(math.sqrt(values.size / MOST_PIXELS)) or 1
    kept = values[::stride, ::stride]
    rows = numpy.repeat(numpy.arange(len(kept)), kept.size // len(kept))
    return artist, "image", rows.tolist(), _numbers(kept.ravel())


def _named_ticks(axis: Any) -> dict[float, str]:
    """The ticks of an axis whose places stand for names: of categories, or as the code has set them."""
    formatter = axis.get_major_formatter()
    if type(formatter).__name__ not in ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter"):
        return {}
    if type(formatter).__name__ == "FuncFormatter" and type(axis.get_major_locator()).__name__ != "FixedLocator":
        return {}  # it only writes numbers in another way
    places = list(axis.get_majorticklocs())
    return {place: name for place, name in zip(places, formatter.format_ticks(places), strict=True) if name}


def _named(places: list[Any], ticks: dict[float, str]) -> list[Any]:
    """Each place as its tick's name, if all have one. A name that is a number counts as that number."""
    if not ticks or None in places:
        return places
    if all(place in ticks for place in places):
        return [_as_datum(ticks[place]) for place in places]
    first, names = min(ticks), [_as_datum(ticks[place]) for place in sorted(ticks)]
    if abs(max(ticks) - first + 1 - len(ticks)) > 1e-6:  # of a long line's categories, pandas names only some
        is_thinned = places == list(range(len(places))) and all(type(name) is str for name in names)
        return [ticks.get(place, f"…{place:g}") for place in places] if is_thinned else places
    nearest = [round(place - first) for place in places]
    offsets = {round(place - first - index, 6) for place, index in zip(places, nearest, strict=True)}
    if len(offsets) * 2 > len(places) > 2 * len(names) or not all(0 <= index < len(names) for index in nearest):
        return places
    return [names[index] for index in nearest]


def _dates(places: list[Any], axis: Any) -> list[str]:
    converter = type(axis.get_converter() if hasattr(axis, "get_converter") else axis.converter).__name__
    if ("Date" in converter or "Period" in converter) and None not in places and max(map(abs, places)) < LATEST_DAY:
        moments = matplotlib.dates.num2date([place + HALF_A_SECOND for place in places])
        return [f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(MIDNIGHT) for moment in moments]
    return []


def _as_datum(name: str) -> float | str:
    try:
        return float(name) if abs(float(name)) <= 1e300 else name
    except ValueError:
        return name.strip().removesuffix(MIDNIGHT)


def _numbers(values: Any) -> list[float | None]:
    plain = numpy.ma.filled(numpy.ma.asarray(values, dtype=float), math.nan).tolist()
    return [number if abs(number) <= 1e300 else None for number in plain]
