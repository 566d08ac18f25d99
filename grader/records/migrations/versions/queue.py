"""One queue for scores and hints, and what a batch needs: its folder's state, its downloads, and its marks' history."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text, text

revision = "queue"
down_revision = "matches"


def upgrade() -> None:
    op.create_table("folders", Column("path", Text, primary_key=True), Column("state", LargeBinary, nullable=False))
    op.create_table(
        "regrades", Column("assignment", Text, primary_key=True), Column("scores", LargeBinary, nullable=False)
    )
    op.create_table("downloads", Column("assignment", Text, primary_key=True), Column("digest", Text, primary_key=True))
    op.add_column("marks", Column("file", Text))
    op.add_column("history", Column("revision", LargeBinary))
    op.add_column("attempts", Column("filed", Text))
    op.add_column("attempts", Column("stage", Integer))
    op.create_index("ix_attempts_stage", "attempts", ["stage"])

    db = op.get_bind()
    op.execute("UPDATE attempts SET stage = 3 WHERE id IN (SELECT attempt FROM feedback WHERE hints_due)")
    op.execute("UPDATE attempts SET stage = 2 WHERE state = 'waiting'")
    op.execute("UPDATE attempts SET stage = 1 WHERE state = 'waiting' AND result IS NULL AND download = ''")
    op.drop_index("ix_feedback_hints_due", "feedback")
    with op.batch_alter_table("feedback") as feedback:
        feedback.drop_column("hints_due")

    # One digest stood for the whole fingerprint. Its parts are worked out when the assignment is next opened.
    db.execute(text("UPDATE attempts SET job = :start || job || :end"), {"start": '{"whole":"', "end": '"}'})
    entries = db.execute(text("SELECT action, at FROM history WHERE action LIKE :start"), {"start": "attempt #%"})
    if filed := [{"id": int(action.partition("#")[2]), "at": at} for action, at in entries]:
        db.execute(text("UPDATE attempts SET filed = :at WHERE id = :id"), filed)
