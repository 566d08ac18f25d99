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
from grader.records.fingerprint import digest
from grader.records.history import record
from grader.records.tables import attempts, results
from grader.records.workers.work import Graded, Job, Outcome

View = Literal["page", "public_page", "detail"]
"""The student's feedback, the same from the public cases alone, or the staff's."""
Verdicts = tuple[Verdict, Verdict]
"""On all cases, and on the public ones."""

VIEWS = (
    select(results.c.page, results.c.public_page, results.c.detail)
    .join_from(attempts, results, attempts.c.result == results.c.key)
    .where(attempts.c.id == bindparam("attempt"))
)


def finish(db: Connection, job: Job, outcomes: Mapping[int, Outcome]) -> None:
    """Stores what the workers made of these attempts. Doing so twice does no harm, so no worker claims an attempt.

    A stored score never changes here, though work that relies on chance may score otherwise each time.
    """
    rows = _rows(db, outcomes)
    stored = _verdicts(db, [_key(row.submission, job) for row in rows])
    new: dict[str, Graded] = {}
    for row in rows:
        outcome, key = outcomes[row.id], _key(row.submission, job)
        known = stored.get(key)
        if row.state != WAITING:
            if isinstance(outcome, Graded) and known and _adds_hints(outcome, known):
                new[key] = outcome
            elif row.result not in new:
                _do_without_hints(db, row.result)
        elif isinstance(outcome, Problem):
            free = row.free or not (row.result or row.download)
            fault = {"state": FAULTY, "cause": outcome.cause, "reason": outcome.reason, "free": free, "stage": None}
            db.execute(UPDATE, fault | {"attempt": row.id})
        elif not (known and _is_usable(known[0], job)):
            new[key] = outcome
    if new:
        db.execute(results.delete().where(results.c.key.in_(new)))
        db.execute(results.insert(), [_row(key, graded) for key, graded in new.items()])
    reuse(db, job, outcomes)


def reuse(db: Connection, job: Job, ids: Collection[int]) -> set[int]:
    """Takes these attempts through their stage wherever no worker is needed for that. Returns those."""
    rows = [row for row in _rows(db, ids) if row.stage]
    found = _verdicts(db, [key for row in rows for key in (row.result, _key(row.submission, job)) if key])
    scored: list[dict[str, Any]] = []
    hinted, replaced, version = [], set(), version_of(job.fingerprint)
    for row in rows:
        key = _key(row.submission, job)
        old, new = (found[name][0] if name in found else None for name in (row.result, key))
        if row.state != WAITING:
            if old and old.hints_due and row.result != key:  # what graded it is gone, and so cannot explain it
                _do_without_hints(db, row.result)
            elif old and old.hints_due:
                continue
            hinted.append({"attempt": row.id, "stage": None})
        elif new and _is_usable(new, job):
            done: dict[str, Any] = {"state": GRADED, "cause": "", "reason": "", "result": key, "job": version}
            done |= {"stage": Stage(row.stage).hints if new.hints_due else None}
            if problem := _misread(row.file, new):
                done |= {
                    "state": UNUSABLE,
                    "cause": problem.cause,
                    "reason": problem.reason,
                    "result": None,
                    "stage": None,
                }
            scored.append(done | {"attempt": row.id})
            replaced.add(row.result)
            if old and (old.score, old.max_score) != (new.score, new.max_score):
                before, after = (f"{number(verdict.score)} / {number(verdict.max_score)}" for verdict in (old, new))
                record(db, "grade", f"score of attempt #{row.id}", row.assignment, row.student, before, after)
    for changes in filter(None, (scored, hinted)):
        db.execute(UPDATE, changes)
    if replaced := replaced - {None}:
        in_use = select(attempts.c.id).where(attempts.c.result == results.c.key).exists()
        db.execute(results.delete().where(results.c.key.in_(replaced), ~in_use))
    return {change["attempt"] for change in (*scored, *hinted)}


def feedback(db: Connection, attempt: int) -> Callable[[View], Feedback] | None:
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


def same_scores(graded: Graded, verdicts: Iterable[Verdict | None]) -> bool:
    ours = (graded.verdict.score, (graded.public or graded).verdict.score)
    return ours == tuple(verdict and verdict.score for verdict in verdicts)


def _adds_hints(graded: Graded, known: Verdicts) -> bool:
    return known[0].hints_due and not graded.verdict.hints_due and same_scores(graded, known)


def _do_without_hints(db: Connection, key: str | None) -> None:
    """The findings that came with the score become final."""
    known = _verdicts(db, [key]).get(key) if key else None
    if known and known[0].hints_due:
        notes = (*known[0].notes, _("The search for hints did not finish. The score stands."))
        whole, public = replace(known[0], hints_due=False, notes=notes), replace(known[1], hints_due=False)
        verdicts = {"verdict": msgspec.json.encode(whole), "public_verdict": msgspec.json.encode(public)}
        db.execute(results.update().filter_by(key=key).values(verdicts))


def _is_usable(verdict: Verdict, job: Job) -> bool:
    return not (verdict.unprotected and job.require_sandbox)


def _misread(file: str, verdict: Verdict) -> Problem | None:
    """Says why a verdict is not about the student's code: a file was not decoded, or a text box spoilt its layout."""
    unread = ("encoding", "syntax-error") if file in PAGES.values() else ("encoding",)
    for finding in verdict.findings if verdict.flag == "encoding" else verdict.findings[:1]:
        if finding.code in unread:
            reason = _("Cannot read {file}: {reason}.").format(file=file, reason=finding.message.rstrip("."))
            return Problem("encoding" if verdict.flag == "encoding" else "unreadable", reason)
    return None


def _row(key: str, graded: Graded) -> dict[str, object]:
    return {
        "key": key,
        "verdict": msgspec.json.encode(graded.verdict),
        "public_verdict": msgspec.json.encode((graded.public or graded).verdict),
        "page": graded.page,
        "public_page": graded.public.page if graded.public else b"",
        "detail": graded.detail,
    }


def _rows(db: Connection, ids: Collection[int]) -> Sequence[Row[Any]]:
    return db.execute(select(attempts).where(attempts.c.id.in_(ids)).order_by(attempts.c.id)).all()


def _verdicts(db: Connection, keys: Collection[str]) -> dict[str | None, Verdicts]:
    query = select(results.c.key, results.c.verdict, results.c.public_verdict).where(results.c.key.in_(keys))
    return {row.key: _decoded(row) for row in db.execute(query)}


def _decoded(row: Any) -> Verdicts:
    return msgspec.json.decode(row.verdict, type=Verdict), msgspec.json.decode(row.public_verdict, type=Verdict)


def _key(submission: str, job: Job) -> str:
    return digest((submission, job.fingerprint, job.selector))
