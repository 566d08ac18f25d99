"""Grades the attempts that wait in the store, on the batch's workers. Each result is committed as it arrives."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from grader.assignment.exercise import Exercise
from grader.classroom.batch import automatic_max
from grader.classroom.coordinator import WAKE_SECONDS, outcome_of, progress_bar
from grader.classroom.records import Graded, Outcome
from grader.classroom.workers.work import Job, Pool
from grader.course.records import WAITING, Scale
from grader.course.store import attempts, results
from grader.course.store.database import Store
from grader.i18n import localised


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
    running: dict[Future[Outcome], list[int]] = {}
    queue, graded = list(reversed(alike.values())), 0
    with progress_bar(len(queue)) as progress:
        while queue or running:
            while queue and len(running) < pool().appetite:
                ids = queue.pop()
                with store.reading() as db:
                    submission = attempts.submission_of(db, ids[0])
                assert submission
                running[pool().submit(submission)] = ids
            for future in wait(running, WAKE_SECONDS, FIRST_COMPLETED).done:
                outcome = outcome_of(future)
                with store.writing() as db:
                    for id_ in running.pop(future):
                        results.finish(db, id_, job, outcome)
                graded += isinstance(outcome, Graded)
                progress.update()
    return graded
