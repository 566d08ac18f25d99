"""Takes each student from the download to a verdict: from the store if it is there, or else from a worker."""

import shutil
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import NoReturn

from tqdm import tqdm

from grader.classroom.fingerprint import digest
from grader.classroom.intake.choosing import Chooser, misread
from grader.classroom.intake.students import Intake
from grader.classroom.intake.tree import Unusable
from grader.classroom.records import FAULT, Outcome, Problem, Student, Verdict
from grader.classroom.store import Store
from grader.classroom.workers.work import Job, Pool
from grader.model.verdicts import Submission

WAKE_SECONDS = 0.5
"""On Windows, Ctrl-C does not interrupt a wait."""


class Coordinator:
    """Grades a class, holding only the sources that are being graded, so that memory does not grow with their size."""

    def __init__(self, job: Job, store: Store, pool: Callable[[], Pool]) -> None:
        self._job, self._store, self._pool = job, store, pool
        self._fingerprint = digest(job.fingerprint)
        self._running: dict[Future[Outcome], str] = {}
        self._waiting: dict[str, list[Student]] = {}
        self.graded = self.reused = 0

    def grade_all(self, intake: Intake, chooser: Chooser) -> None:
        students = [student for student in intake.students if student.handed_in]
        self._progress = progress_bar(len(students))
        with self._progress:
            for student in students:
                try:
                    submission, student.file, notes = chooser.choose(intake.entries[student.key])
                except Unusable as error:
                    student.problem = Problem(error.cause, str(error))
                    self._progress.update()
                else:
                    student.notes += notes
                    self._grade(student, submission)
            while self._running:
                self._collect(WAKE_SECONDS)

    def _grade(self, student: Student, submission: Submission) -> None:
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
            pool = self._pool()
            self._waiting[key] = [student]
            self._running[pool.submit(submission)] = key
            self._collect(0)
            while len(self._running) >= pool.appetite:
                self._collect(WAKE_SECONDS)

    def _collect(self, seconds: float) -> None:
        for future in wait(self._running, seconds, FIRST_COMPLETED).done:
            key, outcome = self._running.pop(future), outcome_of(future)
            if not isinstance(outcome, Problem):  # a fault is never stored, so the next run tries again
                self._store.save(key, self._fingerprint, outcome)
                self.graded += 1
            for student in self._waiting.pop(key):
                if isinstance(outcome, Problem):
                    student.problem = outcome
                else:
                    _set_verdict(student, outcome.verdict)
                self._progress.update()


def progress_bar(total: int) -> "tqdm[NoReturn]":
    width = (shutil.get_terminal_size().columns or 80) - 1  # tqdm draws nothing where a terminal claims no size
    return tqdm(total=total, unit=" submissions", disable=None, leave=False, ncols=width, nrows=24)


def _set_verdict(student: Student, verdict: Verdict) -> None:
    student.problem = misread(student.file, verdict)
    student.verdict = None if student.problem else verdict
    student.notes += verdict.notes


def outcome_of(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except CancelledError:
        raise  # the whole pool is gone
    except Exception as error:  # such as Dask giving up on a task that killed several workers
        return Problem(FAULT, f"The worker failed: {type(error).__name__}: {error}"[:500])
