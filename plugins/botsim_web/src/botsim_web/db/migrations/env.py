"""Alembic's entry: it runs on the connection that `botsim_web.db.migrations` was given."""

from alembic import context

from botsim_web.db.tables import Row

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Row.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
