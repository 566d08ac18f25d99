"""Who teaches in an LMS and who has each activity there, and an end to matches made by a number or a login alone."""

from datetime import datetime, timezone

from alembic import op
from sqlalchemy import Boolean, Column, Text, column, select, table

revision = "matches"
down_revision = "lti"

accounts = table("lti_accounts", *map(column, ("platform", "sub", "name", "email", "teaches", "person")))
contexts = table("lti_contexts", column("id"), column("title"), column("connected", Boolean))
invitations = table("lti_invitations", column("author"))
history = table("history", *map(column, ("at", "author", "action", "assignment", "student", "before", "after")))


def upgrade() -> None:
    op.create_table("lti_teachers", *(Column(name, Text, primary_key=True) for name in ("context", "sub")))
    op.create_table("lti_assigned", *(Column(name, Text, primary_key=True) for name in ("link", "sub")))
    op.add_column("lti_links", Column("resource", Text))
    take_back_matches()


def take_back_matches() -> None:
    """Which rule made a match was not stored. All go that the staff did not make, and the safe ones are made again."""
    db = op.get_bind()
    changes = db.execute(select(history).filter_by(action="lms")).all()
    by_staff, doubted = {change.after for change in changes}, set()
    for account in db.execute(select(accounts).where(accounts.c.person != "")).all():
        by_email = "@" in account.email and account.email.casefold() == account.person.casefold()
        if not by_email and f"{account.name} = {account.person}" not in by_staff:
            db.execute(accounts.update().filter_by(platform=account.platform, sub=account.sub).values(person=None))
            doubted.add(account.person)
    # A teacher who came in by a login may have connected their own course, or made a link to register an LMS.
    connections = {change.after for change in changes if change.author in doubted}
    for context in db.execute(select(contexts).filter_by(connected=True)).all():
        if f"{context.title}: connected" in connections:
            db.execute(contexts.update().filter_by(id=context.id).values(connected=False))
            row = {"at": datetime.now(timezone.utc).isoformat(), "author": "grade", "action": "lms"}
            row |= {"assignment": "", "student": "", "before": "", "after": f"{context.title}: disconnected"}
            db.execute(history.insert().values(row))
    db.execute(invitations.delete().where(invitations.c.author.in_(doubted)))
