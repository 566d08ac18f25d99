"""What code drew or plotted, as data. Student code can forge it, so each field is checked as a reply is read."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Colour = Annotated[str, Meta(pattern=r"\A#[0-9a-f]{6}\Z")]
Pixels = Annotated[float, Meta(ge=-1e9, le=1e9)]
Datum = Annotated[float, Meta(ge=-1e300, le=1e300)] | str | None
"""A number, the name of a category, or None for a gap."""


class Mark(Struct, frozen=True, array_like=True, gc=False):
    """One thing that a turtle drew: `Mark("line", ((0, 0), (100, 0)), "#000000", 1)`."""

    shape: Literal["line", "fill", "text"]
    points: Annotated[tuple[tuple[Pixels, Pixels], ...], Meta(min_length=1)]
    """A line's two ends, a fill's corners or a text's place, in pixels from the middle, with y upwards."""
    colour: Colour
    size: Annotated[float, Meta(ge=0, le=10_000)] = 0
    """The width of the pen, or the height of the letters."""
    number: int = 0
    """How many marks had been made once this one was, erased ones too."""
    events: int = 0
    """The length of the trace of calls by then."""
    text: str = ""


class Drawing(Struct, frozen=True):
    """A turtle's screen: `Drawing("#ffffff", (mark,))`. Each mark covers those before it."""

    background: Colour = "#ffffff"
    marks: tuple[Mark, ...] = ()


class Series(Struct, frozen=True):
    """One set of data in a plot: `Series("bar", x=("a", "b"), y=(3, 5))`.

    An image has one row after another in `y`, and a box its five numbers from the lowest.
    """

    kind: Literal["line", "scatter", "bar", "barh", "pie", "area", "image", "box"]
    x: tuple[Datum, ...]
    y: tuple[Datum, ...]
    label: str = ""
    """What the legend calls it."""
    places: tuple[Datum, ...] = ()
    """Where `x` has the names of ticks: the numbers behind them."""


class Plot(Struct, frozen=True):
    """One pair of axes in a figure: `Plot((series,), {"title": "Rain"})`."""

    series: tuple[Series, ...]
    labels: dict[Literal["title", "heading", "x", "y"], str] = {}
    """The heading is the title of a whole figure of several plots."""
    legend: tuple[str, ...] = ()
    scales: tuple[str, str] = ("linear", "linear")
    stacked: bool = False
    """Whether some bars stand on others, and all that do not start at 0 do."""
    floors: tuple[Datum, ...] = ()
    """Where those bars start that do not start at 0, if they are not stacked."""
    guides: tuple[tuple[Literal["x", "y"], Datum], ...] = ()
    """The straight lines that mark one value of an axis."""
