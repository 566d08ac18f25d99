"""Which work a mark was given for."""

from alembic import op
from sqlalchemy import Column, Text

revision = "marked"
down_revision = "teams"


def upgrade() -> None:
    op.add_column("marks", Column("work", Text, nullable=False, server_default=""))
