"""Runs Python's own `turtle` with no screen: on the canvas of canvas.py, and without animation."""

import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.languages.python.harness import canvas
from grader.languages.python.harness.lines import current_line
from grader.languages.python.harness.monitor import Monitor

MOST_MARKS = 40_000
"""Code that draws more has used up its steps."""
_turtle: Any = None
_monitor: Monitor | None = None
_drawn = 0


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


def _without_animation(turtle: ModuleType) -> None:
    turtle.TurtleScreen._tracing = property(lambda screen: 0, lambda screen, value: None)
    turtle.TurtleScreen.update = turtle._Screen.bye = turtle.RawTurtle._drawturtle = lambda itself: None
    turtle.RawTurtle._update = _draw_line


def _draw_line(pen: Any) -> None:
    if len(pen.currentLine) > 1:
        pen.screen._drawline(pen.currentLineItem, pen.currentLine, pen._pencolor, pen._pensize)


def _count() -> tuple[int, int]:
    """Counts a new mark. Gives its number, and the length of the trace."""
    global _drawn
    _drawn += 1
    if _monitor and _drawn > MOST_MARKS:
        _monitor.halt({"reason": "steps", "line": current_line()})
    return _drawn, len(_monitor.trace) if _monitor else 0


def drawn() -> int:
    return _drawn


def begin(monitor: Monitor) -> None:
    """Gives a call an empty screen with no turtle on it."""
    global _monitor, _drawn
    _monitor, _drawn = monitor, 0
    if _turtle:
        _turtle.Turtle._pen = _turtle.Turtle._screen = _turtle._Screen._root = _turtle._Screen._canvas = None
        _turtle.RawTurtle.screens.clear()


def wipe(*, go_home: bool) -> bool:
    """Erases what was drawn while a module loaded. Says whether turtles were also put back as they started."""
    global _drawn
    screen = _turtle and _turtle.Turtle._screen
    if not screen:
        return False
    for pen in screen.turtles():
        (_turtle.RawTurtle.reset if go_home else _turtle.RawTurtle.clear)(pen)
    if go_home:
        screen.bgcolor("white")
    _drawn = 0
    return go_home


def drawing() -> dict[str, Any] | None:
    """What is on the screen, as a reply has it. None if no code has asked for a screen."""
    screen = _turtle and _turtle.Turtle._screen
    return screen.cv._canvas.drawing() if screen else None
