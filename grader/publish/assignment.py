"""Writes one assignment's output folder from the store: first its gradebooks, then its pages."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import PurePosixPath
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from grader.assignment.exercise import Exercise
from grader.course.assessment import UNKNOWN_TIME
from grader.course.changes import saved_scores, score_changes
from grader.course.filing import Filing
from grader.disk import safe_name
from grader.feedback.making import ungraded
from grader.feedback.page import draw
from grader.feedback.record import Feedback
from grader.feedback.text import command_line
from grader.i18n import _, localised
from grader.intake import times
from grader.intake.files import StudentFiles
from grader.intake.people import Student
from grader.progress import progress_bar, waiting
from grader.publish import canvas, history, moodle
from grader.publish.dashboard import navigation, write_dashboard
from grader.publish.folder import DASHBOARD, GRADES, INSTRUCTOR, SOURCES, OutputFolder, file_names
from grader.publish.gradebook import Gradebook, grades_csv, grades_json
from grader.publish.pages import as_worded_now, banner_of, without_verdict
from grader.publish.written import written_answers
from grader.records import attempts, marks, results
from grader.records.history import revisions


class Uploads(Struct, frozen=True):
    """What the platform's gradebook needs."""

    points: float | None = None
    canvas: str | None = None
    worksheet: moodle.FilledWorksheet | None = None


class Publication:
    """The whole class as it stands now, whichever download came last."""

    def __init__(self, filing: Filing, exercise: Exercise, folder: OutputFolder, uploads: Uploads) -> None:
        self._filing, self._folder, self._uploads, self._now = filing, folder, uploads, times.now()
        homework = filing.term.course.assignments[filing.assignment]
        opens = None if homework.is_open(self._now) else homework.opens
        self._opens = times.shown(opens, filing.term.course.zone) if opens else ""
        """Until this time, nothing that is meant for students or their LMS tells of the assignment."""
        transcripts = filing.term.enrolled(now=self._now, about=filing.assignment)
        self.standings = {transcript.student: transcript.standings[filing.assignment] for transcript in transcripts}
        self._withheld = {key for key, standing in self.standings.items() if not standing.rules.hidden_shown}
        rows, mark_scheme = filing.rows(transcripts), transcripts[0].standings[filing.assignment].rules.mark_scheme
        self._mark_scheme, self.scores = mark_scheme, saved_scores(rows)
        moved = score_changes(folder.state.scores, self.scores, _(filing.GONE))
        self.book = Gradebook(
            exercise, mark_scheme.max_score, rows, file_names(self.scores), moved, filing.intake.set_aside
        )
        self._for_lms = self._as_the_lms_knows_it()
        self.to_upload: list[str] = []
        self.warnings = filing.warnings() + list(self._about_the_class())

    def write_gradebooks(self) -> None:
        book, for_lms, uploads = self.book, self._for_lms, self._uploads
        if self.scores != self._folder.state.scores:
            self._folder.withdraw_gradebooks()
        for_upload = {}
        if self.standings.keys() - self._withheld and not self._opens:
            in_canvas = (row.platform == "canvas" or (row.person and row.person.canvas_id) for row in for_lms.students)
            if uploads.canvas or any(in_canvas):
                column = uploads.canvas or localised(book.exercise.assignment.title)
                for_upload[canvas.FILE] = canvas.gradebook(for_lms, column, uploads.points or book.max_score)
            if uploads.worksheet:
                for_upload[moodle.WORKSHEET] = uploads.worksheet.filled(for_lms)
        files = {GRADES: grades_csv(book), "grades.json": grades_json(book)}
        for name, (data, warnings) in for_upload.items():
            files[name] = data
            self.to_upload.append(name)
            self.warnings += warnings
        for name, data in files.items():
            with self._folder.whole(name) as stream:
                stream.write(data)

    def write_pages(self, *, sources: bool) -> None:
        """Writes the students' pages and the dashboard.

        `sources` adds exactly what was graded, as plagiarism checkers want it.
        """
        book, folder, term = self.book, self._folder, self._filing.term
        own_rows = book.students
        if self._withheld:
            own_rows = self._filing.rows(term.enrolled(as_student=True, now=self._now, about=self._filing.assignment))
        written: set[int] = set()
        with term.store.reading() as db, progress_bar(_("Pages"), len(own_rows), "students") as bar:
            for row, own in zip(book.students, own_rows, strict=True):
                self._write_both(db, row, own)
                bar.update()
                # A team's work is written once, or its members would seem to have copied from each other.
                if sources and row.attempt not in written and (work := attempts.submission_of(db, row.attempt)):
                    written.add(row.attempt)
                    for path, data in work.project.items():
                        folder.write(f"{SOURCES}/{book.file_names[row.key]}/{path}", data)
            # A course has a command for its history, which has more than one assignment's marks.
            if term.course.assignments[self._filing.assignment].is_plain and (changes := revisions(db)):
                folder.write(history.FILE, history.history_csv(changes))
        with waiting(_("Writing the files")), folder.whole(DASHBOARD) as stream:
            write_dashboard(book, stream)
        if not self._opens and any(row.platform == "moodle" for row in self._for_lms.students):
            with waiting(_("Writing the files")), folder.whole(moodle.FEEDBACK_ZIP) as stream:
                self.warnings += moodle.write_feedback_zip(self._for_lms, self._uploads.worksheet, folder.path, stream)
            self.to_upload.append(moodle.FEEDBACK_ZIP)

    def _write_both(self, db: Connection, row: Student, own: Student) -> None:
        """Writes a student's two pages. `own` is the row as the student may see it."""
        book, title = self.book, localised(self.book.exercise.assignment.title)
        opened = cache(partial(results.feedback, db))

        def view(of: Student, name: results.PageName) -> Feedback:
            if of.verdict and (views := opened(of.attempt)):
                return as_worded_now(views(name), book.exercise)
            return without_verdict(title, of, self._files(db, of) if name == "detail" else None)

        if self._opens:
            closed = _("This activity is not open yet. Come back at {time}.").format(time=self._opens)
            page = draw(ungraded(self._filing.term.course.settings.title, closed))
        else:
            page = draw(view(own, "public_page" if row.key in self._withheld else "page"), own.sum)
        self._folder.write(book.page(row), page.encode(errors="replace"))
        top, panel = navigation(row, f"../{DASHBOARD}"), self._written(db, row)
        page = draw(view(row, "detail"), row.sum, banner=banner_of(row), top=top, panel=panel)
        self._folder.write(book.detail(row), page.encode(errors="replace"))

    def _written(self, db: Connection, row: Student) -> str:
        """Draws a student's written answers. Those that the page cannot hold go into a folder beside it."""
        documents = attempts.documents_of(db, row.attempt)

        def address(path: str) -> str:
            file = PurePosixPath(path)
            name = f"{list(documents).index(path) + 1}-{safe_name(file.stem)}{file.suffix.lower()}"
            beside = f"{self.book.file_names[row.key]}.files/{name}"
            self._folder.write(f"{INSTRUCTOR}/{beside}", documents[path])
            return quote(beside, errors="replace")

        return written_answers(documents, address, self._mark_scheme)

    def _files(self, db: Connection, row: Student) -> dict[str, bytes]:
        """The store has no files of an attempt in which none could be chosen, but the download may."""
        if work := attempts.submission_of(db, row.attempt):
            return work.project
        registry = self.book.exercise.registry
        entries = self._filing.intake.entries.get(self._filing.in_download.get(row.key, row).key, [])
        with suppress(Exception):  # whatever stops this has stopped the grading too, and is the reason on the page
            sources = StudentFiles(entries, registry, registry.suffixes).sources
            return {str(file.path): file.data for file in sources if not file.problem}
        return {}

    def _as_the_lms_knows_it(self) -> Gradebook:
        """Has only final scores: none that is withheld, outdated or perhaps another person's."""
        rows, names = [], {}
        for row in self.book.students:
            if theirs := self._filing.on_platform(row):
                held = row.outdated or row.key in self._withheld or row.key in self._filing.term.disputed
                rows.append(replace(theirs, sum=replace(row.sum, automatic=None, override=None)) if held else theirs)
                names[theirs.key] = self.book.file_names[row.key]
        return replace(self.book, students=rows, file_names=names)

    def _about_the_class(self) -> Iterator[str]:
        term = self._filing.term
        if self._opens:
            warning = _(
                "{id} opens only at {time}. Until then, there is no feedback for students and nothing to upload."
            )
            yield warning.format(id=self._filing.assignment, time=self._opens)
        if self._withheld:
            warning = _(
                "Hidden results are withheld from {count} students, and their grades are in no file for uploading."
            )
            yield warning.format(count=len(self._withheld))
        candidates = (assessed for standing in self.standings.values() for assessed in standing.candidates)
        if undated := next((assessed.attempt.id for assessed in candidates if assessed.excluded == UNKNOWN_TIME), None):
            command = command_line(
                "grade", "course", "amend", str(term.course.file), str(undated), "--time", times.EXAMPLE
            )
            yield _("Give each late attempt its time, as in: {command}").format(command=command)
        with term.store.reading() as db:
            groups = {
                given.mark.target
                for given in marks.all_marks(db, assignment=self._filing.assignment)
                if given.for_group
            }
        for group in sorted(groups - {mark.target for row in self.book.students for mark in row.sum.marks}):
            yield _("Nobody is in the group `{group}` of marks.csv.").format(group=group)
