"""Collects the matplotlib figures that a call makes, whether it shows, saves, closes or returns them."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from typing import Any

from grader.languages.python.harness.plots import BOXES, described

_open: list[Any] = []
"""The figures of this call that may still change."""
_finished: list[dict[str, Any]] = []
_saved: set[Any] = set()
_is_wanted = False


def begin(is_wanted: bool) -> None:
    """Forgets the figures so far."""
    global _is_wanted
    _is_wanted = False
    if is_wanted:
        with suppress(ImportError):  # the code's own import says so
            _install()
    if pyplot := sys.modules.get("matplotlib.pyplot") if _open else None:
        pyplot.close("all")
    _open.clear()
    _saved.clear()
    _finished.clear()
    _is_wanted = is_wanted


def plots() -> list[dict[str, Any]]:
    for figure in _open:
        _finish(figure)
    return _finished


@cache
def _install() -> None:
    pyplot = import_module("matplotlib.pyplot")
    figure = pyplot.Figure
    figure.add_axes = _preceded(figure.add_axes, _note)
    figure.add_subplot = _preceded(figure.add_subplot, _note)
    figure.subplots = _preceded(figure.subplots, _note)
    figure.clear = _preceded(figure.clear, _finish)
    figure.savefig = _preceded(figure.savefig, _saved.add)
    pyplot.Axes.clear = _preceded(pyplot.Axes.clear, _finish_if_saved)
    pyplot.Axes.bxp = _noting_boxes(pyplot.Axes.bxp)
    figure.waitforbuttonpress = lambda *args, **options: True
    vars(pyplot).update(show=lambda *args, block=True, **options: _show(pyplot, block))


def _preceded(method: Callable[..., Any], first: Callable[[Any], None]) -> Callable[..., Any]:
    @wraps(method)
    def stand_in(figure: Any, *args: Any, **options: Any) -> Any:
        first(figure)
        return method(figure, *args, **options)

    return stand_in


def _noting_boxes(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps the method that draws every box plot, to note its data. Afterwards the plot is only lines."""

    @wraps(method)
    def stand_in(axes: Any, bxpstats: Any, *args: Any, **options: Any) -> Any:
        parts = method(axes, bxpstats, *args, **options)
        vars(axes).setdefault(BOXES, []).append((bxpstats, parts))
        return parts

    return stand_in


def _finish_if_saved(axes: Any) -> None:
    """Collects a figure that was saved, since code may then clear its axes for the next."""
    if axes.figure in _saved and axes in axes.figure.axes:
        _finish(axes.figure)


def _note(figure: Any) -> None:
    if figure not in _open:
        _open.append(figure)


def _show(pyplot: Any, block: bool | None) -> None:
    """The viewer closes the windows, so the next plot starts a new figure."""
    if block is not False and not pyplot.isinteractive():
        pyplot.close("all")


def _finish(figure: Any) -> None:
    _saved.discard(figure)
    if _is_wanted and figure in _open:
        with suppress(Exception):  # data that matplotlib could not have drawn either
            _finished.extend(described(figure))
