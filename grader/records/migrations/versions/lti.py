"""What LTI needs: platforms, their courses, people and activities, and the scores that are owed to them."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, Text

revision = "lti"
down_revision = "serving"


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _key(kind: Any, name: str) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "lti_platforms",
        _key(Text, "id"),
        *_required(Text, "issuer", "client_id", "login_url", "token_url", "keys_url"),
        *_required(Text, "audience", "deployments", "addresses"),
    )
    op.create_table("lti_invitations", _key(Text, "digest"), *_required(Text, "addresses", "author", "issued"))
    op.create_table(
        "lti_contexts",
        _key(Text, "id"),
        *_required(Text, "platform", "title", "members_url", "problem", "detail"),
        Column("connected", Boolean, nullable=False),
        Column("fetched", Double, nullable=False),
    )
    op.create_table(
        "lti_accounts",
        _key(Text, "platform"),
        _key(Text, "sub"),
        *_required(Text, "name", "number", "login", "email"),
        Column("teaches", Boolean, nullable=False),
        Column("person", Text),
    )
    op.create_table("lti_learners", _key(Text, "context"), _key(Text, "sub"))
    op.create_table("lti_links", _key(Text, "id"), *_required(Text, "context", "title", "assignment", "lineitem"))
    op.create_table(
        "lti_scores",
        _key(Text, "link"),
        _key(Text, "sub"),
        Column("score", Double),
        *_required(Double, "out_of", "next_try"),
        *_required(Integer, "attempt", "announced", "tries"),
        *_required(Text, "handed_in", "problem", "detail"),
        Column("arrived", Boolean, nullable=False),
    )
    op.create_index("ix_lti_scores_arrived", "lti_scores", ["arrived"])
