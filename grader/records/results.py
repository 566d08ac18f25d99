"""Takes attempts off the queue by storing their results, and puts them back for a regrade."""

from typing import Literal

import msgspec
from sqlalchemy import Connection, or_, select

from grader.intake.choosing import misread
from grader.intake.people import Outcome, Problem, Verdict
from grader.model.sums import number
from grader.records.facts import FAULTY, GRADED, UNUSABLE, WAITING
from grader.records.fingerprint import digest
from grader.records.history import record
from grader.records.tables import attempts, results
from grader.records.workers.work import Job


def finish(db: Connection, attempt: int, job: Job, outcome: Outcome) -> None:
    """Storing a result twice does no harm, so a worker needs no claim on an attempt."""
    row = db.execute(select(attempts).filter_by(id=attempt)).one()
    if isinstance(outcome, Problem):
        free = row.free or not (row.result or row.download)
        fault = {"state": FAULTY, "cause": outcome.cause, "reason": outcome.reason, "free": free}
        db.execute(attempts.update().filter_by(id=attempt, state=WAITING).values(fault))
        return
    key, public = _key(row.submission, job), outcome.public or outcome
    stored = {
        "key": key,
        "verdict": msgspec.json.encode(outcome.verdict),
        "public_verdict": msgspec.json.encode(public.verdict),
        "page": outcome.page,
        "public_page": outcome.public.page if outcome.public else b"",
        "detail": outcome.detail,
    }
    db.execute(results.delete().filter_by(key=key))
    db.execute(results.insert(), stored)
    reuse(db, attempt, job)


def reuse(db: Connection, attempt: int, job: Job) -> bool:
    """Gives an attempt the result of equal work, if the store has one. Says whether it did."""
    row = db.execute(select(attempts).filter_by(id=attempt)).one()
    key = _key(row.submission, job)
    old, new = _verdict(db, row.result), _verdict(db, key)
    if not new or (new.unprotected and job.require_sandbox):
        return False
    done: dict[str, str | None] = {"state": GRADED, "cause": "", "reason": "", "result": key, "job": _version(job)}
    if problem := misread(row.file, new):
        done |= {"state": UNUSABLE, "cause": problem.cause, "reason": problem.reason, "result": None}
    db.execute(attempts.update().filter_by(id=attempt).values(done))
    if old and (old.score, old.max_score) != (new.score, new.max_score):
        before, after = (f"{number(each.score)} / {number(each.max_score)}" for each in (old, new))
        record(db, "grade", f"score of attempt #{attempt}", row.assignment, row.student, before, after)
    if old and not db.scalar(select(attempts.c.id).filter_by(result=row.result).limit(1)):
        db.execute(results.delete().filter_by(key=row.result))
    return True


def is_current(db: Connection, attempt: int, job: Job) -> bool:
    """Tells whether the attempt has its result from this version of the assignment and the grader."""
    return bool(db.scalar(select(attempts.c.id).filter_by(id=attempt, state=GRADED, job=_version(job))))


def requeue(db: Connection, assignment: str, job: Job, *, by: str) -> int:
    """Puts back in the queue what another version graded, and what the grader failed on. Returns how many."""
    outdated = [attempts.c.state == FAULTY, (attempts.c.state != WAITING) & (attempts.c.job != _version(job))]
    if job.require_sandbox:
        keys = db.scalars(select(attempts.c.result).filter_by(assignment=assignment).distinct()).all()
        unprotected = [key for key in keys if (verdict := _verdict(db, key)) and verdict.unprotected]
        outdated.append(attempts.c.result.in_(unprotected))
    query = attempts.update().filter_by(assignment=assignment).where(or_(*outdated))
    count = db.execute(query.values(state=WAITING)).rowcount
    if count:
        record(db, by, "regrade", assignment, after=f"{count} attempts")
    return count


def page(db: Connection, attempt: int, which: Literal["page", "public_page", "detail"]) -> bytes:
    """Returns the student's encoded Feedback, that on the public cases alone, or the staff's.

    It is empty before grading.
    """
    joined = results.join(attempts, attempts.c.result == results.c.key)
    row = db.execute(
        select(results.c[which], results.c.page).select_from(joined).where(attempts.c.id == attempt)
    ).first()
    # A page that would not differ from the student's is not stored twice.
    return bytes(row[0] or row[1]) if row else b""


def _verdict(db: Connection, key: str | None) -> Verdict | None:
    data = key and db.scalar(select(results.c.verdict).filter_by(key=key))
    return msgspec.json.decode(data, type=Verdict) if data else None


def _version(job: Job) -> str:
    return digest((job.fingerprint, job.selector))


def _key(submission: str, job: Job) -> str:
    return digest((submission, _version(job)))
