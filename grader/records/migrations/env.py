"""Alembic runs this inside the transaction that `Store.upgrade` opened, so a kill leaves no half-made table."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
