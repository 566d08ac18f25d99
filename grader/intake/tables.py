"""Reads and writes the tables that pass through a spreadsheet."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from grader.decoding import decode_text
from grader.errors import UsageError
from grader.feedback.text import visible
from grader.i18n import _

TABLE_BYTES = 16 << 20
ROWS = 50_000
COLUMNS = 500
SHEET_ROWS = 1 << 20
"""A sheet in Excel has this many rows."""
WORKBOOK_BYTES = 128 << 20
FORMULA = re.compile(r"\s*[=+\-@].", re.DOTALL)
NO_ROW = re.compile(r"(```[a-z]*)?")
FULL_WIDTH = re.compile(r"[\uff01-\uff5e]+")
"""An input method for Chinese, Japanese or Korean may type an id or a number in these."""

NumberedRow = tuple[int, list[str]]
"""A row is a line number and the cells."""


def read_table(file: Path) -> list[NumberedRow]:
    """Returns the rows that hold anything, from a CSV or .xlsx file, all of one length."""
    try:
        with file.open("rb") as stream:
            data = stream.read(TABLE_BYTES + 1)
    except OSError as error:
        raise UsageError(_("Cannot read {file}: {reason}.").format(file=file, reason=error.strerror)) from None
    if len(data) > TABLE_BYTES:
        raise UsageError(_("{file} is larger than the limit of {size} MB.").format(file=file, size=TABLE_BYTES >> 20))
    rows = _workbook(file, data) if data.startswith(b"PK\3\4") else _delimited(file, data)
    width = max((len(cells) for _line, cells in rows), default=0)
    if len(rows) >= ROWS or width > COLUMNS:
        message = _("{file} is past the limit of {rows:,} rows or {columns} columns.")
        raise UsageError(message.format(file=file, rows=ROWS, columns=COLUMNS))
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _filled(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """A table that was copied from a chat or a web page may still have Markdown's fence around it."""
    return islice(((line, cells) for line, cells in rows if not NO_ROW.fullmatch("".join(cells).strip())), ROWS)


def _delimited(file: Path, data: bytes) -> list[NumberedRow]:
    decoded = decode_text(data)
    if decoded is None or "\0" in (text := decoded.lstrip("\ufeff")):
        raise UsageError(_("{file} is not a table. Save it as CSV UTF-8 or as .xlsx.").format(file=file))
    lines = re.sub(r'"[^"]*"', "", text[:20_000]).splitlines()
    # Names and scores may hold commas, but only the separator is on every line.
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for row in _filled((reader.line_num, cells) for cells in reader):
            rows.append(row)
        if text.count('"') % 2 and rows and any("\n" in cell or "\r" in cell for cell in rows[-1][1]):
            raise csv.Error(_("a quotation mark is never closed"))
    except csv.Error as error:
        line += rows[-2][0] if len(rows) > 1 else 0
        raise UsageError(f"{file}:{line}: " + _("Not a table: {reason}.").format(reason=error)) from None
    return rows


def _workbook(file: Path, data: bytes) -> list[NumberedRow]:
    """Reads the first sheet that is shown and holds anything."""
    import openpyxl  # slow to import, and most runs have no workbook

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) <= WORKBOOK_BYTES:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
                tables = (list(_filled(_sheet_rows(sheet))) for sheet in sheets if sheet.sheet_state == "visible")
                return next(filter(None, tables), [])
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        message = _("{file} is not a workbook that can be read. Save it as CSV UTF-8.")
        raise UsageError(message.format(file=file)) from None
    message = _("{file} unpacks to more than {size} MB. Save it as CSV UTF-8.")
    raise UsageError(message.format(file=file, size=WORKBOOK_BYTES >> 20))


def _sheet_rows(sheet: Any) -> Iterator[NumberedRow]:
    sheet.reset_dimensions()  # the size that a sheet states may be far too large, or cut off most of it
    for line, cells in enumerate(islice(sheet.iter_rows(), SHEET_ROWS), 1):
        if cells:
            texts = [_shown(cell) for cell in cells[: COLUMNS + 1]]
            while texts and not texts[-1]:
                texts.pop()
            yield line, texts


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float):  # Google Sheets holds the id 20271234 as 2.0271234E7
        value = int(value) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # 00417 is 417 with the format 00000
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime) and value.time() == datetime.min.time() and "h" not in cell.number_format.lower():
        return value.date().isoformat()
    return "" if value is None else str(value)


def tidy(cell: str) -> str:
    """Returns a cell as its author sees it: ="00417" and '00417 are ways of keeping text as text."""
    text = " ".join(normalize("NFKC" if FULL_WIDTH.fullmatch(cell.strip()) else "NFC", cell).split())
    return re.sub(r"""^="(.*)"$|^'([=+\-@0-9].*)$""", r"\1\2", text)


def letters(text: str) -> str:
    """Returns text without case, accents, spaces or punctuation, for comparing names and headings."""
    return "".join(filter(str.isalnum, normalize("NFKD", text).casefold()))


def spreadsheet_safe(cell: str) -> str:
    """Returns text that a spreadsheet will not run as a formula, and that a terminal will not obey."""
    text = visible(cell)
    return f"'{text}" if FORMULA.match(text) else text


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")
