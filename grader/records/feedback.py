"""The server's view of the queue, and the feedback that each student asked for when they handed in.

A hand-in is graded twice: quickly for its score, and later with hints. Both steps are rows, so both survive a kill.
"""

from collections.abc import Collection
from enum import IntEnum

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, func, select

from grader.intake.people import Graded, Outcome
from grader.records import attempts, results, tables
from grader.records.facts import FAULTY, GRADED, WAITING
from grader.records.tables import feedback
from grader.records.workers.work import Job, Wish, unpacked

AT_ONCE = 500
"""Only this many attempts are read from each stage of a long queue."""


class Stage(IntEnum):
    """The most urgent first."""

    SCORE, HINTS, REGRADE = range(3)


class Pending(Struct, frozen=True):
    stage: Stage
    attempt: int
    student: str
    assignment: str


def ask(db: Connection, attempt: int, wish: Wish) -> None:
    if not wish_of(db, attempt):
        row = {"attempt": attempt, "wish": msgspec.json.encode(wish), "hints_due": False}
        db.execute(feedback.insert(), row | {"exports": b"", "public_exports": b""})


def wish_of(db: Connection, attempt: int) -> Wish | None:
    data = db.scalar(select(feedback.c.wish).filter_by(attempt=attempt))
    return msgspec.json.decode(data, type=Wish) if data else None


def pending(db: Connection, assignments: Collection[str]) -> list[Pending]:
    table = tables.attempts
    fresh = table.c.result.is_(None) & feedback.c.attempt.is_not(None)
    conditions = {
        Stage.SCORE: (table.c.state == WAITING) & fresh,
        Stage.HINTS: (table.c.state == GRADED) & table.c.id.in_(select(feedback.c.attempt).filter_by(hints_due=True)),
        Stage.REGRADE: (table.c.state == WAITING) & ~fresh,
    }
    query = (
        select(table.c.id, table.c.student, table.c.assignment)
        .select_from(table.outerjoin(feedback, feedback.c.attempt == table.c.id))
        .where(table.c.assignment.in_(assignments))
        .order_by(table.c.id)
        .limit(AT_ONCE)
    )
    return [
        Pending(stage, *row) for stage, condition in conditions.items() for row in db.execute(query.where(condition))
    ]


def save(db: Connection, task: Pending, job: Job, outcome: Outcome, *, hints_due: bool) -> None:
    """A score that is stored never changes here, though work that relies on chance may score otherwise each time."""
    db.execute(feedback.update().filter_by(attempt=task.attempt).values(hints_due=False))
    if task.stage != Stage.HINTS and not results.reuse(db, task.attempt, job):
        results.finish(db, task.attempt, job, outcome)
    stored = attempts.get(db, task.attempt)
    if not (isinstance(outcome, Graded) and stored and stored.verdict and stored.public):
        return
    public = outcome.public or outcome
    same = (stored.verdict.score, stored.public.score) == (outcome.verdict.score, public.verdict.score)
    if not same or not results.is_current(db, task.attempt, job):
        return
    if task.stage != Stage.SCORE:
        results.finish(db, task.attempt, job, outcome)
    key = db.scalar(select(tables.attempts.c.result).filter_by(id=task.attempt))
    exports = {"exports": outcome.exports, "public_exports": outcome.public.exports if outcome.public else b""}
    db.execute(feedback.update().filter_by(attempt=task.attempt).values(result=key, hints_due=hints_due, **exports))


def exports(db: Connection, attempt: int, *, public_only: bool) -> dict[str, bytes]:
    """Returns the reports by format, with the page as `html`. Those that a later regrade has outdated are left out."""
    current = select(tables.attempts.c.result).filter_by(id=attempt).scalar_subquery()
    row = db.execute(select(feedback).filter_by(attempt=attempt, result=current)).first()
    found = unpacked((public_only and row.public_exports) or row.exports) if row else {}
    return {"html": results.page(db, attempt, "public_page" if public_only else "page")} | found


def hints_due(db: Connection, attempt: int) -> bool:
    return bool(db.scalar(select(feedback.c.hints_due).filter_by(attempt=attempt)))


def backlog(db: Connection) -> dict[tuple[str, str], int]:
    """Counts the attempts that wait and those on which the grader had an error, by assignment and state."""
    table = tables.attempts
    query = select(table.c.assignment, table.c.state, func.count()).where(table.c.state.in_([WAITING, FAULTY]))
    rows = db.execute(query.group_by(table.c.assignment, table.c.state))
    return {(assignment, state): count for assignment, state, count in rows}


def revision(db: Connection) -> str:
    """Returns a text that differs after anything that a staff page shows has changed."""
    return f"{db.scalar(select(func.max(tables.history.c.id)))} {sum(backlog(db).values())}"
