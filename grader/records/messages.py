"""Students' questions about their grades, and the answers. A student has one thread for each assignment."""

from collections import defaultdict
from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection, select

from grader.intake import times
from grader.records.history import record
from grader.records.tables import messages


class Message(Struct, frozen=True):
    id: int
    by: str
    from_staff: bool
    at: datetime
    text: str


def threads(db: Connection, **wanted: str) -> dict[tuple[str, str], list[Message]]:
    """Returns the threads that match, by assignment and student, each with its oldest message first."""
    found = defaultdict(list)
    for row in db.execute(select(messages).filter_by(**wanted).order_by(messages.c.id)):
        message = Message(row.id, row.author, row.from_staff, datetime.fromisoformat(row.at), row.text)
        found[row.assignment, row.student].append(message)
    return dict(found)


def thread(db: Connection, assignment: str, student: str) -> list[Message]:
    return threads(db, assignment=assignment, student=student).get((assignment, student), [])


def add(db: Connection, assignment: str, student: str, text: str, *, by: str) -> None:
    """A form that is sent twice adds one message."""
    if [(last.by, last.text) for last in thread(db, assignment, student)[-1:]] != [(by, text)]:
        row = {"assignment": assignment, "student": student, "author": by, "from_staff": by != student, "text": text}
        db.execute(messages.insert(), row | {"at": times.now().isoformat()})
        record(db, by, "question" if by == student else "answer", assignment, student, after=text)
