"""The first tables: students, attempts, results, marks, grants and their history."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, UniqueConstraint

revision = "term"
down_revision = None


def _keys(*names: str) -> list[Column[Any]]:
    return [Column(name, Text, primary_key=True) for name in names]


def _all(kind: Any, *names: str, nullable: bool = False) -> list[Column[Any]]:
    return [Column(name, kind, nullable=nullable) for name in names]


def upgrade() -> None:
    op.create_table("students", *_keys("id"), *_all(LargeBinary, "person"))
    op.create_table("scales", *_keys("assignment"), *_all(LargeBinary, "scale"))
    op.create_table("submissions", *_keys("digest"), *_all(LargeBinary, "files"))
    op.create_table(
        "results", *_keys("key"), *_all(LargeBinary, "verdict", "public_verdict", "page", "public_page", "detail")
    )
    op.create_table(
        "attempts",
        Column("id", Integer, primary_key=True),
        *_all(Text, "student", "assignment", "key", "download", "file", "note", "cause", "reason", "state"),
        *_all(Text, "time", "submission", "result", "job", nullable=True),
        *_all(Boolean, "late", nullable=True),
        *_all(BigInteger, "upload"),
        *_all(Boolean, "free", "void"),
        UniqueConstraint("student", "assignment", "key", name="one_attempt_per_key"),
    )
    op.create_index("ix_attempts_state", "attempts", ["state"])
    op.create_index("ix_attempts_result", "attempts", ["result"])
    op.create_table(
        "marks",
        Column("id", Integer, primary_key=True),
        *_all(Integer, "version", "seen"),
        *_all(Text, "assignment", "target", "item", "comment", "author"),
        *_all(Double, "points", "out_of", nullable=True),
        *_all(Integer, "line", nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index("marks_by_target", "marks", ["target", "assignment"])
    op.create_table("sheets", *_keys("assignment", "path"), *_all(LargeBinary, "marks"))
    op.create_table("extensions", *_keys("assignment", "student", "section"), *_all(Text, "due", nullable=True))
    op.create_table("written", *_keys("path"), *_all(Text, "checksum"))
    op.create_table("releases", *_keys("assignment"))
    op.create_table(
        "history",
        Column("id", Integer, primary_key=True),
        *_all(Text, "at", "author", "action", "assignment", "student", "before", "after"),
    )
