"""Results. Equal work shares one, and each is stored twice: with its score, and later with its hints."""

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Row, bindparam, select

from grader.feedback.record import Feedback
from grader.feedback.storing import decode
from grader.i18n import _
from grader.intake.people import Problem
from grader.intake.text_box import PAGES
from grader.model.results import Verdict
from grader.model.sums import number
from grader.records.attempts import UPDATE
from grader.records.facts import FAULTY, GRADED, UNUSABLE, WAITING, Stage
from grader.records.fingerprint import LOOKS, digest
from grader.records.history import record
from grader.records.tables import attempts, results
from grader.records.workers.protocol import Graded, GradingOutcome, Job

PageName = Literal["page", "public_page", "detail"]
"""The student's feedback, the same from the public cases alone, or the staff's."""
Verdicts = tuple[Verdict, Verdict]
"""On all cases, and on the public ones."""

VERDICTS = results.c["key", "verdict", "public_verdict"]
VIEWS = (
    select(results.c.page, results.c.public_page, results.c.detail)
    .join_from(attempts, results, attempts.c.result == results.c.key)
    .where(attempts.c.id == bindparam("attempt"))
)


def finish(db: Connection, job: Job, outcomes: Mapping[int, GradingOutcome]) -> None:
    """Stores what the workers made of these attempts. Doing so twice does no harm, so no worker claims an attempt.

    A stored score never changes here, though work that relies on chance may score otherwise each time.
    """
    rows = _rows(db, outcomes)
    stored = _verdicts(db, rows, job)
    new: dict[str, Graded] = {}
    for row in rows:
        outcome, key = outcomes[row.id], _key(row.submission, job)
        known = stored.get(key)
        if isinstance(outcome, Problem):
            free = row.free or not (row.result or row.download)
            fault = {"state": FAULTY, "cause": outcome.cause, "reason": outcome.reason, "free": free, "stage": None}
            db.execute(attempts.update().filter_by(id=row.id, state=WAITING).values(fault))
        elif row.state == WAITING:
            if not (known and _is_usable(known[0], job)):
                new[key] = outcome
        elif not known or known[0].hints_due:
            earlier = filter(None, (known, stored.get(row.result)))
            if all(scores_of(verdicts) == scores_of(outcome.verdicts) for verdicts in earlier):
                new[key] = outcome
    if new:
        db.execute(results.delete().where(results.c.key.in_(new)))
        db.execute(results.insert(), [_row(key, graded) for key, graded in new.items()])
    done = reuse(db, job, outcomes)
    for row in rows:
        if row.stage and row.state != WAITING and row.id not in done:
            _do_without_hints(db, row)


def reuse(db: Connection, job: Job, ids: Collection[int]) -> set[int]:
    """Takes these attempts through their stage wherever no worker is needed for that. Returns those."""
    rows = [row for row in _rows(db, ids) if row.stage]
    stored, done = _verdicts(db, rows, job), set()
    changes: list[dict[str, Any]] = []
    for row in rows:
        key = _key(row.submission, job)
        old, new = stored.get(row.result), stored.get(key)
        if row.state == WAITING:
            if new and _is_usable(new[0], job):
                changes.append(_taking(row, key, new[0], job))
                _record_move(db, row, old, new)
        elif not (old and _grades_alike(row.job, job)):  # what graded it is gone, and so cannot explain it
            _do_without_hints(db, row)
            done.add(row.id)
        elif new and not new[0].hints_due and scores_of(new) == scores_of(old):
            changes.append(_taking(row, key, new[0], job))
    if changes:
        db.execute(UPDATE, changes)
        in_use = select(attempts.c.id).where(attempts.c.result == results.c.key).exists()
        db.execute(results.delete().where(results.c.key.in_({row.result for row in rows} - {None}), ~in_use))
    return done | {change["attempt"] for change in changes}


def feedback(db: Connection, attempt: int) -> Callable[[PageName], Feedback] | None:
    """Returns what opens each view of an attempt's result, or None before grading."""
    if not (row := db.execute(VIEWS, {"attempt": attempt}).mappings().first()):
        return None
    own = decode(row["page"])
    return lambda view: decode(row[view], own) if row[view] and view != "page" else own


def unprotected(db: Connection, assignment: str) -> list[str]:
    """Returns the keys of the results that were made without the full sandbox."""
    keys = select(attempts.c.result).filter_by(assignment=assignment)
    rows = db.execute(select(results.c.key, results.c.verdict).where(results.c.key.in_(keys)))
    return [key for key, verdict in rows if msgspec.json.decode(verdict, type=Verdict).unprotected]


def forget_damaged(db: Connection) -> None:
    """Puts the attempts whose results cannot be read back in the queue."""
    damaged = []
    for row in db.execute(select(results)):
        try:
            _decoded(row)
            for view in filter(None, (row.page, row.detail)):
                zlib.decompress(view)
        except (msgspec.DecodeError, zlib.error, TypeError):
            damaged.append(row.key)
    for key in damaged:
        db.execute(results.delete().filter_by(key=key))
        db.execute(attempts.update().filter_by(result=key).values(result=None, state=WAITING, stage=Stage.BULK_SCORE))


def version_of(fingerprint: Mapping[str, str]) -> str:
    return msgspec.json.encode(fingerprint, order="sorted").decode()


def scores_of(verdicts: Iterable[Verdict | None]) -> list[float | None]:
    return [verdict.score if verdict else None for verdict in verdicts]


def _taking(row: Row[Any], key: str, verdict: Verdict, job: Job) -> dict[str, Any]:
    """Returns the change that gives an attempt this result."""
    change = {"attempt": row.id, "job": version_of(job.fingerprint), "result": None, "stage": None}
    if problem := _misread(row.file, verdict):
        return change | {"state": UNUSABLE, "cause": problem.cause, "reason": problem.reason}
    stage = Stage(row.stage).hints if verdict.hints_due else None
    return change | {"state": GRADED, "cause": "", "reason": "", "result": key, "stage": stage}


def _record_move(db: Connection, row: Row[Any], old: Verdicts | None, new: Verdicts) -> None:
    before, after = (f"{number(verdict.score)} / {number(verdict.max_score)}" for verdict, _public in (old or new, new))
    if before != after:
        record(db, "grade", f"score of attempt #{row.id}", row.assignment, row.student, before, after)


def _do_without_hints(db: Connection, row: Row[Any]) -> None:
    """Makes final the findings that came with the score."""
    db.execute(attempts.update().filter_by(id=row.id).values(stage=None))
    stored = db.execute(select(*VERDICTS).filter_by(key=row.result)).first()
    if stored and (known := _decoded(stored))[0].hints_due:
        notes = (*known[0].notes, _("The search for hints did not finish. The score stands."))
        whole, public = replace(known[0], hints_due=False, notes=notes), replace(known[1], hints_due=False)
        verdicts = {"verdict": msgspec.json.encode(whole), "public_verdict": msgspec.json.encode(public)}
        db.execute(results.update().filter_by(key=row.result).values(verdicts))


def _grades_alike(version: str, job: Job) -> bool:
    old = msgspec.json.decode(version)
    return all(old.get(part) == value for part, value in job.fingerprint.items() if part not in LOOKS)


def _is_usable(verdict: Verdict, job: Job) -> bool:
    return not (verdict.unprotected and job.require_sandbox)


def _misread(file: str, verdict: Verdict) -> Problem | None:
    """Says why a verdict is not about the student's code: a file was not decoded, or a text box spoilt its layout."""
    unread = ("encoding", "syntax-error") if file in PAGES.values() else ("encoding",)
    for finding in verdict.findings if verdict.flag == "encoding" else verdict.findings[:1]:
        if finding.code in unread:
            reason = _("Cannot read {file}: {reason}.").format(file=file, reason=finding.message.rstrip("."))
            return Problem("encoding" if verdict.flag == "encoding" else "unreadable", reason)
    if verdict.flag == "encoding":  # only a hidden case showed it
        return Problem("encoding", _("A file is not UTF-8, so the grader may have misread it. Save it as UTF-8."))
    return None


def _row(key: str, graded: Graded) -> dict[str, object]:
    return {
        "key": key,
        "verdict": msgspec.json.encode(graded.verdict),
        "public_verdict": msgspec.json.encode(graded.verdicts[1]),
        "page": graded.page,
        "public_page": graded.public.page if graded.public else b"",
        "detail": graded.detail,
    }


def _rows(db: Connection, ids: Collection[int]) -> Sequence[Row[Any]]:
    return db.execute(select(attempts).where(attempts.c.id.in_(ids)).order_by(attempts.c.id)).all()


def _verdicts(db: Connection, rows: Iterable[Row[Any]], job: Job) -> dict[str | None, Verdicts]:
    """Returns, by key, the results that these attempts have, and those that equal work has under this job."""
    keys = {key for row in rows for key in (row.result, _key(row.submission, job)) if key}
    return {row.key: _decoded(row) for row in db.execute(select(*VERDICTS).where(results.c.key.in_(keys)))}


def _decoded(row: Any) -> Verdicts:
    return msgspec.json.decode(row.verdict, type=Verdict), msgspec.json.decode(row.public_verdict, type=Verdict)


def _key(submission: str, job: Job) -> str:
    return digest((submission, job.fingerprint, job.selector))
