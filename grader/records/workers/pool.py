"""Starts the workers for one assignment, on this machine or on a cluster."""

import os
from contextlib import AbstractContextManager

from grader.assignment.catalogue import selector
from grader.assignment.exercise import Exercise
from grader.records.fingerprint import fingerprint
from grader.records.workers.cluster import cluster_pool
from grader.records.workers.local import local_pool
from grader.records.workers.work import Job, Pool
from grader.sandbox.cores import cores

SPARE_SECONDS = 180
"""More than a plugin gets, so that one that can be interrupted is named before its worker is killed."""


def job_for(exercise: Exercise, *, require_sandbox: bool = False, public_too: bool = False) -> Job:
    shown = exercise.id if selector(exercise) == exercise.id else exercise.file.name
    return Job(os.fsencode(exercise.file.absolute()), shown, fingerprint(exercise), require_sandbox, public_too)


def open_pool(
    job: Job, exercise: Exercise, workers: int | None = None, scheduler: str | None = None
) -> AbstractContextManager[Pool]:
    deadline = SPARE_SECONDS + 4 * len(exercise.cases) * exercise.assignment.limits.seconds
    if scheduler:
        return cluster_pool(job, exercise, scheduler, deadline)
    return local_pool(job, workers or cores(), deadline)
