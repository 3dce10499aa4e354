"""The database: SQLite by default, or PostgreSQL."""

from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from botsim_core import BotsimError

_SCHEMES = {
    "sqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}
_WAIT_SECONDS = 60
# Any number will do, so long as every process takes the same lock.
_MIGRATING = 0x626F7473


def connect(url: str | None, default: Path) -> Engine:
    """Open a database and bring its tables up to date. No error repeats the password."""
    address = _address(url) if url else URL.create("sqlite", database=str(default))
    engine = _engine(address)
    try:
        with engine.begin() as connection:
            if engine.name == "postgresql":
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATING})
            command.upgrade(migrations(connection), "head")
    except (DBAPIError, CommandError) as error:
        engine.dispose()
        shown = address.set(query={}).render_as_string(hide_password=True)
        if isinstance(error, CommandError):
            raise BotsimError(f"{shown} was written by a newer BotSIM. Upgrade this one.") from None
        reason = str(error.orig).partition("\n")[0]
        raise BotsimError(f"Cannot use the database {shown}: {reason}") from None
    return engine


def migrations(connection: object) -> Config:
    """Return Alembic's settings for a connection."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "botsim_web.db:migrations")
    return config


def _address(url: str) -> URL:
    try:
        address = make_url(url)
        address = address.set(drivername=_SCHEMES[address.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise BotsimError(
            "DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
        ) from None
    if address.drivername == "sqlite" and address.database in (None, "", ":memory:"):
        raise BotsimError("DATABASE_URL must name a file, as in sqlite:///FILE.")
    return address


def _engine(address: URL) -> Engine:
    if address.drivername != "sqlite":
        try:
            return create_engine(address, pool_pre_ping=True)
        except ImportError:
            raise BotsimError(
                "PostgreSQL needs its driver. In a clone: pip install './plugins/botsim_web"
                "[postgres]'"
            ) from None
    engine = create_engine(address, connect_args={"timeout": _WAIT_SECONDS})

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")

    # Left to itself the driver would not roll a migration back, and a transaction that reads
    # before it writes would fail rather than wait for another.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine
