"""history.csv: every change of a mark or an override, the oldest first."""

from collections.abc import Iterable
from datetime import datetime

from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.model.sums import StaffMark, number
from grader.records.facts import Revision

FILE = "history.csv"
HEADINGS = (
    "time", "file", "student", "item", "change", "points", "comment", "line", "old_points", "old_comment", "old_line",
)  # fmt: skip


def history_csv(history: Iterable[tuple[datetime, str, Revision]]) -> bytes:
    """Writes history.csv. Each entry is a time, `mark` or `override`, and the change."""
    rows = []
    for at, action, revision in history:
        time, file = at.astimezone().isoformat(" ", "seconds"), f"{action}s.csv"
        before, after = revision.before, revision.after
        mark = after or before
        assert mark
        change = "changed" if before and after else "added" if after else "removed"
        rows.append([time, file, _text(mark.target), _text(mark.item), change, *_cells(after), *_cells(before)])
    return csv_bytes([HEADINGS, *rows])


def _cells(mark: StaffMark | None) -> list[str]:
    if not mark:
        return ["", "", ""]
    return [number(mark.points), _text(mark.comment), _text(":".join(filter(None, (mark.file, number(mark.line)))))]


def _text(text: str) -> str:
    return spreadsheet_safe(text)
