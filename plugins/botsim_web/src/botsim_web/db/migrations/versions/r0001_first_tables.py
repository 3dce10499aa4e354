"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.String(32)
_ACTIVE = sa.text("state IN ('queued', 'running')")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _named() -> list[sa.Column[Any]]:
    return [sa.Column("id", _ID, primary_key=True), *_required(sa.DateTime, "created_at")]


def _owner(name: str, column: str, **options: Any) -> sa.Column[str]:
    key = sa.ForeignKey(column, ondelete="CASCADE")
    return sa.Column(name, _ID, key, nullable=False, **options)


def upgrade() -> None:
    op.create_table(
        "projects",
        *_named(),
        *_required(sa.Text, "name"),
        *_optional(sa.Text, "platform"),
        *_required(sa.JSON, "settings"),
        *_required(sa.BigInteger, "last_number"),
    )
    op.create_table(
        "uploads",
        *_named(),
        _owner("project_id", "projects.id", index=True),
        *_required(sa.Text, "kind", "name"),
        *_required(sa.BigInteger, "size"),
        *_optional(sa.Text, "demo"),
    )
    op.create_table(
        "runs",
        *_named(),
        _owner("project_id", "projects.id"),
        *_optional(sa.BigInteger, "number"),
        *_required(sa.Text, "origin"),
        *(
            sa.Column(name, _ID, sa.ForeignKey("uploads.id"), index=True)
            for name in ("export_id", "against_id", "utterances_id")
        ),
        *_required(sa.JSON, "settings"),
        *_optional(sa.Text, "stage"),
        sa.UniqueConstraint("project_id", "number"),
    )
    op.create_table(
        "jobs",
        *_named(),
        _owner("run_id", "runs.id", index=True),
        *_required(sa.Text, "kind", "state", "step"),
        *_required(sa.BigInteger, "done", "total"),
        *_optional(sa.Text, "error"),
        *_optional(sa.DateTime, "started_at", "finished_at"),
    )
    op.create_index(
        "ix_jobs_one_active",
        "jobs",
        ["run_id"],
        unique=True,
        sqlite_where=_ACTIVE,
        postgresql_where=_ACTIVE,
    )
    op.create_table(
        "results",
        _owner("run_id", "runs.id", primary_key=True),
        *_required(sa.Text, "bot", "platform", "client"),
        *_required(sa.Boolean, "emulated", "unfinished"),
        *_required(sa.JSON, "reasons"),
        *_required(sa.BigInteger, "exit_code", "errors", "warnings", "accepted", "episodes"),
        *_required(sa.BigInteger, "passed", "failed", "warned", "inconclusive", "unreached"),
        *_required(sa.BigInteger, "conclusive", "left_out", "turns"),
        *_required(sa.Double, "seconds"),
    )
    op.create_table(
        "measures",
        sa.Column("id", _ID, primary_key=True),
        _owner("run_id", "results.run_id"),
        *_required(sa.Text, "split"),
        *_optional(sa.Text, "intent"),
        *_required(sa.Text, "name"),
        *_required(sa.BigInteger, "count", "total"),
    )
    op.create_index("ix_measures_run_id_name", "measures", ["run_id", "name"])


def downgrade() -> None:
    for table in ("measures", "results", "jobs", "runs", "uploads", "projects"):
        op.drop_table(table)
