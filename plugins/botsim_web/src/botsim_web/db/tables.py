"""The tables. A change here needs a migration.

Ids are random, since they also name folders. States and kinds are plain text, so that a new one
needs no migration.
"""

from __future__ import annotations

import re
import secrets
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    MetaData,
    String,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

ACTIVE = ("queued", "running")
# The origins of runs that test a bot, and those of the other work that has a folder and jobs.
RUNS, SIDE_RUNS = ("web", "import"), ("audit", "study", "explore", "chat")
_IS_ACTIVE = text("state IN ('queued', 'running')")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ID = String(32)


def new_id() -> str:
    return secrets.token_hex(8)


def now() -> datetime:
    return datetime.now(UTC)


class AnyText(TypeDecorator[str]):
    """A bot's names may hold a NUL or half a surrogate pair, and a database may not."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _UNSTORABLE.sub("\ufffd", value)


class Moment(TypeDecorator[datetime]):
    """Always in UTC. SQLite would forget the zone, and PostgreSQL use the server's."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Row(DeclarativeBase):
    # Both databases then call a constraint alike, which a later migration depends on.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: AnyText,
        int: BigInteger,
        float: Double,
        datetime: Moment,
        dict[str, Any]: JSON,
        list[str]: JSON,
    }


class Named:
    id: Mapped[str] = mapped_column(_ID, primary_key=True, default=new_id, sort_order=-1)
    created_at: Mapped[datetime] = mapped_column(default=now, sort_order=-1)


def _owner(column: str, **options: Any) -> Mapped[str]:
    return mapped_column(_ID, ForeignKey(column, ondelete="CASCADE"), **options)


class Project(Named, Row):
    """One bot, over all its versions. Its overlay is a file."""

    __tablename__ = "projects"

    name: Mapped[str]
    # Of the first export that was parsed. Later versions must be of the same.
    platform: Mapped[str | None]
    # What a new run starts from.
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # Counts on, so that the number of a deleted run is never given again.
    last_number: Mapped[int] = mapped_column(default=0)


class Upload(Named, Row):
    __tablename__ = "uploads"

    project_id: Mapped[str] = _owner("projects.id", index=True)
    # `export`, `utterances`, `logs`, or `against` for a demo's copy with the planted faults.
    kind: Mapped[str]
    name: Mapped[str]
    size: Mapped[int]
    # The platform whose demo it is a copy of.
    demo: Mapped[str | None]
    # Of a log: under `users` and `bots`, the unusual names that it has for them.
    speakers: Mapped[dict[str, Any] | None]


class Label(Row):
    """What a person has confirmed of one user's message."""

    __tablename__ = "labels"

    project_id: Mapped[str] = _owner("projects.id", primary_key=True)
    # A digest of the language and the words, which may be too long for a key.
    key: Mapped[str] = mapped_column(_ID, primary_key=True)
    created_at: Mapped[datetime]
    text: Mapped[str]
    # Empty for a bot that has only one.
    language: Mapped[str]
    # As in the sheet to confirm. Empty if the guess is wrong, and the person knows no better.
    intent: Mapped[str]
    guess: Mapped[str]


class RunRow(Named, Row):
    """A run folder, and what it was made from."""

    __tablename__ = "runs"
    __table_args__ = (UniqueConstraint("project_id", "number"),)

    project_id: Mapped[str] = _owner("projects.id")
    # None for a draft, which has not been asked to talk to the bot.
    number: Mapped[int | None]
    # One of `RUNS`, or else the kind of its one job, and it then has no number.
    origin: Mapped[str] = mapped_column(default="web")
    export_id: Mapped[str | None] = mapped_column(_ID, ForeignKey("uploads.id"), index=True)
    against_id: Mapped[str | None] = mapped_column(_ID, ForeignKey("uploads.id"), index=True)
    utterances_id: Mapped[str | None] = mapped_column(_ID, ForeignKey("uploads.id"), index=True)
    # As the user gave them. They name offers, and never hold an offer's own options.
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # Whether it uses the bot's `tests` and `confirmed` labels, its `logs`, and what to explore.
    # Also what narrowed it, if anything: `unused`, `only_languages` and `checks_off`.
    inputs: Mapped[dict[str, Any] | None]
    # The last stage that is complete.
    stage: Mapped[str | None]
    # Conversations with a deployed bot that were begun and lost. None: not counted yet.
    cut_off: Mapped[int | None] = mapped_column(default=0)

    project: Mapped[Project] = relationship(lazy="selectin")
    jobs: Mapped[list[Job]] = relationship(
        lazy="selectin", order_by="Job.created_at", viewonly=True
    )
    result: Mapped[Result | None] = relationship(lazy="selectin", viewonly=True)


class Job(Named, Row):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(
            "ix_jobs_one_active",
            "run_id",
            unique=True,
            sqlite_where=_IS_ACTIVE,
            postgresql_where=_IS_ACTIVE,
        ),
    )

    run_id: Mapped[str] = _owner("runs.id", index=True)
    kind: Mapped[str]
    # `queued`, `running`, and then `done`, `failed`, `cancelled` or `interrupted`.
    state: Mapped[str] = mapped_column(default="queued")
    # The step under way, and its items. A total of 0 is not known.
    step: Mapped[str] = mapped_column(default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class Result(Row):
    """The head of a run's `summary.json`, from which it is written again after each job."""

    __tablename__ = "results"

    run_id: Mapped[str] = _owner("runs.id", primary_key=True)
    bot: Mapped[str]
    platform: Mapped[str]
    client: Mapped[str]
    emulated: Mapped[bool]
    # Goals remain that resuming would play: the run was cut off, or the bot went down.
    unfinished: Mapped[bool]
    # Goals for which `run.episodes` left no room.
    left_out: Mapped[int]
    # `part` or `changes`, if it was not the whole bot that was tested.
    scope: Mapped[str | None]
    exit_code: Mapped[int]
    reasons: Mapped[list[str]]
    # Findings that were not accepted, and those that were.
    errors: Mapped[int]
    warnings: Mapped[int]
    accepted: Mapped[int]
    # The digest of the acceptances that it was made with, if that is known.
    acceptances: Mapped[str | None]
    episodes: Mapped[int]
    conclusive: Mapped[int]
    passed: Mapped[int]
    failed: Mapped[int]
    warned: Mapped[int]
    inconclusive: Mapped[int]
    unreached: Mapped[int]
    turns: Mapped[int]
    seconds: Mapped[float]


class Measure(Row):
    """One rate of a result. A new rate is a new name, and needs no new column."""

    __tablename__ = "measures"
    __table_args__ = (Index(None, "run_id", "name"),)

    # An intent's name may be too long for a key.
    id: Mapped[str] = mapped_column(_ID, primary_key=True, default=new_id)
    run_id: Mapped[str] = _owner("results.run_id")
    # `all`, `dev` or `eval`.
    split: Mapped[str]
    # None for the whole bot.
    intent: Mapped[str | None]
    name: Mapped[str]
    count: Mapped[int]
    total: Mapped[int]
