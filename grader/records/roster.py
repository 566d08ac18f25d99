"""The students of every roster so far, so that someone who leaves keeps their name and records."""

from itertools import count

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from grader.intake.people import Person
from grader.records import sheets, tables
from grader.records.history import record

HOLDERS = (
    tables.attempts.c.student,
    tables.marks.c.target,
    tables.mark_exceptions.c.student,
    tables.messages.c.student,
    tables.extensions.c.student,
    tables.drafts.c.person,
    tables.attachments.c.person,
    tables.comments_seen.c.student,
    tables.tokens.c.person,
    tables.lti_accounts.c.person,
    tables.lti_scores.c.student,
)
"""The columns in which something belongs to a student."""
FORMER = "-former-"


def people(db: Connection) -> dict[str, Person]:
    """Returns everyone who has ever been in the roster."""
    rows = db.execute(select(tables.students).order_by(tables.students.c.id))
    return {row.id: msgspec.json.decode(row.person, type=Person) for row in rows}


def remember(db: Connection, roster: dict[str, Person]) -> None:
    rows = [{"id": id_, "person": msgspec.json.encode(person)} for id_, person in (people(db) | roster).items()]
    db.execute(tables.students.delete())
    db.execute(tables.students.insert(), rows)


def has_records(db: Connection, student: str) -> bool:
    return any(db.execute(select(column).where(column == student).limit(1)).first() for column in HOLDERS)


def retire(db: Connection, student: str, *, by: str) -> str:
    """Frees an id for another person. Its records move to a new id, which is returned, and its sign-ins end."""
    known = people(db)
    retired = next(name for number in count(1) if (name := f"{student}{FORMER}{number}") not in known)
    db.execute(tables.tokens.delete().filter_by(person=student))
    for column in (*HOLDERS, tables.history.c.student):
        db.execute(column.table.update().where(column == student).values({column.name: retired}))
    teams = tables.attempts.c.team
    for team in db.scalars(select(teams).distinct()).all():
        members = [retired if member == student else member for member in team.splitlines()]
        if retired in members:
            db.execute(tables.attempts.update().where(teams == team).values(team="\n".join(members)))
    sheets.restate(db, lambda row: replace(row, target=retired) if row.target == student else row)
    remember(db, {retired: Person((retired,), known[student].name, known[student].section)})
    db.execute(tables.students.delete().filter_by(id=student))
    record(db, by, "id", "", retired, student, retired)
    return retired
