"""Scores that the instructor sets by hand, in a table that the grader never rewrites."""

import re
from collections import defaultdict
from pathlib import Path

from grader.classroom.matching import id_key
from grader.classroom.records import Override, Student, number
from grader.classroom.tables import csv_bytes, letters, read_table, tidy
from grader.errors import UsageError

FILE = "overrides.csv"
HEADINGS = ("student", "score", "note")


def apply_overrides(file: Path, students: list[Student], max_score: float) -> None:
    if not file.exists():
        file.write_bytes(csv_bytes([HEADINGS]))
    rows = [(line, [tidy(cell) for cell in cells]) for line, cells in read_table(file)]
    if not rows:
        return
    start = next((at for at, (_line, cells) in enumerate(rows) if set(HEADINGS) <= set(map(letters, cells))), None)
    if start is None:
        raise UsageError(f"{file}:{rows[0][0]}: The headings must be {', '.join(HEADINGS)}.")
    headings = [letters(cell) for cell in rows[start][1]]
    by_key = {student.key: student for student in students}
    by_alias = defaultdict(list)
    for student in students:
        for alias in {id_key(each) for each in (student.key, student.id, student.platform_id, student.name) if each}:
            by_alias[alias].append(student)
    for line, cells in rows[start + 1 :]:
        who, score, note = (cells[headings.index(heading)] for heading in HEADINGS)
        found = [by_key[who]] if who in by_key else by_alias[id_key(who)]
        if not found:
            problem = f"There is no student `{who}`. Copy the `student` cell from grades.csv, or remove the row."
        elif len(found) > 1:
            problem = f"`{who}` could be {' or '.join(each.key for each in found[:5])}. Write the one you mean."
        elif found[0].override:
            problem = f"{who} has an override on an earlier line. Keep one of the two."
        elif not re.fullmatch(r"[0-9]+([.,][0-9]{1,2}0*)?", score) or float(score.replace(",", ".")) > max_score:
            problem = f"The score `{score}` must be from 0 to {number(max_score)}, with at most two decimals."
        else:
            # A note typed with commas and no quotes spills into the cells after it.
            spilt = [cell for heading, cell in zip(headings, cells, strict=True) if cell and not heading]
            found[0].override = Override(float(score.replace(",", ".")), ", ".join([note, *spilt]))
            continue
        raise UsageError(f"{file}:{line}: {problem}")
