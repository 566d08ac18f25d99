"""The attempts that wait for a score or for hints. A batch works them all off, and the site takes them in turn.

Nothing is claimed: work waits until its result is committed, so after a kill the next run just goes on.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Select, func, select

from grader.records import attempts, feedback, results, tables
from grader.records.classmates import correct_work
from grader.records.database import Store
from grader.records.facts import FAULTY, GRADED, WAITING, Stage, StoredAttempt
from grader.records.workers.pool import grade_each
from grader.records.workers.protocol import Graded, GradingOutcome, GradingRequest, Job, Pool

AT_ONCE, READ_AT_ONCE = 200, 20
TABLE = tables.attempts


class Pending(Struct, frozen=True):
    stage: Stage
    attempt: int
    student: str
    assignment: str


def pending(db: Connection, assignments: Collection[str]) -> list[Pending]:
    """Returns each student's oldest attempt at each stage, so nobody's backlog hides anyone else's work."""
    query = _queued(TABLE.c.stage, func.min(TABLE.c.id).label("first"), TABLE.c.student, TABLE.c.assignment)
    query = query.where(TABLE.c.assignment.in_(assignments)).group_by(*TABLE.c["stage", "student", "assignment"])
    found = [Pending(Stage(row.stage), row.first, row.student, row.assignment) for row in db.execute(query)]
    return sorted(found, key=lambda task: (task.stage, task.attempt))


def request_for(db: Connection, attempt: int, stage: Stage) -> GradingRequest:
    submission = attempts.submission_of(db, attempt)
    assert submission
    assignment = db.scalars(select(TABLE.c.assignment).filter_by(id=attempt)).one()
    classmates = correct_work(db, assignment) if stage.is_hints else ()
    return GradingRequest(
        submission, hints=stage.is_hints, options=feedback.options_of(db, attempt), classmates=classmates
    )


def save(db: Connection, job: Job, done: Mapping[int, tuple[Stage, GradingOutcome]]) -> None:
    """Takes each attempt's outcome, and the stage for which it was run. Another process may have moved it on."""
    rows = db.execute(select(TABLE.c.id, TABLE.c.stage).where(TABLE.c.id.in_(done)))
    outcomes = {row.id: done[row.id][1] for row in rows if row.stage == done[row.id][0]}
    results.finish(db, job, outcomes)
    for id_, outcome in outcomes.items():
        if isinstance(outcome, Graded) and outcome.exports and _agrees(attempts.get(db, id_), outcome, job):
            feedback.save(db, id_, outcome)
            if outcome.verdict.hints_due:  # equal work may have its hints, but these reports lack them
                db.execute(attempts.UPDATE, {"attempt": id_, "stage": done[id_][0].hints})


def _agrees(stored: StoredAttempt | None, graded: Graded, job: Job) -> bool:
    if not stored or (stored.state, stored.fingerprint) != (GRADED, job.fingerprint):
        return False
    return results.scores_of(graded.verdicts) == results.scores_of((stored.verdict, stored.public))


class Backlog:
    """All of one assignment's work that waits for a score, or else for hints. Equal work is run once."""

    def __init__(self, store: Store, assignment: str, job: Job, *, hints: bool) -> None:
        self._store, self._job = store, job
        has_options = TABLE.c.id.in_(select(tables.feedback.c.attempt))
        query = _queued(TABLE.c.id, TABLE.c.stage, TABLE.c.submission, has_options.label("has_options"))
        query = query.where(TABLE.c.assignment == assignment, (TABLE.c.stage >= Stage.HINTS) == hints)
        with store.writing() as db:
            rows = db.execute(query.order_by(TABLE.c.id)).all()
            plain = [row.id for row in rows if not row.has_options]
            parts = (plain[start : start + AT_ONCE] for start in range(0, len(plain), AT_ONCE))
            reused = {id_ for part in parts for id_ in results.reuse(db, job, part)}
            self._classmates = correct_work(db, assignment) if hints and rows else ()
        alike = defaultdict(list)
        for row in rows:
            if row.id not in reused:
                alike[row.id if row.has_options else row.submission].append(row)
        self._runs = list(alike.values())

    def __len__(self) -> int:
        return len(self._runs)

    def work_off(self, pool: Pool, on_progress: Callable[[int], object]) -> int:
        """Returns how many runs gave a result. Results are committed as they arrive, a few at a time."""
        graded = 0
        for arrived in grade_each(self._requests(), pool):
            with self._store.writing() as db:
                save(db, self._job, {row.id: (Stage(row.stage), outcome) for rows, outcome in arrived for row in rows})
            graded += sum(isinstance(outcome, Graded) for _rows, outcome in arrived)
            on_progress(len(arrived))
        return graded

    def _requests(self) -> Iterator[tuple[list[Any], GradingRequest]]:
        """The request for each run. Only a few submissions are in memory at once."""
        for start in range(0, len(self._runs), READ_AT_ONCE):
            runs = self._runs[start : start + READ_AT_ONCE]
            with self._store.reading() as db:
                work = attempts.submissions_by_digest(db, [rows[0].submission for rows in runs])
                options_by_attempt = {
                    rows[0].id: feedback.options_of(db, rows[0].id) for rows in runs if rows[0].has_options
                }
            for rows in runs:
                first = rows[0]
                hints, options = Stage(first.stage).is_hints, options_by_attempt.get(first.id)
                yield rows, GradingRequest(work[first.submission], hints, options, classmates=self._classmates)


def has_bulk(db: Connection, assignment: str) -> bool:
    bulk = TABLE.c.stage.in_([Stage.BULK_SCORE, Stage.BULK_HINTS])
    return bool(db.scalar(_queued(TABLE.c.id).where(TABLE.c.assignment == assignment, bulk).limit(1)))


def backlog(db: Connection) -> dict[tuple[str, str], int]:
    """Counts the attempts that wait and those on which the grader had an error, by assignment and state."""
    query = select(TABLE.c.assignment, TABLE.c.state, func.count())
    query = query.where(TABLE.c.state.in_([WAITING, FAULTY]), ~TABLE.c.void)
    rows = db.execute(query.group_by(TABLE.c.assignment, TABLE.c.state))
    return {(assignment, state): count for assignment, state, count in rows}


def revision(db: Connection) -> str:
    """Returns a text that differs after anything that a staff page shows has changed."""
    return f"{db.scalar(select(func.max(tables.history.c.id)))} {sum(backlog(db).values())}"


def _queued(*columns: ColumnElement[Any]) -> Select[Any]:
    return select(*columns).where(TABLE.c.stage >= Stage.SCORE, ~TABLE.c.void)
