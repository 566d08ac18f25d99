"""Takes each student from the download to a verdict: from the store if it is there, or else from a worker."""

from collections.abc import Callable, Iterator

from grader.intake.choosing import Chooser, misread
from grader.intake.people import Outcome, Problem, Student, Verdict
from grader.intake.students import Intake
from grader.intake.tree import Unusable
from grader.model.project import Submission
from grader.publish.ledger import Store
from grader.records.fingerprint import digest
from grader.records.queue import progress_bar
from grader.records.workers.feeding import grade_each
from grader.records.workers.work import Job, Pool


class Coordinator:
    """Grades a class, holding only the sources that are being graded, so that memory does not grow with their size."""

    def __init__(self, job: Job, store: Store, pool: Callable[[], Pool]) -> None:
        self._job, self._store, self._pool = job, store, pool
        self._fingerprint = digest(job.fingerprint)
        self._waiting: dict[str, list[Student]] = {}
        self.graded = self.reused = 0

    def grade_all(self, intake: Intake, chooser: Chooser) -> None:
        students = [student for student in intake.students if student.handed_in]
        self._progress = progress_bar(len(students))
        with self._progress:
            for key, outcome in grade_each(self._ungraded(students, intake, chooser), self._pool):
                self._finish(key, outcome)

    def _ungraded(self, students: list[Student], intake: Intake, chooser: Chooser) -> Iterator[tuple[str, Submission]]:
        """The work that needs a worker, with the key of its result. The rest is settled on the way."""
        for student in students:
            try:
                submission, student.file, notes = chooser.choose(intake.entries[student.key])
            except Unusable as error:
                student.problem = Problem(error.cause, str(error))
                self._progress.update()
                continue
            student.notes += notes
            student.source_digest = digest(submission)
            key = student.result_key = digest((student.source_digest, self._fingerprint, self._job.selector))
            known = self._store.verdict(key)
            if known and not (known.unprotected and self._job.require_sandbox):
                _set_verdict(student, known)
                self.reused += 1
                self._progress.update()
            elif key in self._waiting:
                self._waiting[key].append(student)
                self.reused += 1
            else:
                self._waiting[key] = [student]
                yield key, submission

    def _finish(self, key: str, outcome: Outcome) -> None:
        if not isinstance(outcome, Problem):  # a fault is never stored, so the next run tries again
            self._store.save(key, self._fingerprint, outcome)
            self.graded += 1
        for student in self._waiting.pop(key):
            if isinstance(outcome, Problem):
                student.problem = outcome
            else:
                _set_verdict(student, outcome.verdict)
            self._progress.update()


def _set_verdict(student: Student, verdict: Verdict) -> None:
    student.problem = misread(student.file, verdict)
    student.verdict = None if student.problem else verdict
    student.notes += verdict.notes
