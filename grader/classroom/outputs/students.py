"""What is written for each student: their page, the instructor's version of it, and their source."""

import re
from contextlib import suppress
from pathlib import Path

from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.students import Intake
from grader.classroom.intake.tree import Unusable
from grader.classroom.outputs.folder import SOURCES, Folder
from grader.classroom.outputs.gradebook import Gradebook
from grader.classroom.records import FAULT, Student, number
from grader.classroom.store import Store
from grader.i18n import _, localised
from grader.reports.templating import environment

TEMPLATES = Path(__file__).with_name("templates")
OURS = (FAULT, "cannot-run", "unmatched")
"""Causes whose reasons name the instructor's files or other students."""


def write_pages(book: Gradebook, store: Store, folder: Folder) -> None:
    for student in book.students:
        page, detail = store.pages(student.result_key) if student.verdict else (_ungraded(book, student), b"")
        if student.override:
            text = _("Your instructor set your score to {score} out of {max_score}.")
            page = _with_banner(page, text.format(score=number(student.score), max_score=number(book.max_score)))
        folder.write(book.page(student), page)
        if name := book.detail(student):
            folder.write(name, _with_banner(detail, _("For the instructor only: this page shows the hidden cases.")))


def _ungraded(book: Gradebook, student: Student) -> bytes:
    assert student.problem
    reason = _("This is no fault of your work.") if student.problem.cause in OURS else student.problem.reason
    page = environment(TEMPLATES).get_template("ungraded.html")
    return page.render(title=localised(book.exercise.assignment.title), reason=reason).encode(errors="replace")


def _with_banner(page: bytes, text: str) -> bytes:
    """Added here, so that a stored page stays valid when an override changes."""
    banner = f'<p class="card" role="note"><strong>{text}</strong></p>'.encode()
    return re.sub(rb"<body[^>]*>", lambda body: body[0] + banner, page, count=1)


def write_sources(book: Gradebook, intake: Intake, chooser: Chooser, folder: Folder) -> None:
    """Exactly what was graded, as plagiarism checkers want it."""
    for key, entries in intake.entries.items():
        with suppress(Unusable):  # the gradebook gives the reason
            submission, _path, _notes = chooser.choose(entries)
            for name, data in (submission.files | {submission.name: submission.source}).items():
                folder.write(f"{SOURCES}/{book.file_names[key]}/{name}", data)
