"""Grades the attempts that wait in the store, on the batch's workers. Each result is committed as it arrives."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from grader.assignment.exercise import Exercise
from grader.classroom.batch import automatic_max
from grader.classroom.coordinator import progress_bar
from grader.classroom.records import Graded
from grader.classroom.workers.feeding import grade_each
from grader.classroom.workers.work import Job, Pool
from grader.course.records import WAITING, Scale
from grader.course.store import attempts, results
from grader.course.store.database import Store
from grader.i18n import localised
from grader.model.project import Submission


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
