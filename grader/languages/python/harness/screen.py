"""Runs Python's own `turtle` with no screen: on the canvas of canvas.py, and without animation."""

import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.languages.python.harness import canvas
from grader.languages.python.harness.lines import current_line
from grader.languages.python.harness.monitor import Monitor
from grader.model.wire import MOST_MARKS, TOO_MANY_STROKES

MOST_ZOOM = 10
"""A file's `setworldcoordinates` is undone, unless the drawing would be far too small or large without it."""
_turtle: Any = None
_monitor: Monitor | None = None


def install() -> None:
    """Imports `turtle`, where this Python has it. Nothing else sees the stand-in for Tk."""
    global _turtle
    if _turtle:
        return
    canvas.Canvas.count = staticmethod(_count)
    real = sys.modules.pop("tkinter", None)
    sys.modules["tkinter"] = canvas
    with suppress(ImportError):
        _turtle = import_module("turtle")
        _without_animation(_turtle)
    del sys.modules["tkinter"]
    sys.modules.update({"tkinter": real} if real else {})


def join_main_loops() -> None:
    """Makes `tkinter.mainloop` wait for the turtle's window, as it does where there is a screen."""
    if _turtle:
        try:
            tkinter = import_module("tkinter")
        except ImportError:  # a verdict must not depend on whether this Python was built with Tk
            tkinter = sys.modules["tkinter"] = ModuleType("tkinter")
        vars(tkinter).update(mainloop=lambda n=0: _turtle.done())


def _without_animation(turtle: ModuleType) -> None:
    turtle.TurtleScreen._tracing = property(lambda screen: 0, lambda screen, value: None)
    turtle.TurtleScreen.update = turtle._Screen.bye = turtle.RawTurtle._drawturtle = lambda itself: None
    turtle.RawTurtle._update = _draw_line


def _draw_line(pen: Any) -> None:
    if len(pen.currentLine) > 1:
        pen.screen._drawline(pen.currentLineItem, pen.currentLine, pen._pencolor, pen._pensize)


def _count() -> tuple[int, int]:
    """Counts a new mark. Gives its number, and the length of the trace."""
    if not _monitor:  # a test suite has no screen of its own
        return 0, 0
    _monitor.marks += 1
    if _monitor.marks > MOST_MARKS:
        _monitor.halt({"reason": "steps", "line": current_line(), "error": TOO_MANY_STROKES})
    return _monitor.marks, len(_monitor.trace)


def drawn() -> int:
    return _monitor.marks if _monitor else 0


def begin(monitor: Monitor) -> None:
    """Gives a call an empty screen with no turtle on it."""
    global _monitor
    _monitor, monitor.marks = monitor, 0
    if _turtle:
        _turtle.Turtle._pen = _turtle.Turtle._screen = _turtle._Screen._root = _turtle._Screen._canvas = None
        _turtle.RawTurtle.screens.clear()


def wipe(*, go_home: bool) -> bool:
    """Erases what was drawn while a module loaded. Says whether turtles were also put back as they started."""
    screen = _turtle and _turtle.Turtle._screen
    if not screen or not _monitor:
        return False
    if go_home and 1 / MOST_ZOOM <= screen.xscale <= MOST_ZOOM:
        screen.mode("standard")
    for pen in screen.turtles():
        (_turtle.RawTurtle.reset if go_home else _turtle.RawTurtle.clear)(pen)
    if go_home:
        screen.bgcolor("white")
    _monitor.marks = 0
    return go_home


def result(value: Any) -> Any:
    """A function that draws may hand back its turtle or screen, which is no part of its answer."""
    return None if _turtle and issubclass(type(value), (_turtle.RawTurtle, _turtle.TurtleScreen)) else value


def drawing() -> dict[str, Any] | None:
    """What is on the screen, as a reply has it. None if no code has asked for a screen."""
    screen = _turtle and _turtle.Turtle._screen
    return screen.cv._canvas.drawing() if screen else None
