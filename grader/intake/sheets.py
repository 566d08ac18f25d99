"""What overrides.csv and marks.csv share: tables that staff fill in, and that the grader never rewrites."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.tables import letters, read_table, tidy

DECIMAL = r"[0-9]{1,6}(?:[.,][0-9]{1,2}0*)?"


class SheetRow(Struct, frozen=True):
    file: Path
    line: int
    cells: dict[str, str]
    """The cells are keyed by their headings."""

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.file}:{self.line}: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Gives a UsageError this row's file and line."""
        try:
            yield
        except UsageError as error:
            raise self.error(str(error)) from None


def read_sheet(file: Path, headings: Sequence[str], *, number: str, text: str) -> Iterator[SheetRow]:
    """The rows of a sheet. `number` and `text` are the headings of the two columns that a typed comma can split."""
    rows = read_table(file) if file.exists() else []
    if not rows:
        return
    start = heading_row(file, rows, headings)
    found = [letters(cell) for cell in rows[start][1]]
    after = found.index(number) + 1
    for line, cells in rows[start + 1 :]:
        row = SheetRow(file, line, {heading: tidy(cells[found.index(heading)]) for heading in found if heading})
        split = f"{row.cells[number]},{tidy(cells[after])}" if found[after : after + 1] in ([text], [""]) else ""
        if re.fullmatch(r"\D?[0-9]+,[0-9]{1,2}", split):
            problem = _("Is `{split}` one number? Then write {number}. If not, put words in the {column} column.")
            raise row.error(problem.format(split=split, number=split.replace(",", "."), column=text))
        row.cells[number] = without_exponent(row.cells[number])
        # Text that is typed with commas and no quotes spills into the cells after it.
        spilt = [cell for heading, cell in zip(found, cells, strict=True) if cell.strip() and not heading]
        whole = ", ".join([cells[found.index(text)], *spilt])
        row.cells[text] = "\n".join(map(tidy, whole.splitlines())).strip()
        yield row


def plain_rows(file: Path, headings: Sequence[str]) -> Iterator[SheetRow]:
    """Yields the rows of a table with a row for each student and no free text, so that a stray comma is a mistake."""
    rows = read_table(file) or [(1, [])]
    start = heading_row(file, rows, headings)
    found = [letters(cell) for cell in rows[start][1]]
    for line, cells in rows[start + 1 :]:
        row = SheetRow(file, line, {heading: tidy(cells[found.index(letters(heading))]) for heading in headings})
        if any(row.cells.values()) and [letters(cell) for cell in cells] != found:
            if any(tidy(cell) and not heading for heading, cell in zip(found, cells, strict=True)):
                problem = _("This row has too many cells. Give each student a row, and put quotes around a comma.")
                raise row.error(problem)
            yield row


def heading_row(file: Path, rows: Sequence[tuple[int, list[str]]], headings: Sequence[str]) -> int:
    """Returns the position of the row that has these headings. Title rows may come before it."""
    for at, (_line, cells) in enumerate(rows):
        if set(map(letters, headings)) <= set(map(letters, cells)):
            return at
    problem = _("The headings must be {headings}.").format(headings=", ".join(headings))
    raise SheetRow(file, rows[0][0], {}).error(problem)


def without_exponent(text: str) -> str:
    """Writes out a number that a spreadsheet has saved in scientific format."""
    return f"{decimal(text):.15g}" if re.fullmatch(r"-?[0-9]([.,][0-9]+)?[Ee][+-][0-9]{2}", text) else text


def decimal(text: str) -> float:
    return float(text.replace(",", "."))
