"""What feedback shows of a table, an array or a turtle, whose insides would only confuse.

Only a library's own classes are asked anything, never a subclass, which could answer with the student's code.
"""

import sys
from contextlib import suppress
from typing import Any

LIBRARIES = ("pandas", "numpy", "matplotlib", "sklearn")
CELLS, TEXT = 6, 24

_module_of = vars(type)["__module__"].__get__


class Line:
    """Text that is shown as it is."""

    def __init__(self, text: str) -> None:
        self.text = text


def is_from_library(value: Any) -> bool:
    home = _module_of(type(value))
    return type(home) is str and home.partition(".")[0] in LIBRARIES


def _is(value: Any, module: str, *names: str) -> bool:
    return module in sys.modules and any(type(value) is getattr(sys.modules[module], name, None) for name in names)


def summary(value: Any) -> str:
    """What follows the name of its type: the size of a table, or the value of one of numpy's numbers."""
    if _is(value, "numpy", "int64", "int32", "float32", "bool_"):
        return f" {value}"
    is_table = _is(value, "pandas", "DataFrame", "Series") or _is(value, "numpy", "ndarray")
    return " " + "×".join(map(str, value.shape)) if is_table else ""


def shown_parts(value: Any, most: int) -> tuple[list[tuple[str, Any]], int] | None:
    """The first labelled values of one of these objects, and how many it has."""
    with suppress(Exception):  # the code has taken it apart
        if _is(value, "turtle", "Turtle"):
            x, y = (round(part, 2) + 0.0 for part in value.position())
            return [("x", x), ("y", y), ("heading", round(value.heading(), 2)), ("down", value.isdown())], 4
        if _is(value, "pandas", "Series"):
            cells = zip(value.index[:most].tolist(), value.iloc[:most].tolist(), strict=True)
            return [(_cell(label, str), Line(_cell(cell))) for label, cell in cells], len(value)
        if _is(value, "pandas", "DataFrame"):
            start, more = value.iloc[:CELLS, :most], ["…"] * (len(value) > CELLS)
            columns = [("index", start.index), *start.items()]
            lines = ((name, ", ".join([*map(_cell, cells.tolist()), *more])) for name, cells in columns)
            return [(_cell(name, str), Line(text)) for name, text in lines], value.shape[1] + 1
    return None


def _cell(value: Any, write: Any = repr) -> str:
    if type(value) is float:
        return f"{value:.6g}"
    if value is None or type(value) in (int, bool, str):
        return str(write(value))[:TEXT]
    return str(value)[:TEXT] if _is(value, "pandas", "Timestamp", "Period") else "…"
