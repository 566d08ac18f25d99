"""Grades the attempts that wait in the store, on the batch's workers. Each result is committed as it arrives."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NoReturn

from tqdm import tqdm

from grader.assignment.exercise import Exercise
from grader.errors import UsageError
from grader.grading.grade import grade_submission
from grader.i18n import _, localised
from grader.intake.people import Graded
from grader.model.project import Submission
from grader.records import attempts, results
from grader.records.database import Store
from grader.records.facts import WAITING, Scale
from grader.records.workers.feeding import grade_each
from grader.records.workers.work import Job, Pool


def scale_of(exercise: Exercise, *, require_sandbox: bool = False) -> Scale:
    """Grades the reference, to learn what the assignment is worth."""
    assignment = exercise.assignment
    automatic = automatic_max(exercise, require_sandbox=require_sandbox)
    return Scale(localised(assignment.title), automatic, assignment.by_hand)


def grade_waiting(store: Store, assignment: str, job: Job, pool: Callable[[], Pool]) -> int:
    """Returns how many were run. Equal work is run once."""
    alike = defaultdict(list)
    with store.writing() as db:
        for attempt in attempts.in_state(db, WAITING, assignment):
            if not results.reuse(db, attempt.id, job):
                alike[attempt.submission].append(attempt.id)

    def work() -> Iterator[tuple[list[int], Submission]]:
        for ids in alike.values():
            with store.reading() as db:
                submission = attempts.submission_of(db, ids[0])
            assert submission
            yield ids, submission

    graded = 0
    with progress_bar(len(alike)) as progress:
        for ids, outcome in grade_each(work(), pool):
            with store.writing() as db:
                for id_ in ids:
                    results.finish(db, id_, job, outcome)
            graded += isinstance(outcome, Graded)
            progress.update()
    return graded


def automatic_max(exercise: Exercise, *, require_sandbox: bool = False) -> float:
    """Grading the reference also shows a broken assignment or sandbox once, not once for each student."""
    if exercise.recording:
        message = _("{file} is a student copy. Grade with the original assignment and its hidden cases.")
        raise UsageError(message.format(file=exercise.file))
    return grade_submission(exercise, exercise.reference, require_sandbox=require_sandbox).max_score


def progress_bar(total: int) -> "tqdm[NoReturn]":
    width = (shutil.get_terminal_size().columns or 80) - 1  # tqdm draws nothing where a terminal claims no size
    return tqdm(total=total, unit=" submissions", disable=None, leave=False, ncols=width, nrows=24)
