"""What the web site needs: tokens and its own keys."""

from alembic import op
from sqlalchemy import Column, Text

revision = "serving"
down_revision = "term"


def upgrade() -> None:
    op.create_table(
        "tokens",
        Column("digest", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("person", "kind", "issued")),
    )
    op.create_index("ix_tokens_person", "tokens", ["person"])
    op.create_table("secrets", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
