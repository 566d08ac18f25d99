"""Whose score each cell of an LMS's gradebook holds, and the comment beside it."""

from alembic import op
from sqlalchemy import Column, Text

revision = "cells"
down_revision = "drafts"


def upgrade() -> None:
    for name in "student", "comment":
        op.add_column("lti_scores", Column(name, Text, nullable=False, server_default=""))
    op.execute(
        """UPDATE lti_scores SET student = coalesce((
            SELECT person FROM lti_links
            JOIN lti_contexts ON lti_contexts.id = lti_links.context
            JOIN lti_accounts ON lti_accounts.platform = lti_contexts.platform
            WHERE lti_links.id = lti_scores.link AND lti_accounts.sub = lti_scores.sub
        ), '') WHERE score IS NOT NULL"""
    )
