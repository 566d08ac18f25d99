"""Who was in the team when an attempt was filed."""

from alembic import op
from sqlalchemy import Column, Text

revision = "teams"
down_revision = "cells"


def upgrade() -> None:
    op.add_column("attempts", Column("team", Text, nullable=False, server_default=""))
