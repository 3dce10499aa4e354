"""A result's acceptances and scope, a run's cut-off conversations and inputs, and labels."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_LABELLED = ("text", "language", "intent", "guess")


def upgrade() -> None:
    # Only the run folders can tell, so the server fills these in.
    op.add_column("results", sa.Column("acceptances", sa.Text))
    op.add_column("runs", sa.Column("cut_off", sa.BigInteger))
    op.add_column("results", sa.Column("scope", sa.Text))
    op.add_column("runs", sa.Column("inputs", sa.JSON))
    op.add_column("uploads", sa.Column("speakers", sa.JSON))
    op.create_table(
        "labels",
        sa.Column("project_id", sa.String(32), nullable=False),
        sa.Column("key", sa.String(32), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in _LABELLED),
        sa.PrimaryKeyConstraint("project_id", "key", name="pk_labels"),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_labels_project_id", ondelete="CASCADE"
        ),
    )


def downgrade() -> None:
    # In place: SQLite would answer the dropping of a copied table by deleting what hangs on it.
    op.drop_table("labels")
    op.drop_column("uploads", "speakers")
    op.drop_column("runs", "inputs")
    op.drop_column("results", "scope")
    op.drop_column("runs", "cut_off")
    op.drop_column("results", "acceptances")
