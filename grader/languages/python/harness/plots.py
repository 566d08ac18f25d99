"""Describes a matplotlib figure by its content. Ways of plotting that look alike get the same description."""

import math
from collections.abc import Iterator
from importlib import import_module
from typing import Any

MOST_PIXELS = 100_000
Found = tuple[Any, str, list[Any], list[Any]]
"""An artist, its kind of plot, and its x and y."""

numpy: Any = None
matplotlib: Any = None
"""They are imported only for a call that makes figures."""


def described(figure: Any) -> list[dict[str, Any]]:
    global numpy, matplotlib
    numpy, matplotlib = import_module("numpy"), import_module("matplotlib")
    found = [(axes, _series(axes)) for axes in figure.axes if axes.get_label() != "<colorbar>"]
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
    found = [each for each in (*_lines(axes), *_bars(axes), *_collections(axes), *_others(axes)) if each[3]]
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
        if kind not in ("pie", "image"):
            x = _named(x, ticks["y" if kind == "barh" else "x"])
        if kind in ("line", "scatter") and axes.yaxis.units is not None:
            y = _named(y, ticks["y"])
        series.append({"kind": kind, "label": label, "x": x, "y": y})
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


def _bars(axes: Any) -> Iterator[Found]:
    """Each bar's middle and its length."""
    for bars in axes.containers:
        if isinstance(bars, matplotlib.container.BarContainer):
            boxes = [bar.get_bbox() for bar in bars]
            holder = bars if not str(bars.get_label()).startswith("_") or not bars else bars[0]  # as `hist` labels them
            if bars.orientation == "horizontal":
                places, sizes = [box.y0 + box.height / 2 for box in boxes], [box.width for box in boxes]
            else:
                places, sizes = [box.x0 + box.width / 2 for box in boxes], [box.height for box in boxes]
            yield holder, "barh" if bars.orientation == "horizontal" else "bar", _numbers(places), _numbers(sizes)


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
    names = dict(zip(places, formatter.format_ticks(places), strict=True))
    is_counted = all(later - place == 1 for place, later in zip(places, places[1:], strict=False))
    return names if is_counted and any(names.values()) else {}


def _named(places: list[Any], ticks: dict[float, str]) -> list[Any]:
    """Each place as its tick's name, if all have one. A name that is a number counts as that number."""
    if not ticks or None in places:
        return places
    first, names = min(ticks), [ticks[place] for place in sorted(ticks)]
    nearest = [round(place - first) for place in places]
    offsets = {round(place - first - index, 6) for place, index in zip(places, nearest, strict=True)}
    if len(offsets) * 2 > len(places) > 2 * len(names) or not all(0 <= index < len(names) for index in nearest):
        return places
    return [_as_datum(names[index]) for index in nearest]


def _as_datum(name: str) -> float | str:
    try:
        return float(name) if abs(float(name)) <= 1e300 else name
    except ValueError:
        return name.strip()


def _numbers(values: Any) -> list[float | None]:
    plain = numpy.ma.filled(numpy.ma.asarray(values, dtype=float), math.nan).tolist()
    return [number if abs(number) <= 1e300 else None for number in plain]
