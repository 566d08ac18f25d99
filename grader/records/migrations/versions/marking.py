"""For a marking team: levels of a rubric, exceptions from a group's mark, questions about a grade, and reports."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer, LargeBinary, Text

revision = "marking"
down_revision = "queue"


def upgrade() -> None:
    op.add_column("marks", Column("level", Text))
    op.add_column("attempts", Column("documents", Text))
    op.create_table("documents", Column("digest", Text, primary_key=True), Column("files", LargeBinary, nullable=False))
    op.create_table(
        "mark_exceptions",
        Column("mark", Integer, primary_key=True, autoincrement=False),
        Column("student", Text, primary_key=True),
    )
    op.create_table(
        "messages",
        Column("id", Integer, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("assignment", "student", "author", "at", "text")),
        Column("from_staff", Boolean, nullable=False),
    )
    op.create_index("ix_messages_student", "messages", ["student"])
