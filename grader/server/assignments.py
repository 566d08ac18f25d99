"""An assignment, opened and proved ready to be served, and the proof that students' code is kept from the course."""

import os
from contextlib import suppress
from pathlib import Path

from markupsafe import Markup

from grader.assignment.exercise import Exercise
from grader.course.course import Course, CourseAssignment
from grader.disk import zipped
from grader.errors import UsageError
from grader.grading.doctor import readable
from grader.i18n import _, current_language
from grader.intake.choosing import Chooser
from grader.publish.task import task_html
from grader.records import mark_schemes
from grader.records.database import Store
from grader.records.workers.cluster import files_of
from grader.records.workers.pool import job_for
from grader.server.watching import WatchedFiles


class ServedAssignment:
    def __init__(self, store: Store, homework: CourseAssignment) -> None:
        self.id, self.exercise = homework.id, Exercise(homework.file)
        with self.exercise.located():
            self.exercise.task.require_whole()
        self._tasks: dict[str, Markup] = {}
        self.files = WatchedFiles(_watched(self.exercise))
        self.job = job_for(self.exercise, require_sandbox=True, public_too=True)
        self.chooser = Chooser(self.exercise)
        self.mark_scheme = mark_schemes.mark_scheme_of(self.exercise, require_sandbox=True)
        with store.writing() as db:
            mark_schemes.save(db, self.id, self.mark_scheme)

    def task(self) -> Markup:
        """Returns the statement with its points and examples, in the reader's language."""
        if (language := current_language()) not in self._tasks:
            self._tasks[language] = task_html(self.exercise, self.mark_scheme)
        return self._tasks[language]

    def stubs(self) -> dict[str, str]:
        """Returns the text of each source file that students fill in."""
        found: dict[str, str] = {}
        for language in self.exercise.languages:
            with suppress(UsageError):
                files = self.exercise.starting_files(language).items()
                found |= {path: language.text(data) for path, data in files if path.endswith(language.suffixes)}
        return found

    def starting_files(self) -> dict[str, bytes]:
        """Returns the files that `grade start` would write. A project comes as a zip, which keeps its folders."""
        stubs = self.exercise.stubs
        found: dict[str, bytes] = {}
        for language in self.exercise.languages:
            with suppress(UsageError):
                files = stubs.handed_out(language)
                found |= {f"{self.id}.zip": zipped(files)} if stubs.is_project(language) else files
        return found or stubs.given


def _watched(exercise: Exercise) -> list[Path]:
    """Lists the files whose edits reload an assignment. A new test or given file is an edit too.

    The assignment's own folder gains files for many other reasons, so there only the types that it gathers count.
    """
    files, shared = files_of(exercise), Path(os.path.abspath(exercise.file)).parents
    folders = {folder for file in files for folder in Path(os.path.abspath(file)).parents} - {*shared}
    alone = ("plugins", "statement", *(() if exercise.solution.work else ("reference",)))
    gathered = {file.suffix for key, file in exercise.named_files.items() if key[0] not in alone and file.suffix}
    return [*files, *exercise.task.paths, *folders, *(shared[0] / f"*{suffix}" for suffix in gathered)]


def require_private(course: Course) -> None:
    """The sandbox must let Python read its own library, so a course that is kept in there would be open to all."""
    files = [*course.own_files(), *(homework.file for homework in course.assignments.values())]
    if exposed := readable([file.resolve() for file in files]):
        message = _("Students' code could read {file}. Move the course to a folder of its own, and see `grade doctor`.")
        raise UsageError(message.format(file=exposed[0]))
