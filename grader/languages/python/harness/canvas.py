"""Stands in for as much of `tkinter` as `turtle` uses. Its canvas keeps what is drawn on it, and shows nothing."""

import math
from collections.abc import Callable
from itertools import count, pairwise
from types import SimpleNamespace
from typing import Any

from grader.languages.python.harness.colours import as_hex

ROUND, SUNKEN, HORIZONTAL = "round", "sunken", "horizontal"
SCREEN = 1920, 1080
TIMERS = 1_000
"""An animation that sets one timer after another ends after so many."""
FARTHEST = 1e9


class TclError(Exception):
    pass


def _nothing(*args: Any, **options: Any) -> None:
    pass


def _typed(title: str, prompt: str, **options: Any) -> str:
    return input(f"{prompt} ")


simpledialog = SimpleNamespace(askstring=_typed, askfloat=lambda *args, **options: float(_typed(*args)))
mainloop = _nothing


class Frame:
    """Stands in for any widget. Whatever it is asked to do, it does nothing."""

    def __init__(self, master: Any = None, **options: Any) -> None:
        self._top: Any = master._top if master else self
        self._options = options

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._top if name == "tk" else _nothing

    def winfo_toplevel(self) -> Any:
        return self._top

    def winfo_width(self) -> int:
        return int(self._top.size[0])

    def winfo_height(self) -> int:
        return int(self._top.size[1])

    def winfo_rgb(self, colour: str) -> tuple[int, ...]:
        if not (code := as_hex(colour)):
            raise TclError(f'unknown color name "{colour}"')
        return tuple(257 * part for part in bytes.fromhex(code[1:]))

    def after(self, delay: int, function: Callable[[], Any] | None = None) -> None:
        self._top.timers += [function] if function else []

    def after_idle(self, function: Callable[[], Any]) -> None:
        self.after(0, function)


Scrollbar = PhotoImage = type("Widget", (), {"__init__": _nothing, "__getattr__": lambda widget, name: _nothing})


class Tk(Frame):
    def __init__(self) -> None:
        super().__init__()
        self.size: Any = SCREEN
        self.timers: list[Callable[[], Any]] = []

    def winfo_screenwidth(self) -> int:
        return SCREEN[0]

    def winfo_screenheight(self) -> int:
        return SCREEN[1]

    def geometry(self, place: str) -> None:
        self.size = place.replace("-", "+").partition("+")[0].split("x")

    def mainloop(self, threshold: int = 0) -> None:
        """Runs the timers. Nobody clicks or presses a key, so nothing else is left to wait for."""
        for _timer in range(TIMERS):
            if self.timers:
                self.timers.pop(0)()


class Canvas(Frame):
    count: Callable[[], tuple[int, int]]
    """Is told of each new mark, and says when it was made."""

    def __init__(self, master: Any = None, **options: Any) -> None:
        super().__init__(master, **options)
        self._items: dict[int, dict[str, Any]] = {}
        """The lowest first."""
        self._ids = count(1)

    def _create(self, kind: str, place: Any, options: dict[str, Any]) -> int:
        item = next(self._ids)
        self._items[item] = {"kind": kind, "place": list(place), "times": [], **options}
        return item

    def create_line(self, *place: Any, **options: Any) -> int:
        return self._create("line", (), options)

    def create_polygon(self, *place: Any, **options: Any) -> int:
        return self._create("polygon", (), options)

    def create_image(self, *place: Any, **options: Any) -> int:
        return self._create("image", (), options)

    def create_text(self, *place: float, **options: Any) -> int:
        return self._create("text", place, options | {"times": [Canvas.count()]})

    def coords(self, item: int, *place: Any) -> list[float]:
        found = self._items.get(item)
        if found and place:
            found["place"] = list(place[0] if len(place) == 1 else place)
        return found["place"] if found else []

    def itemconfigure(self, item: int, **options: Any) -> None:
        """Sets an item's options.

        `turtle` colours a shape whenever it has changed its points, so a new mark shows here.
        """
        found = self._items.get(item, {"kind": ""})
        found.update(options)
        if found["kind"] in ("line", "polygon") and "fill" in options:
            size = len(found["place"]) // 2 - 1 if found["kind"] == "line" else 1
            size, times = size if options["fill"] or found["kind"] == "polygon" else 0, found["times"]
            times[max(size, 0) :] = [Canvas.count() for _mark in range(len(times), size)]

    itemconfig = itemconfigure

    def config(self, **options: Any) -> None:
        self._options.update(options)

    configure = config

    def cget(self, name: str) -> Any:
        return self._options.get(name)

    __getitem__ = cget

    def tag_raise(self, item: int) -> None:
        if item in self._items:
            self._items[item] = self._items.pop(item)

    def delete(self, item: Any) -> None:
        self._items = {} if item == "all" else self._items
        self._items.pop(item, None)

    def find_all(self) -> list[int]:
        return list(self._items)

    def type(self, item: int) -> str:
        return str(self._items[item]["kind"])

    def bbox(self, item: int) -> tuple[float, ...]:
        """Returns the box around a text. There are no fonts, so every letter is as wide."""
        found = self._items[item]
        x, y = found["place"]
        return x, y, x + 0.6 * _font_size(found) * len(found["text"]), y

    def drawing(self) -> dict[str, Any]:
        marks = [mark for item in self._items.values() for mark in _marks(item)]
        return {"background": as_hex(self._options["bg"]) or "#ffffff", "marks": marks}


def _marks(item: dict[str, Any]) -> list[Any]:
    place, times, colour = list(map(_pixels, item["place"])), item["times"], as_hex(item.get("fill"))
    points = [(x, 0 - y) for x, y in zip(place[::2], place[1::2], strict=False)]
    width = min(max(_pixels(item.get("width", 1)), 1), 10_000)
    if not times or not points:
        return []
    if item["kind"] == "text":
        return [("text", points, colour or "#000000", _font_size(item), *times[0], item["text"][:1_000])]
    if item["kind"] == "line":
        strokes = zip(pairwise(points), times, strict=False) if colour else ()
        return [("line", ends, colour, width, *time) for ends, time in strokes]
    outline = as_hex(item.get("outline"))
    sides = [("line", ends, outline, width, *times[0]) for ends in pairwise([*points, points[0]]) if outline]
    return [("fill", points, colour, 0, *times[0]), *sides] if colour else sides


def _font_size(item: dict[str, Any]) -> float:
    sizes = [part for part in item["font"] or () if type(part) in (int, float)] if type(item["font"]) is tuple else []
    return min(abs(_pixels(sizes[0])), 1_000) if sizes else 8


def _pixels(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return 0
    return 0 if math.isnan(number) else round(max(-FARTHEST, min(number, FARTHEST)), 2)
