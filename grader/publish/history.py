"""history.csv: every change of a mark or an override, the oldest first."""

from collections.abc import Iterable

from grader.course.marks import Revision
from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.model.sums import Mark, number

FILE = "history.csv"
HEADINGS = (
    "time", "file", "student", "item", "change", "points", "comment", "line", "old_points", "old_comment", "old_line",
)  # fmt: skip


def history_csv(history: Iterable[tuple[str, str, Revision]]) -> bytes:
    """Each entry is a time, the table that changed, and the change."""
    rows = []
    for time, file, revision in history:
        before, after = revision.before, revision.after
        mark = after or before
        assert mark
        change = "changed" if before and after else "added" if after else "removed"
        rows.append([time, file, _text(mark.target), _text(mark.item), change, *_cells(after), *_cells(before)])
    return csv_bytes([HEADINGS, *rows])


def _cells(mark: Mark | None) -> list[str]:
    return [number(mark.points), _text(mark.comment), number(mark.line)] if mark else ["", "", ""]


def _text(text: str) -> str:
    return spreadsheet_safe(text)
