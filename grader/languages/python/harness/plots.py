"""Describes a matplotlib figure by its content. Ways of plotting that look alike get the same description."""

import math
from collections.abc import Iterator
from importlib import import_module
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
                "stacked": any(bar.get_x() if _lies(bars) else bar.get_y() for bars in _bar_sets(axes) for bar in bars),
                "scales": (axes.get_xscale(), axes.get_yscale()),
            }
        )
    return plots


def _shared(label: Any) -> str:
    return str(label.get_text()) if label else ""


def _legend(axes: Any) -> list[str]:
    legends = filter(None, [axes.get_legend(), *axes.figure.legends])
    return [text.get_text().strip() for legend in legends for text in legend.get_texts()]


def _series(axes: Any) -> list[dict[str, Any]]:
    boxes = getattr(axes, BOXES, ())
    in_boxes = {id(artist) for _numbers, parts in boxes for artists in parts.values() for artist in artists}
    found = [*_lines(axes), *_bars(axes), *_collections(axes), *_others(axes), *_boxes(axes, boxes)]
    found = [each for each in found if id(each[0]) not in in_boxes and any(y is not None for y in each[3])]
    legend = _legend(axes)
    labels = [label if (label := str(each[0].get_label()).strip()) in legend else "" for each in found]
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
        if kind in ("line", "scatter") and axes.yaxis.units is not None:
            y = _named(y, ticks["y"])
        series.append({"kind": kind, "label": label, "x": x, "y": y, "places": () if x == places else places})
    return series


def _lines(axes: Any) -> Iterator[Found]:
    for line in axes.lines:
        x, y = (_numbers(column) for column in line.get_xydata().T)
        if periods := _periods(line.get_xdata(orig=True)):  # pandas counts dates in its own way
            x = _numbers(matplotlib.dates.date2num(periods))
        if line.get_visible():
            yield line, "scatter" if line.get_linestyle() in ("None", "", " ") else "line", x, y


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
    """Its x is the row of each value."""
    stride = math.ceil(math.sqrt(values.size / MOST_PIXELS)) or 1
    kept = values[::stride, ::stride]
    rows = numpy.repeat(numpy.arange(len(kept)), kept.size // len(kept))
    return artist, "image", rows.tolist(), _numbers(kept.ravel())


def _named_ticks(axis: Any) -> dict[float, str]:
    """The ticks of an axis whose places stand for names: of categories, or as the code has set them."""
    formatter = axis.get_major_formatter()
    if type(formatter).__name__ not in ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter"):
        return {}
    places = list(axis.get_majorticklocs())
    return {place: name for place, name in zip(places, formatter.format_ticks(places), strict=True) if name}


def _named(places: list[Any], ticks: dict[float, str]) -> list[Any]:
    """Each place as its tick's name, if all have one. A name that is a number counts as that number."""
    if not ticks or None in places:
        return places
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
