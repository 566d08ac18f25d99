"""Drafts with their attachments, notebooks as they were sent, and which comments a student has seen."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text

revision = "drafts"
down_revision = "marking"


def upgrade() -> None:
    def keys(*names: str) -> list[Column[str]]:
        return [Column(name, Text, primary_key=True) for name in names]

    op.create_table(
        "drafts",
        *keys("person", "topic"),
        Column("version", Text, nullable=False),
        Column("saved", Text, nullable=False),
        Column("texts", LargeBinary, nullable=False),
    )
    op.create_table("attachments", *keys("person", "topic", "digest"), Column("data", LargeBinary, nullable=False))
    op.create_table(
        "originals",
        Column("attempt", Integer, primary_key=True, autoincrement=False),
        Column("name", Text, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table("comments_seen", *keys("student", "assignment", "digest"))
