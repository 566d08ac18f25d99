"""The term's gradebook as CSV, as a workbook and for Canvas. The CSV's columns are a contract."""

import io
from collections.abc import Collection, Sequence

from grader.course.standing import Standing
from grader.course.term import Transcript
from grader.feedback.text import visible
from grader.i18n import _
from grader.intake import times
from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.model.sums import number, scaled
from grader.publish import canvas


def term_csv(transcripts: Sequence[Transcript]) -> bytes:
    """A last column names each student's outdated scores, if there are any."""
    first = transcripts[0]
    rows = [["student", *map(spreadsheet_safe, [*first.standings, *_totals(first)]), "outdated"]]
    for transcript in transcripts:
        cells = [_word(standing) or number(standing.score) for standing in transcript.standings.values()]
        cells += [
            spreadsheet_safe(cell) if isinstance(cell, str) else number(cell) for cell in _totals(transcript).values()
        ]
        rows.append([spreadsheet_safe(transcript.student), *cells, spreadsheet_safe(_outdated(transcript))])
    return csv_bytes(rows if any(row[-1] for row in rows[1:]) else [row[:-1] for row in rows])


def term_xlsx(transcripts: Sequence[Transcript]) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import Font

    workbook = Workbook(write_only=True)
    grades, assignments = workbook.create_sheet("grades"), workbook.create_sheet("assignments")

    def text(value: str, font: Font | None = None) -> Cell:
        cell = WriteOnlyCell(grades, visible(value))
        cell.data_type = "s"  # or else a name that starts with = would be a formula
        if font:
            cell.font = font
        return cell

    bold, first = Font(bold=True), transcripts[0].standings
    grades.freeze_panes = "C2"
    for column, width in ("A", 14), ("B", 28):
        grades.column_dimensions[column].width = assignments.column_dimensions[column].width = width
    headings = (
        "student",
        "name",
        "section",
        *first,
        *_totals(transcripts[0]),
        "dropped",
        "grace days left",
        "outdated",
    )
    grades.append([text(heading, bold) for heading in headings])
    for transcript in transcripts:
        who = map(text, (transcript.student, transcript.person.name, transcript.person.section))
        scores = [_word(standing) or standing.score for standing in transcript.standings.values()]
        totals = [text(cell) if isinstance(cell, str) else cell for cell in _totals(transcript).values()]
        grades.append(
            [
                *who,
                *scores,
                *totals,
                text(", ".join(sorted(transcript.dropped))),
                transcript.grace_left,
                text(_outdated(transcript)),
            ]
        )
    categories = {part.name: part.category for part in transcripts[0].parts if part.name}
    more = ("category", "category's weight") if categories else ()
    assignments.append([text(heading, bold) for heading in ("assignment", "title", "maximum", "weight", *more)])
    for id_, standing in first.items():
        mark_scheme, entry = standing.rules.mark_scheme, standing.rules.homework.entry
        category = [text(entry.category), categories[entry.category].weight] if entry.category else []
        assignments.append([text(id_), text(mark_scheme.title), mark_scheme.max_score or None, entry.weight, *category])
    data = io.BytesIO()
    workbook.save(data)
    return data.getvalue()


def canvas_csv(transcripts: Sequence[Transcript], left_out: Collection[str] = ()) -> tuple[bytes, list[str]]:
    """Returns the file and warnings. An open assignment has a column once it is graded and shows hidden results."""
    columns: dict[str, tuple[str, float]] = {}
    warnings = []
    for id_, standing in transcripts[0].standings.items():
        entry, mark_scheme = standing.rules.homework.entry, standing.rules.mark_scheme
        title = entry.canvas or mark_scheme.title
        if not (mark_scheme.max_score and standing.rules.homework.is_open(times.now())):
            continue
        if not any(transcript.standings[id_].rules.hidden_shown for transcript in transcripts):
            warnings.append(_("The file for Canvas leaves out {id}, whose hidden results are withheld.").format(id=id_))
            continue
        if any(transcript.standings[id_].outdated for transcript in transcripts):
            warnings.append(_("The file for Canvas leaves out {id}, which has outdated scores.").format(id=id_))
            continue
        if canvas.ignored(title) or title in (other for other, _points in columns.values()):
            warning = _("Canvas cannot use the column `{column}`. Give {id} another with `canvas` in the course file.")
            warnings.append(warning.format(column=title, id=id_))
        columns[id_] = title, entry.points or mark_scheme.max_score
    rows = [
        [*canvas.HEADINGS, *(spreadsheet_safe(title) for title, _points in columns.values())],
        ["Points Possible", "", "", "", "", *(number(points) for _title, points in columns.values())],
    ]
    for transcript in transcripts:
        cells = [_for_canvas(transcript.standings[id_], points) for id_, (_title, points) in columns.items()]
        if transcript.student not in left_out:
            rows.append([*canvas.identity(transcript.person), *cells])
    return csv_bytes(rows), warnings


def _totals(transcript: Transcript) -> dict[str, float | str | None]:
    """Returns the cells after the assignments', by their headings."""
    letter = {} if transcript.letter is None else {"letter": transcript.letter}
    return {**transcript.categories, "total": transcript.total, **letter}


def _for_canvas(standing: Standing, points: float) -> str:
    if standing.rules.excused:
        return "EX"
    if standing.score is None or not standing.rules.hidden_shown:
        return ""
    return number(scaled(standing.score, standing.sum.max_score, points))


def _outdated(transcript: Transcript) -> str:
    return ", ".join(id_ for id_, standing in transcript.standings.items() if standing.outdated)


def _word(standing: Standing) -> str:
    return standing.status if standing.status in ("unfinished", "excused") else ""
