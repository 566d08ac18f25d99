"""Compares plots by their kinds, data and labels. A label that the reference lacks is the student's own choice."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from grader import N_, Plot, Series, _, show_value

TOLERANCE = 1e-6
SMOOTH_POINTS, SMOOTH_SHARE = 30, 0.005
"""Two lines of so many points each are one curve, if they part by no more than this share of its height."""
KINDS = {
    "line": N_("line"), "scatter": N_("scatter plot"), "bar": N_("bars"), "barh": N_("horizontal bars"),
    "pie": N_("pie"), "area": N_("area"), "image": N_("image"), "box": N_("box plot"),
}  # fmt: skip
LABELS = {"title": N_("The title"), "heading": N_("The figure's title"), "x": N_("The x label"), "y": N_("The y label")}

T = TypeVar("T")


def plots_fault(wanted: Sequence[Plot], got: Sequence[Plot], tolerance: float) -> str:
    """What is wrong with the first plot that differs. Plots, and the data within one, may come in any order."""
    if wanted and not got:
        return _("No figure with data in it was made.")
    if len(wanted) != len(got):
        return _("There should be {wanted} plots, not {got}.").format(wanted=len(wanted), got=len(got))
    number, fault = _first_fault(wanted, got, lambda one, other: _plot_fault(one, other, max(tolerance, TOLERANCE)))
    return _("Plot {number}: {fault}").format(number=number + 1, fault=fault) if fault and len(got) > 1 else fault


def _first_fault(wanted: Sequence[T], got: Sequence[T], fault: Callable[[T, T], str]) -> tuple[int, str]:
    """Sets aside the items that match, and compares the first that are left. Gives the place of the student's."""
    left, unmatched = list(range(len(got))), []
    for item in wanted:
        match = next((place for place in left if not fault(item, got[place])), None)
        left = [place for place in left if place != match]
        unmatched += [item] if match is None else []
    return (left[0], fault(unmatched[0], got[left[0]])) if unmatched else (0, "")


def _plot_fault(wanted: Plot, got: Plot, tolerance: float) -> str:
    got = got if wanted.legend else _together(_together(_together(got, "scatter"), "bar"), "barh")
    for guide in wanted.guides:
        if not any(_is_same(guide, other, tolerance) for other in got.guides):
            if not (line := _line_along(guide, got, tolerance)):
                return _("The straight line at `{axis} = {value}` is missing.").format(
                    axis=guide[0], value=_shown_part(guide[1])
                )
            got = _without(got, line)
    for guide in got.guides:  # one that the reference lacks is like a grid
        if (line := _line_along(guide, wanted, tolerance)) and not _line_along(guide, got, tolerance):
            wanted = _without(wanted, line)
    kinds = [sorted(series.kind for series in plot.series) for plot in (wanted, got)]
    if kinds[0] != kinds[1]:
        names = [", ".join(_counted(kind, count) for kind, count in Counter(drawn).items()) for drawn in kinds]
        return _("The plot should have: {wanted}. Yours has: {got}.").format(wanted=names[0], got=names[1])
    for kind in dict.fromkeys(kinds[0]):
        own = [[series for series in plot.series if series.kind == kind] for plot in (wanted, got)]
        if fault := _first_fault(own[0], own[1], lambda one, other: _data_fault(one, other, tolerance))[1]:
            return fault
    if wanted.stacked != got.stacked:
        return _("The bars should be stacked.") if wanted.stacked else _("The bars should not be stacked.")
    floors = [[(0, floor) for floor in plot.floors] for plot in (wanted, got)]
    if len(wanted.floors) != len(got.floors) or _first_unlike(floors[0], floors[1], tolerance) is not None:
        return _("The bars have the right lengths, but do not start where they should.")
    for name, text in wanted.labels.items():
        if name not in got.labels:
            return _("{label} is missing. It should be `{wanted}`.").format(label=_(LABELS[name]), wanted=text)
        if text != got.labels[name]:
            message = _("{label} should be `{wanted}`, not `{got}`.")
            return message.format(label=_(LABELS[name]), wanted=text, got=got.labels[name][:100])
    for axis, scale, other in zip("xy", wanted.scales, got.scales, strict=True):
        if scale != other:
            message = _("The scale of the {axis} axis should be `{wanted}`, not `{got}`.")
            return message.format(axis=axis, wanted=scale, got=other[:40])
    return _legend_fault(wanted, got, tolerance)


def _together(plot: Plot, kind: Literal["scatter", "bar", "barh"]) -> Plot:
    """The plot as it would be without a legend, which alone tells such series apart."""
    parts = [series for series in plot.series if series.kind == kind]
    points = [point for part in parts for point in zip(part.places or part.x, part.y, part.x, strict=False)]
    if len(parts) < 2 or not points:
        return plot
    points.sort(key=lambda point: [round(part, 6) if isinstance(part, float | int) else math.inf for part in point[:2]])
    places, y, x = zip(*points, strict=True)
    whole = Series(kind, x, y, places=() if places == x else places)
    return replace(plot, series=(*(series for series in plot.series if series.kind != kind), whole))


def _line_along(guide: tuple[str, Any], plot: Plot, tolerance: float) -> Series | None:
    axis, value = guide
    lines = (series for series in plot.series if series.kind == "line")
    return next((line for line in lines if all(_is_near(value, own, tolerance) for own in getattr(line, axis))), None)


def _without(plot: Plot, line: Series) -> Plot:
    return replace(plot, series=tuple(series for series in plot.series if series is not line))


def _counted(kind: str, count: int) -> str:
    return _(KINDS[kind]) + (f" × {count}" if count > 1 else "")


def _legend_fault(wanted: Plot, got: Plot, tolerance: float) -> str:
    if wanted.legend and not got.legend:
        return _("The legend is missing. It should have `{wanted}`.").format(
            wanted=show_value(list(wanted.legend), 100)
        )
    if wanted.legend and sorted(wanted.legend) != sorted(got.legend):
        message = _("The legend should have `{wanted}`, not `{got}`.")
        return message.format(wanted=show_value(list(wanted.legend), 100), got=show_value(list(got.legend), 100))
    for series in wanted.series:
        named = [other for other in got.series if other.label == series.label] if series.label else []
        if named and all(_data_fault(series, other, tolerance) for other in named):
            return _("In the legend, `{label}` stands for the wrong data.").format(label=series.label)
    return ""


def _data_fault(wanted: Series, got: Series, tolerance: float) -> str:
    # The student may have named the ticks of an axis that has numbers in the reference.
    if got.places and not wanted.places and not _data_fault(wanted, replace(got, x=got.places, places=()), tolerance):
        return ""
    one, other = (list(zip(series.x, series.y, strict=False)) for series in (wanted, got))
    if wanted.kind == "pie" and not any(wanted.x):
        other = [("", share) for _name, share in other]
    name = _(KINDS[wanted.kind]) + (f" `{wanted.label}`" if wanted.label else "")
    if len(one) != len(other):
        if wanted.kind == "line" and _is_same_curve(one, other, tolerance):
            return ""
        return _("In the {name}, there should be {wanted} values, not {got}.").format(
            name=name, wanted=len(one), got=len(other)
        )
    wrong = _first_unlike(one, other, tolerance)
    # A line looks the same from either end, and a pie from any slice.
    reordered = other[::-1] if wanted.kind == "line" else other
    if wrong is None or _first_unlike(one, reordered, tolerance) is None:
        return ""
    if wanted.kind != "image" and _first_unlike(sorted(one, key=_order), sorted(other, key=_order), tolerance) is None:
        is_free = wanted.kind in ("pie", "scatter", "area")
        return "" if is_free else _("In the {name}, the values are right, but their order is not.").format(name=name)
    message = _("In the {name}, value {number} should be `{wanted}`, not `{got}`.")
    return message.format(name=name, number=wrong + 1, wanted=_shown(one[wrong]), got=_shown(other[wrong]))


def _is_same_curve(one: Sequence[tuple[Any, Any]], other: Sequence[tuple[Any, Any]], tolerance: float) -> bool:
    """Whether two lines take the same way through different points, as a fit through its ends or through every x."""
    if not one or not other or not all(isinstance(part, float | int) for point in (*one, *other) for part in point):
        return False
    first, second = sorted(one), sorted(other)
    heights = [y for _x, y in one]
    slack = (SMOOTH_SHARE if min(len(one), len(other)) >= SMOOTH_POINTS else tolerance) * (max(heights) - min(heights))
    for line, rising in ((one, first), (other, second)):
        if line not in (rising, rising[::-1]) and not _lies_on(line, [rising[0], rising[-1]], slack):
            return False  # it goes back and forth, and that shows
    has_same_ends = _first_unlike([first[0], first[-1]], [second[0], second[-1]], tolerance) is None
    return has_same_ends and _lies_on(first, second, slack) and _lies_on(second, first, slack)


def _lies_on(points: Sequence[tuple[float, float]], line: Sequence[tuple[float, float]], slack: float) -> bool:
    """Whether the points lie on a line. `line` runs from left to right."""
    for x, y in points:
        after = min(max(bisect(line, (x, y)), 1), len(line) - 1)
        (x0, y0), (x1, y1) = line[after - 1], line[after]
        if not abs(y - (y0 + (y1 - y0) * (x - x0) / (x1 - x0) if x1 != x0 else y0)) <= slack + 1e-12:
            return False
    return True


def _order(point: tuple[Any, Any]) -> list[str]:
    return [f"{part:.5e}" if isinstance(part, float | int) else str(part) for part in point]


def _first_unlike(wanted: Sequence[tuple[Any, Any]], got: Sequence[tuple[Any, Any]], tolerance: float) -> int | None:
    for number, (one, other) in enumerate(zip(wanted, got, strict=True)):
        if not _is_same(one, other, tolerance):
            return number
    return None


def _is_same(one: tuple[Any, Any], other: tuple[Any, Any], tolerance: float) -> bool:
    return one == other or (_is_near(one[0], other[0], tolerance) and _is_near(one[1], other[1], tolerance))


def _is_near(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, float | int) and isinstance(other, float | int):
        return math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance if tolerance > TOLERANCE else 1e-12)
    is_unnamed = isinstance(one, str) and isinstance(other, str) and "…" in (one[:1], other[:1])  # it has no tick
    return is_unnamed or one == other


def _shown(point: tuple[Any, Any]) -> str:
    return "({}, {})".format(*map(_shown_part, point))


def _shown_part(part: Any) -> str:
    return f"{part:.7g}" if isinstance(part, float | int) else show_value(part, 40)
