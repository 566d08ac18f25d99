"""Attempts. Each is committed with its time and its files before anything grades it."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cache
from itertools import combinations, islice
from os.path import splitext
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Row, bindparam, select

from grader.errors import UsageError
from grader.i18n import _
from grader.intake import times
from grader.model.project import Submission
from grader.model.results import Verdict
from grader.records.facts import EARLIER, UNUSABLE, Stage, StoredAttempt
from grader.records.fingerprint import digest, work_digest
from grader.records.history import record
from grader.records.tables import attempts, documents, results, submissions

WORKED_OUT = ("time", "filed", "stage", "fingerprint", "verdict", "public")
PLAIN_FIELDS = [name for name in StoredAttempt.__struct_fields__ if name not in WORKED_OUT]

AT_ONCE, MOST_CHOICES = 100, 1024
# These statements run for each attempt of a download, and building one takes longer than running it.
UPDATE = attempts.update().where(attempts.c.id == bindparam("attempt"))
INSERT, INSERT_FILES = attempts.insert().returning(attempts.c.id), submissions.insert()
NEWEST_FIRST = (
    select(attempts)
    .filter_by(student=bindparam("student"), assignment=bindparam("assignment"))
    .order_by(attempts.c.id.desc())
)
DOCUMENTS = (
    select(documents.c.files)
    .join_from(attempts, documents, attempts.c.documents == documents.c.digest)
    .where(attempts.c.id == bindparam("attempt"))
)
STORED = select(submissions.c.digest).where(submissions.c.digest.in_(bindparam("digests")))


class NoAttemptsLeft(UsageError):
    pass


def all_attempts(db: Connection, student: str | None = None, assignment: str = "") -> list[StoredAttempt]:
    return _matching(db, **{name: value for name, value in (("student", student), ("assignment", assignment)) if value})


def made_by(db: Connection, students: Iterable[str], assignment: str) -> list[StoredAttempt]:
    return [attempt for student in students for attempt in _matching(db, student=student, assignment=assignment)]


def listed(team: Collection[str]) -> str:
    """Returns a team as an attempt keeps it."""
    return "\n".join(team) if len(team) > 1 else ""


def pooled(work: Iterable[StoredAttempt]) -> list[StoredAttempt]:
    """Returns the attempts of a team's members, the oldest first."""
    return [copies[0] for copies in _with_copies(work)]


def copies_of(db: Connection, attempt: StoredAttempt, team: Iterable[str]) -> list[int]:
    """Returns the ids under which a team has this attempt. The first stands for them all."""
    groups = ([copy.id for copy in copies] for copies in _with_copies(made_by(db, team, attempt.assignment)))
    return next(ids for ids in groups if attempt.id in ids)


def _with_copies(work: Iterable[StoredAttempt]) -> list[list[StoredAttempt]]:
    """Groups each attempt with its copies. A download's group work is filed for each member, but is one attempt."""
    found: dict[object, list[StoredAttempt]] = {}
    repeats: Counter[object] = Counter()
    for attempt in sorted(work, key=lambda attempt: attempt.id):
        occasion = (attempt.upload or attempt.time or attempt.download,) if attempt.download else attempt.id
        same = occasion, attempt.submission, attempt.documents
        repeats[same, attempt.student] += 1
        found.setdefault((same, repeats[same, attempt.student]), []).append(attempt)
    return list(found.values())


def get(db: Connection, attempt: int) -> StoredAttempt | None:
    return next(iter(_matching(db, id=attempt)), None)


def submission_of(db: Connection, attempt: int) -> Submission | None:
    """An attempt's work, or None if nothing in it could be graded."""
    joined = submissions.join(attempts, attempts.c.submission == submissions.c.digest)
    files = db.scalar(select(submissions.c.files).select_from(joined).where(attempts.c.id == attempt))
    return msgspec.msgpack.decode(files, type=Submission) if files else None


def documents_of(db: Connection, attempt: int) -> dict[str, bytes]:
    files = db.scalar(DOCUMENTS, {"attempt": attempt})
    return msgspec.msgpack.decode(files, type=dict[str, bytes]) if files else {}


def store_documents(db: Connection, files: dict[str, bytes]) -> str:
    """Stores written answers, and returns the name under which an attempt has them."""
    name = digest(files) if files else ""
    if name and not db.scalar(select(documents.c.digest).filter_by(digest=name)):
        db.execute(documents.insert(), {"digest": name, "files": msgspec.msgpack.encode(files)})
    return name


def submissions_by_digest(db: Connection, digests: Collection[str]) -> dict[str, Submission]:
    rows = db.execute(select(submissions).where(submissions.c.digest.in_(digests)))
    return {name: msgspec.msgpack.decode(files, type=Submission) for name, files in rows}


def hand_in(
    db: Connection,
    student: str,
    assignment: str,
    submission: Submission,
    *,
    key: str,
    limit: int | None,
    time: datetime | None = None,
    team: Collection[str] = (),
) -> StoredAttempt:
    """A request that is repeated with the same `key` gets its first attempt back, even at the limit.

    The members of the student's `team` share the limit.
    """
    key = digest(("handed in", key))
    if repeated := _matching(db, student=student, assignment=assignment, key=key):
        return repeated[0]
    if limit and sum(earlier.uses_an_attempt for earlier in pooled(made_by(db, {student, *team}, assignment))) >= limit:
        raise NoAttemptsLeft(_("You have used all your attempts ({limit}).").format(limit=limit))
    attempt = StoredAttempt(student=student, assignment=assignment, time=time or times.now(), file=submission.name)
    attempt = replace(attempt, documents=store_documents(db, submission.documents), team=listed(team))
    return replace(attempt, id=insert(db, replace(attempt, stage=Stage.SCORE), submission, key, by=student))


def file_download(
    db: Connection, attempt: StoredAttempt, submission: Submission | None, *, by: str, filed_before: bool = False
) -> int | None:
    """Adds an attempt from a download, and returns its id if it was new.

    One that is known only learns what this download adds: a time, or a changed mark of lateness. Other files under
    a known time or upload number are a repair of that attempt, and take its place.
    """
    content, written, time = content_of(attempt, submission), attempt.documents or "", _text(attempt.time)
    rows = db.execute(NEWEST_FIRST, {"student": attempt.student, "assignment": attempt.assignment}).all()
    stamp = f" {attempt.upload} {time}"
    alike = [row for row in rows if row.upload == attempt.upload and _holds(db, row, content, submission)]
    alike = [row for row in alike if row.documents in (None, written)]
    if time or attempt.upload:
        # Moodle's zip has times only if its worksheet comes with it, so it may have been filed without them.
        same = [row for row in alike if row.time == time or row.key.endswith(stamp)]
        same = same or [row for row in alike if not row.time]
    else:
        # A student may go back to an earlier version. That shows only in a new download, where their work has changed.
        latest = [row for row in rows if not row.void][:1] + [row for row in rows if row.download == attempt.download][
            :1
        ]
        same, stamp = alike if filed_before else [row for row in alike if row in latest], f" #{len(rows)}"
    if not same:
        for row in rows:
            if row.key.endswith(stamp) and submission:
                set_void(db, row.id, True, by=by)
        return insert(db, attempt, submission, content + written + stamp, by=by)
    known = same[0]
    if written and known.documents is None:
        db.execute(UPDATE, {"attempt": known.id, "documents": written})
    if time and not known.time:
        set_time(db, known.id, attempt.time, by=by)
    if attempt.late is not None and attempt.late != known.late:
        _change(db, known.id, by, "late", known.late, attempt.late)
    return None


def keep_only(db: Connection, assignment: str, work: Iterable[tuple[StoredAttempt, Submission | None]]) -> None:
    """Makes these the only attempts that count. Work that equals a student's newest attempt stays that attempt."""
    rows = db.execute(select(attempts).filter_by(assignment=assignment).order_by(attempts.c.id)).all()
    newest, waiting = {row.student: row for row in rows}, iter(work)
    db.execute(attempts.update().filter_by(assignment=assignment).values(void=True))
    while part := list(islice(waiting, AT_ONCE)):
        _store_files(db, [submission for _attempt, submission in part if submission])
        added, kept = [], []
        for attempt, submission in part:
            known, content = newest.get(attempt.student), content_of(attempt, submission)
            row = _row(attempt, submission, f"{content} #{known.id if known else 0}")
            if known and submission and _is_from_old_batch(known, submission):
                kept.append(row | {"attempt": known.id})
            elif known and known.key.startswith(content) and known.documents in (None, row["documents"]):
                as_it_was = (
                    "key",
                    "filed",
                    *(() if known.state == UNUSABLE else ("state", "stage", "cause", "reason")),
                )
                kept.append(row | {name: getattr(known, name) for name in as_it_was} | {"attempt": known.id})
            else:
                added.append(row)
        for statement, values in (attempts.insert(), added), (UPDATE, kept):
            if values:
                db.execute(statement, values)


def insert(db: Connection, attempt: StoredAttempt, submission: Submission | None, key: str, *, by: str = "") -> int:
    _store_files(db, [submission] if submission else [])
    id_: int = db.execute(INSERT, _row(attempt, submission, key)).scalar_one()
    record(db, by, f"attempt #{id_}", attempt.assignment, attempt.student, after=attempt.download or attempt.file)
    return id_


def content_of(attempt: StoredAttempt, submission: Submission | None) -> str:
    return work_digest(submission) if submission else digest(attempt.cause)


def set_time(db: Connection, attempt: int, time: datetime | None, *, by: str) -> None:
    _change(db, attempt, by, "time", db.scalar(select(attempts.c.time).filter_by(id=attempt)), _text(time))


def set_void(db: Connection, attempt: int, void: bool, *, by: str) -> None:
    """Cancels or restores an attempt. A void attempt stays in the store, but neither counts nor uses up an attempt."""
    _change(db, attempt, by, "void", db.scalar(select(attempts.c.void).filter_by(id=attempt)), void)


def _change(db: Connection, attempt: int, by: str, column: str, before: object, after: object) -> None:
    if before != after:
        row = db.execute(attempts.update().filter_by(id=attempt).values({column: after}).returning(attempts)).one()
        old, new = ("" if value is None else str(value) for value in (before, after))
        record(db, by, f"{column} of attempt #{attempt}", row.assignment, row.student, old, new)


def _holds(db: Connection, row: Row[Any], content: str, work: Submission | None) -> bool:
    """Release 0.1.0 kept only the files that the main one imports, so it may have stored fewer of the same work."""
    if row.key.startswith(content) or row.submission == content:
        return True
    stored = submission_of(db, row.id) if work and (EARLIER in (row.job or "") or "whole" in (row.job or "")) else None
    return bool(work and stored and stored.source == work.source and {*stored.files.values()} <= {*work.files.values()})


def _is_from_old_batch(row: Row[Any], work: Submission) -> bool:
    """A batch of release 0.1.0 left only a digest, of the main file and those that it imports. Any may be those."""
    if row.state != UNUSABLE or row.cause:
        return False
    code = [path for path in work.files if splitext(path)[1] == splitext(work.name)[1]]
    choices = (paths for count in range(len(code) + 1) for paths in combinations(code, count))
    return any(
        work_digest(Submission(work.name, work.source, {path: work.files[path] for path in paths})) == row.key
        for paths in islice(choices, MOST_CHOICES)
    )


def _store_files(db: Connection, work: list[Submission]) -> None:
    by_digest = {work_digest(submission): replace(submission, documents={}) for submission in work}
    for known in db.scalars(STORED, {"digests": list(by_digest)}).all():
        del by_digest[known]
    if rows := [{"digest": name, "files": msgspec.msgpack.encode(files)} for name, files in by_digest.items()]:
        db.execute(INSERT_FILES, rows)


def _row(attempt: StoredAttempt, submission: Submission | None, key: str) -> dict[str, Any]:
    row = {name: getattr(attempt, name) for name in PLAIN_FIELDS if name != "id"}
    row |= {"time": _text(attempt.time), "filed": _text(times.now()), "key": key}
    stage = attempt.stage or Stage.BULK_SCORE
    return row | {"submission": submission and work_digest(submission), "stage": stage if submission else None}


def _matching(db: Connection, **wanted: Any) -> list[StoredAttempt]:
    @cache  # many attempts share a result
    def decoded(data: bytes | None) -> Verdict | None:
        return msgspec.json.decode(data, type=Verdict) if data else None

    fingerprint_in = cache(msgspec.json.decode)
    columns = [*attempts.c["time", "filed", "stage", "job"], results.c.verdict, results.c.public_verdict]
    query = (
        select(*columns, *attempts.c[tuple(PLAIN_FIELDS)])
        .select_from(attempts.outerjoin(results, attempts.c.result == results.c.key))
        .where(*(attempts.c[name] == value for name, value in wanted.items()))
        .order_by(attempts.c.id)
    )
    return [
        StoredAttempt(
            time=time and datetime.fromisoformat(time),
            filed=filed and datetime.fromisoformat(filed),
            stage=stage and Stage(stage),
            fingerprint=fingerprint_in(job or "{}"),
            verdict=decoded(verdict),
            public=decoded(public),
            **dict(zip(PLAIN_FIELDS, plain, strict=True)),
        )
        for time, filed, stage, job, verdict, public, *plain in db.execute(query)
    ]


def _text(time: datetime | None) -> str | None:
    return time.isoformat() if time else None
