"""Writes a graded class into its folder: pages, gradebooks, the dashboard and the files to upload."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.feedback.page import draw
from grader.feedback.record import Feedback
from grader.feedback.storing import decode
from grader.i18n import localised
from grader.intake.choosing import Chooser
from grader.intake.files import StudentFiles
from grader.intake.people import Student
from grader.intake.students import Intake
from grader.intake.tree import Unusable
from grader.publish import canvas, moodle
from grader.publish.dashboard import navigation, write_dashboard
from grader.publish.folder import GRADES, SOURCES, Folder
from grader.publish.gradebook import Gradebook, grades_csv, grades_json
from grader.publish.pages import whose, without_verdict

DASHBOARD = "index.html"

Pages = Callable[[Student], tuple[bytes, bytes]]
"""A graded student's encoded Feedback, and the staff's, which is empty if it is the same."""
Sources = Callable[[Student], dict[str, bytes]]
"""By name, the source files of a student who has no verdict."""


class Uploads(Struct, frozen=True):
    """What the platform's gradebook needs."""

    points: float | None = None
    canvas: str | None = None
    worksheet: moodle.Worksheet | None = None


def publish(
    book: Gradebook,
    folder: Folder,
    pages: Pages,
    sources: Sources,
    uploads: Uploads,
    shown: Sequence[Student] | None = None,
) -> tuple[list[str], list[str]]:
    """Returns the files that are for uploading, and warnings.

    While hidden results are withheld, `shown` has each student as they may see themselves, and no grade is uploaded.
    """
    _write_pages(book, folder, pages, sources, shown)
    platforms = {student.platform for student in book.students}
    for_upload = {}
    if shown is None and (uploads.canvas or "canvas" in platforms):
        column = uploads.canvas or localised(book.exercise.assignment.title)
        for_upload[canvas.FILE] = canvas.gradebook(book, column, uploads.points or book.max_score)
    if shown is None and uploads.worksheet:
        for_upload[moodle.WORKSHEET] = uploads.worksheet.filled(book)
    files = {GRADES: grades_csv(book), "grades.json": grades_json(book)}
    for name, data in (files | {name: data for name, (data, _warnings) in for_upload.items()}).items():
        with folder.whole(name) as stream:
            stream.write(data)
    with folder.whole(DASHBOARD) as stream:
        write_dashboard(book, stream)
    names = list(for_upload)
    warnings = [warning for _data, each in for_upload.values() for warning in each]
    if "moodle" in platforms:
        with folder.whole(moodle.FEEDBACK_ZIP) as stream:
            warnings += moodle.write_feedback_zip(book, uploads.worksheet, folder.path, stream)
        names.append(moodle.FEEDBACK_ZIP)
    return names, warnings


def _write_pages(
    book: Gradebook, folder: Folder, pages: Pages, sources: Sources, shown: Sequence[Student] | None
) -> None:
    title = localised(book.exercise.assignment.title)

    def views(student: Student) -> tuple[Feedback, Feedback]:
        """The student's and the staff's."""
        if not student.verdict:
            files = sources(student) if student.handed_in else None
            return without_verdict(title, student), without_verdict(title, student, files)
        page, detail = pages(student)
        return decode(page), decode(detail or page)

    for student in book.students:
        own, staff = views(student)
        html = draw(staff, student.sum, whose=whose(student), top=navigation(student, f"../{DASHBOARD}"))
        folder.write(book.detail(student), html.encode(errors="replace"))
        if shown is None:
            folder.write(book.page(student), draw(own, student.sum).encode(errors="replace"))
    for student in shown or ():
        own = decode(pages(student)[0]) if student.verdict else without_verdict(title, student)
        folder.write(book.page(student), draw(own, student.sum).encode(errors="replace"))


def sources_in(intake: Intake, exercise: Exercise, student: Student) -> dict[str, bytes]:
    try:
        handed_in = StudentFiles(intake.entries.get(student.key, []), exercise.registry, exercise.registry.suffixes)
    except Exception:  # whatever stops this has stopped the grading too, and is the reason on the page
        return {}
    return {str(file.path): file.data for file in handed_in.sources if not file.problem}


def write_sources(book: Gradebook, intake: Intake, chooser: Chooser, folder: Folder) -> None:
    """Writes exactly what was graded, as plagiarism checkers want it."""
    for key, entries in intake.entries.items():
        with suppress(Unusable):  # the gradebook gives the reason
            submission, _path, _notes = chooser.choose(entries)
            for name, data in (submission.files | {submission.name: submission.source}).items():
                folder.write(f"{SOURCES}/{book.file_names[key]}/{name}", data)
