"""An assignment, opened and proved ready to be served, and the proof that students' code is kept from the course."""

from contextlib import suppress

from grader.assignment.exercise import Exercise
from grader.course.course import Course, CourseAssignment
from grader.errors import UsageError
from grader.grading.doctor import readable
from grader.i18n import _
from grader.intake.choosing import Chooser
from grader.records import scales
from grader.records.database import Store
from grader.records.queue import scale_of
from grader.records.workers.cluster import files_of
from grader.records.workers.pool import job_for
from grader.server.watching import WatchedFiles


class ServedAssignment:
    def __init__(self, store: Store, homework: CourseAssignment) -> None:
        self.id, self.exercise = homework.id, Exercise(homework.file)
        self.files = WatchedFiles(files_of(self.exercise))
        self.job = job_for(self.exercise, require_sandbox=True, public_too=True)
        self.chooser = Chooser(self.exercise)
        self.scale = scale_of(self.exercise, require_sandbox=True)
        with store.writing() as db:
            scales.save(db, self.id, self.scale)

    def stubs(self) -> dict[str, str]:
        found = {}
        for language in self.exercise.languages:
            with suppress(UsageError):
                found[self.exercise.stub_name(language)] = self.exercise.stub(language)
        return found

    def starting_files(self) -> dict[str, bytes]:
        """Returns the files that `grade start` would write."""
        return self.exercise.assignment.helper_files() | {name: text.encode() for name, text in self.stubs().items()}


def require_private(course: Course) -> None:
    """The sandbox must let Python read its own library, so a course that is kept in there would be open to all."""
    files = [*course.own_files(), *(homework.file for homework in course.assignments.values())]
    if exposed := readable([file.resolve() for file in files]):
        message = _("Students' code could read {file}. Move the course to a folder of its own, and see `grade doctor`.")
        raise UsageError(message.format(file=exposed[0]))
