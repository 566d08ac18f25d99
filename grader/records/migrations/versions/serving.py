"""What the web site needs: tokens, its own keys, and feedback as each student asked for it."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer, LargeBinary, Text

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
    op.create_table(
        "feedback",
        Column("attempt", Integer, primary_key=True, autoincrement=False),
        Column("hints_due", Boolean, nullable=False),
        Column("result", Text),
        *(Column(name, LargeBinary, nullable=False) for name in ("wish", "exports", "public_exports")),
    )
    op.create_index("ix_feedback_hints_due", "feedback", ["hints_due"])
