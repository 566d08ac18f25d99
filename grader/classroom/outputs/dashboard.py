"""index.html: the class at a glance, for the instructor."""

import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import IO

from msgspec import Struct

from grader.classroom.outputs.gradebook import Gradebook
from grader.classroom.records import Student, number
from grader.i18n import localised
from grader.reports.templating import environment

HERE = Path(__file__).parent
BINS = 10
FIRST_ROWS = 200
"""More rows than this wait for a search or a click, which keeps a huge class quick."""


class Cause(Struct, frozen=True):
    code: str
    title: str
    count: int
    example: Student


def causes(students: list[Student]) -> list[Cause]:
    """The class by root cause, the commonest first."""
    groups = defaultdict(list)
    for student in students:
        if student.verdict and student.verdict.findings:
            groups[student.cause].append((student, student.verdict))
    found = []
    for code, group in groups.items():
        title = statistics.mode(verdict.findings[0].title for _student, verdict in group)
        # The clearest example has the usual form of the mistake, a line to point at, and no other mistake.
        example, _verdict = min(
            group, key=lambda each: (each[1].findings[0].title != title, not each[1].excerpt, len(each[1].findings))
        )
        found.append(Cause(code, title or code, len(group), example))
    return sorted(found, key=lambda cause: (-cause.count, cause.code))


def histogram(scores: list[float], max_score: float) -> list[tuple[str, int]]:
    """Each bin's lower edge and count. Full marks have a bin of their own."""
    counts = Counter(int(BINS * score / max_score + 1e-9) for score in scores)
    return [(number(max_score * at / BINS), counts[at]) for at in range(BINS + 1)]


def write_dashboard(book: Gradebook, stream: IO[bytes]) -> None:
    verdicts = [student.verdict for student in book.students if student.verdict]
    scores = [student.score for student in book.students if student.score is not None]
    failures = Counter(at for verdict in verdicts for at in verdict.failed)
    cases = [(case, len(verdicts) - failures[at]) for at, case in enumerate(book.exercise.cases)]
    template = environment(HERE / "templates", HERE / "static").get_template("dashboard.html")
    pieces = template.generate(
        book=book,
        title=localised(book.exercise.assignment.title),
        graded=len(verdicts),
        full_marks=scores.count(book.max_score),
        median=statistics.median(scores) if scores else None,
        mean=statistics.fmean(scores) if scores else None,
        bins=histogram(scores, book.max_score),
        causes=causes(book.students),
        cases=sorted(cases, key=lambda each: each[1]),
        statuses=Counter(student.status for student in book.students),
        unprotected=sorted({name for verdict in verdicts for name in verdict.unprotected}),
        first_rows=FIRST_ROWS,
        figure=number,
    )
    stream.writelines(piece.encode(errors="replace") for piece in pieces)
