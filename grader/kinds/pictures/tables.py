"""Finds where two pandas tables first differ, and shows the part of each around that place."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from grader import Record, _, clipped, show_value

ROWS, COLUMNS, CELL_WIDTH = 7, 5, 16
Same = Callable[[Any, Any], bool]


class Table(NamedTuple):
    """A DataFrame, or a Series as a table with no names of columns."""

    labels: list[Any]
    columns: list[Any] | None
    rows: list[list[Any]]


class TableDifference(NamedTuple):
    wanted: Table
    got: Table
    message: str
    row: int = -1
    column: int = -1
    """The first wrong cell. The labels are row -1 and column -1, and where both are, nothing is marked."""


def table_difference(wanted: Any, got: Any, same: Same) -> TableDifference | None:
    """Where two tables first differ. None unless both values are tables of one sort, and differ."""
    one, other = _table(wanted), _table(got)
    if not one or not other or wanted.class_name != got.class_name:
        return None
    found = _other_columns(one, other, same) or _other_rows(one, other, same)
    return TableDifference(one, other, *found) if found else None


def _table(value: Any) -> Table | None:
    """Reads a value as a table. A student's own class may have the same name, and anything in it."""
    if not isinstance(value, Record) or value.class_name not in ("DataFrame", "Series"):
        return None
    data, index, columns = (value.attributes.get(name) for name in ("data", "index", "columns"))
    if not isinstance(data, list) or not isinstance(index, list) or len(data) != len(index):
        return None
    if value.class_name == "Series":
        return Table(index, None, [[item] for item in data])
    is_whole = isinstance(columns, list) and all(isinstance(row, list) and len(row) == len(columns) for row in data)
    return Table(index, columns, data) if is_whole else None


def _first_unlike(wanted: Sequence[Any], got: Sequence[Any], same: Same) -> int | None:
    shared = min(len(wanted), len(got))
    return next(
        (index for index in range(shared) if not same(wanted[index], got[index])),
        None if len(wanted) == len(got) else shared,
    )


def _other_columns(wanted: Table, got: Table, same: Same) -> tuple[str, int, int] | None:
    one, other = wanted.columns or [], got.columns or []
    if (column := _first_unlike(one, other, same)) is None:
        return None
    needed, present = ({show_value(name, 40) for name in columns} for columns in (one, other))
    lists = (_("Missing columns: `{names}`."), needed - present), (_("Extra columns: `{names}`."), present - needed)
    sentences = [message.format(names=clipped(", ".join(sorted(names)), 100)) for message, names in lists if names]
    return " ".join(sentences) or _("The columns should be `{names}`.").format(names=show_value(one, 100)), -1, column


def _other_rows(wanted: Table, got: Table, same: Same) -> tuple[str, int, int] | None:
    row = _first_unlike(wanted.rows, got.rows, same)
    if row is None:
        if (row := _first_unlike(wanted.labels, got.labels, same)) is None:
            return None
        message = _(
            "The values are right, but the index is not: row {number} should be labelled `{wanted}`, not `{got}`."
        )
        return message.format(number=row + 1, wanted=_shown(wanted.labels[row]), got=_shown(got.labels[row])), row, -1
    sentences, column = [], -1
    if len(wanted.rows) != len(got.rows):
        sentences.append(
            _("There should be {wanted} rows, not {got}.").format(wanted=len(wanted.rows), got=len(got.rows))
        )
    elif sorted(map(repr, wanted.rows)) == sorted(map(repr, got.rows)):
        sentences.append(_("The rows are right, but their order is not."))
    if row < min(len(wanted.rows), len(got.rows)):
        column = _first_unlike(wanted.rows[row], got.rows[row], same) or 0
        values = {"wanted": _shown(wanted.rows[row][column]), "got": _shown(got.rows[row][column])}
        if wanted.columns:
            message = _("In row `{row}`, column `{column}` should be `{wanted}`, not `{got}`.")
            values["column"] = _shown(wanted.columns[column])
        else:
            message = _("Row `{row}` should be `{wanted}`, not `{got}`.")
        sentences.append(message.format(row=_shown(got.labels[row]), **values))
    return " ".join(sentences), row, column


def _shown(value: Any, width: int = 40) -> str:
    is_time = isinstance(value, Record) and list(value.attributes) == ["value"]
    return clipped(str(value.value).removesuffix(" 00:00:00"), width) if is_time else show_value(value, width)


def _window(size: int, place: int, most: int) -> list[int | None]:
    """The positions to show around a place, with None for those that are left out."""
    start = max(min(place - most // 2, size - most), 0)
    return [*[None] * (start > 0), *range(start, min(start + most, size)), *[None] * (start + most < size)]


def _cells(table: Table, difference: TableDifference) -> list[list[tuple[str, bool]]]:
    """The labels and values to show, each with whether it is the wrong one."""
    columns = [-1, *_window(len(table.columns) if table.columns is not None else 1, difference.column, COLUMNS)]
    rows = [*[-1] * (table.columns is not None), *_window(len(table.rows), difference.row, ROWS)]

    def text(row: int | None, column: int | None) -> str:
        if row is None or column is None:
            return "…"
        if row >= 0 and column >= 0:
            return _shown(table.rows[row][column], CELL_WIDTH)
        label = table.labels[row] if row >= 0 else (table.columns or [])[column] if column >= 0 else ""
        return (
            clipped(label, CELL_WIDTH) if isinstance(label, str) and label.isprintable() else _shown(label, CELL_WIDTH)
        )

    return [[(text(row, column), (row, column) == difference[3:]) for column in columns] for row in rows]


def as_text(difference: TableDifference) -> list[str]:
    """Both tables, with `>` and `<` around the first wrong cell."""
    lines = []
    for caption, table in ((_("Expected"), difference.wanted), (_("Yours"), difference.got)):
        rows = [
            [f">{text}<" if is_wrong else f" {text} " for text, is_wrong in row] for row in _cells(table, difference)
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += [f"{caption}:", *("".join(map(str.rjust, row, widths)).rstrip() for row in rows)]
    return lines


def side_by_side(difference: TableDifference) -> list[tuple[str, Markup]]:
    """Each table as HTML, with its caption."""
    return [(_("Expected"), _html(difference.wanted, difference)), (_("Yours"), _html(difference.got, difference))]


def _html(table: Table, difference: TableDifference) -> Markup:
    rows = []
    for number, row in enumerate(_cells(table, difference)):
        cells = []
        for column, (text, is_wrong) in enumerate(row):
            tag = "th" if text and (not column or (not number and table.columns is not None)) else "td"
            cells.append(
                Markup("<{0}>{1}</{0}>").format(tag, Markup("<mark>{}</mark>").format(text) if is_wrong else text)
            )
        rows.append(Markup("<tr>{}</tr>").format(Markup().join(cells)))
    return Markup('<div class="excerpt" tabindex="0"><table>{}</table></div>').format(Markup().join(rows))
