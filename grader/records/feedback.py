"""The language and the formats that a student asked for when they handed in, and the reports made for them."""

import msgspec
from sqlalchemy import Connection, ScalarSelect, select

from grader.records.tables import attempts, feedback
from grader.records.workers.protocol import FeedbackOptions, Graded, unpacked


def ask(db: Connection, attempt: int, options: FeedbackOptions) -> None:
    if not options_of(db, attempt):
        row = {"attempt": attempt, "wish": msgspec.json.encode(options), "exports": b"", "public_exports": b""}
        db.execute(feedback.insert(), row)


def options_of(db: Connection, attempt: int) -> FeedbackOptions | None:
    data = db.scalar(select(feedback.c.wish).filter_by(attempt=attempt))
    return msgspec.json.decode(data, type=FeedbackOptions) if data else None


def save(db: Connection, attempt: int, graded: Graded) -> None:
    exports = {"exports": graded.exports, "public_exports": graded.public.exports if graded.public else b""}
    db.execute(feedback.update().filter_by(attempt=attempt).values(result=_result_of(attempt), **exports))


def exports(db: Connection, attempt: int, *, public_only: bool) -> dict[str, bytes]:
    """Returns the reports by format. There are none if a regrade has outdated them."""
    row = db.execute(select(feedback).filter_by(attempt=attempt, result=_result_of(attempt))).first()
    return unpacked((public_only and row.public_exports) or row.exports) if row else {}


def _result_of(attempt: int) -> ScalarSelect[str]:
    return select(attempts.c.result).filter_by(id=attempt).scalar_subquery()
