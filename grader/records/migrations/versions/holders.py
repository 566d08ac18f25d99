"""Which attempts had a group's mark before another version of the grader named their mistakes."""

from alembic import op
from sqlalchemy import Column, Text

revision = "holders"
down_revision = "marked"


def upgrade() -> None:
    op.add_column("marks", Column("holders", Text, nullable=False, server_default="[]"))
