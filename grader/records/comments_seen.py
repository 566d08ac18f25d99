"""Which of the staff's comments a student has had on their screen, each by its digest."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from grader.records.tables import comments_seen


def of(db: Connection, student: str, assignment: str) -> set[str]:
    return set(db.scalars(select(comments_seen.c.digest).filter_by(student=student, assignment=assignment)))


def add(db: Connection, student: str, assignment: str, digests: Collection[str]) -> None:
    for digest in set(digests) - of(db, student, assignment):
        db.execute(comments_seen.insert(), {"student": student, "assignment": assignment, "digest": digest})
