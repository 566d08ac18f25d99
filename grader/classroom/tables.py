"""Reads and writes the tables that pass through a spreadsheet."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from grader.decoding import decode
from grader.errors import UsageError

TABLE_BYTES = 16 << 20
ROWS = 50_000
COLUMNS = 500
FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)

Row = tuple[int, list[str]]
"""A line number and the cells."""


def read_table(file: Path) -> list[Row]:
    """The rows that hold anything, from a CSV or .xlsx file, all of one length."""
    try:
        with file.open("rb") as stream:
            data = stream.read(TABLE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    if len(data) > TABLE_BYTES:
        raise UsageError(f"{file} is larger than the limit of {TABLE_BYTES >> 20} MB.")
    rows = _workbook(file, data) if data.startswith(b"PK\3\4") else _delimited(file, data)
    width = max((len(cells) for _line, cells in rows), default=0)
    if len(rows) >= ROWS or width > COLUMNS:
        raise UsageError(f"{file} is past the limit of {ROWS:,} rows or {COLUMNS} columns.")
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return islice(((line, cells) for line, cells in rows if "".join(cells).strip()), ROWS)


def _delimited(file: Path, data: bytes) -> list[Row]:
    decoded = decode(data, "utf_16", "cp949", "cp1252")
    if decoded is None or "\0" in (text := decoded.lstrip("\ufeff")):
        raise UsageError(f"{file} is not a table. Save it as CSV UTF-8 or as .xlsx.")
    lines = re.sub(r'"[^"]*"', "", text[:20_000]).splitlines()
    # Names and scores may hold commas, but only the separator is on every line.
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for row in _filled((reader.line_num, cells) for cells in reader):
            rows.append(row)
        if text.count('"') % 2 and rows and any("\n" in cell or "\r" in cell for cell in rows[-1][1]):
            raise csv.Error("a quotation mark is never closed")
    except csv.Error as error:
        line += rows[-2][0] if len(rows) > 1 else 0
        raise UsageError(f"{file}:{line}: Not a table: {error}.") from None
    return rows


def _workbook(file: Path, data: bytes) -> list[Row]:
    import openpyxl  # slow to import, and most runs have no workbook

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
            rows = enumerate(sheet.iter_rows(), 1)
            return list(_filled((line, [_shown(cell) for cell in cells[:COLUMNS]]) for line, cells in rows))
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        raise UsageError(f"{file} is not a workbook that can be read. Save it as CSV UTF-8.") from None


def _shown(cell: Any) -> str:
    """Excel holds 00417 as the number 417 with the format 00000."""
    if isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else str(cell.value)


def tidy(cell: str) -> str:
    """A cell as its author sees it: ="00417" and '00417 are ways of keeping text as text."""
    text = " ".join(normalize("NFC", cell).split())
    return re.sub(r"""^="(.*)"$|^'([=+\-@0-9].*)$""", r"\1\2", text)


def letters(text: str) -> str:
    """For comparing names and headings: no case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, normalize("NFKD", text).casefold()))


def as_text(cell: str) -> str:
    """What a spreadsheet will not run as a formula."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def csv_bytes(rows: Iterable[Sequence[str]], encoding: str = "utf-8-sig") -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(encoding, errors="replace")
