"""Draws grids as HTML, without a template because one is slow for thousands of cells. Styles: drawings.css."""

import json
from collections.abc import Mapping, Sequence
from html import escape

from grader.kinds.grid.search import Search

Drawn = Sequence[Sequence[tuple[str, str]]]
"""Rows of cells, each with its CSS class and its text."""


def picture(rows: Drawn, label: str) -> str:
    cells = "".join([f"<i class={style}>{text and escape(text)}</i>" for row in rows for style, text in row])
    return f'<div class="cell-grid" style="--n:{len(rows[0])}" role="img" aria-label="{escape(label)}">{cells}</div>'


def board(rows: Drawn, classes: Mapping[str, str], **data: str) -> str:
    """The grid that replay.js paints. `classes` has the class for each value that may be written into a cell."""
    height, width = len(rows), len(rows[0])
    settings = {"size": height, "columns": width, "classes": json.dumps(classes), **data}
    attributes = " ".join(f'data-{name}="{escape(str(value))}"' for name, value in settings.items())
    cells = "".join(
        f'<i class="{style}" data-index="{x},{y}">{escape(text)}</i>'
        for x, row in enumerate(rows)
        for y, (style, text) in enumerate(row)
    )
    return (
        f'<div class="board" style="--n:{width};--rows:{height}">'
        f'<div class="columns">{_numbers(width)}</div><div class="rows">{_numbers(height)}</div>'
        f'<div class="cell-grid" id="board" {attributes}>{cells}</div></div>'
    )


def _numbers(count: int) -> str:
    """The labels of the rows or columns. With more than a dozen, there is room only for every fifth."""
    return "".join(f"<span>{number if count <= 12 or number % 5 == 0 else ''}</span>" for number in range(count))


def cell_of_each_call(search: Search) -> dict[int, str]:
    return {visit.call.index: ",".join(map(str, visit.cell)) for visit in search.visits if visit.cell}
