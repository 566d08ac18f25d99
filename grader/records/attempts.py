"""Attempts. Each is committed with its time and its files before anything grades it."""

from datetime import datetime
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import Connection, select

from grader.errors import UsageError
from grader.i18n import _
from grader.intake import times
from grader.intake.people import Verdict
from grader.model.project import Submission
from grader.records.facts import Attempt
from grader.records.fingerprint import digest
from grader.records.history import record
from grader.records.tables import attempts, results, submissions

PLAIN_FIELDS = [name for name in Attempt.__struct_fields__ if name not in ("time", "verdict", "public")]


class NoAttemptsLeft(UsageError):
    pass


def all_attempts(db: Connection, student: str | None = None) -> list[Attempt]:
    return _matching(db, student=student) if student else _matching(db)


def get(db: Connection, attempt: int) -> Attempt | None:
    return next(iter(_matching(db, id=attempt)), None)


def in_state(db: Connection, state: str, assignment: str | None = None) -> list[Attempt]:
    """Returns the attempts in one state, the oldest first. Those that are `waiting` are the queue."""
    return _matching(db, state=state, assignment=assignment) if assignment else _matching(db, state=state)


def submission_of(db: Connection, attempt: int) -> Submission | None:
    """Returns None if nothing in the attempt could be graded."""
    joined = submissions.join(attempts, attempts.c.submission == submissions.c.digest)
    files = db.scalar(select(submissions.c.files).select_from(joined).where(attempts.c.id == attempt))
    return msgspec.msgpack.decode(files, type=Submission) if files else None


def hand_in(
    db: Connection,
    student: str,
    assignment: str,
    submission: Submission,
    *,
    key: str,
    limit: int | None,
    time: datetime | None = None,
) -> Attempt:
    """A request that is repeated with the same `key` gets its first attempt back, even at the limit."""
    key = digest(("handed in", key))
    if repeated := _matching(db, student=student, assignment=assignment, key=key):
        return repeated[0]
    if limit and sum(each.uses_an_attempt for each in _matching(db, student=student, assignment=assignment)) >= limit:
        raise NoAttemptsLeft(_("You have used all your attempts ({limit}).").format(limit=limit))
    attempt = Attempt(student=student, assignment=assignment, time=time or times.now(), file=submission.name)
    return msgspec.structs.replace(attempt, id=_insert(db, attempt, submission, key, by=student))


def file_download(db: Connection, attempt: Attempt, submission: Submission | None, *, by: str) -> int | None:
    """Adds an attempt from a download, and returns its id if it was new.

    One that is known only learns what this download adds: a time, or a changed mark of lateness. Other files under
    a known time or upload number are a repair of that attempt, and take its place.
    """
    content, time = digest(submission or attempt.cause), _text(attempt.time)
    own = select(attempts).filter_by(student=attempt.student, assignment=attempt.assignment, upload=attempt.upload)
    rows, stamp = db.execute(own.order_by(attempts.c.id.desc())).all(), f" {attempt.upload} {time}"
    alike = [row for row in rows if row.key.startswith(content)]
    # Moodle's zip has times only if its worksheet comes with it, so work with no time is the same as work with one.
    same = [row for row in alike if row.time == time or row.key == content + stamp]
    same = same or [row for row in alike if not row.time or not time]
    if not same:
        for row in rows:
            if (time or attempt.upload) and row.key.endswith(stamp) and submission:
                set_void(db, row.id, True, by=by)
        return _insert(db, attempt, submission, content + stamp, by=by)
    known = same[0]
    if time and not known.time:
        set_time(db, known.id, attempt.time, by=by)
    if attempt.late is not None and attempt.late != known.late:
        _change(db, known.id, by, "late", known.late, attempt.late)
    return None


def set_time(db: Connection, attempt: int, time: datetime | None, *, by: str) -> None:
    _change(db, attempt, by, "time", db.scalar(select(attempts.c.time).filter_by(id=attempt)), _text(time))


def set_void(db: Connection, attempt: int, void: bool, *, by: str) -> None:
    """A void attempt stays in the store, but neither counts nor uses up an attempt."""
    _change(db, attempt, by, "void", db.scalar(select(attempts.c.void).filter_by(id=attempt)), void)


def _change(db: Connection, attempt: int, by: str, column: str, before: object, after: object) -> None:
    if before != after:
        row = db.execute(attempts.update().filter_by(id=attempt).values({column: after}).returning(attempts)).one()
        old, new = ("" if value is None else str(value) for value in (before, after))
        record(db, by, f"{column} of attempt #{attempt}", row.assignment, row.student, old, new)


def _insert(db: Connection, attempt: Attempt, submission: Submission | None, key: str, *, by: str) -> int:
    source = digest(submission) if submission else None
    if source and not db.scalar(select(submissions.c.digest).filter_by(digest=source)):
        db.execute(submissions.insert(), {"digest": source, "files": msgspec.msgpack.encode(submission)})
    row = {name: getattr(attempt, name) for name in PLAIN_FIELDS if name != "id"}
    row |= {"time": _text(attempt.time), "key": key, "submission": source}
    id_: int = db.execute(attempts.insert().returning(attempts.c.id), row).scalar_one()
    record(db, by, f"attempt #{id_}", attempt.assignment, attempt.student, after=attempt.download or attempt.file)
    return id_


def _matching(db: Connection, **wanted: Any) -> list[Attempt]:
    @cache  # many attempts share a result
    def decoded(data: bytes | None) -> Verdict | None:
        return msgspec.json.decode(data, type=Verdict) if data else None

    columns = [attempts.c.time, results.c.verdict, results.c.public_verdict, *attempts.c[tuple(PLAIN_FIELDS)]]
    query = (
        select(*columns)
        .select_from(attempts.outerjoin(results, attempts.c.result == results.c.key))
        .where(*(attempts.c[name] == value for name, value in wanted.items()))
        .order_by(attempts.c.id)
    )
    return [
        Attempt(
            time=datetime.fromisoformat(time) if time else None,
            verdict=decoded(verdict),
            public=decoded(public),
            **dict(zip(PLAIN_FIELDS, plain, strict=True)),
        )
        for time, verdict, public, *plain in db.execute(query)
    ]


def _text(time: datetime | None) -> str | None:
    return time.isoformat() if time else None
