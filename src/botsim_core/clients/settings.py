"""Checking a client's settings, with errors that name the setting and never show its value."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from botsim_core.api.errors import BotsimError

_READ: ContextVar[set[str]] = ContextVar("secrets_read")


@contextmanager
def secrets_read() -> Iterator[set[str]]:
    """Yield a set that gathers what `read_secret` returns meanwhile."""
    values: set[str] = set()
    token = _READ.set(values)
    try:
        yield values
    finally:
        _READ.reset(token)


def read_secret(variable: str, setting: str) -> str:
    """Return the value of the environment variable that `setting` names.

    A value that is read while a client is built is masked in all that comes back from the client.
    """
    if value := os.environ.get(variable):
        _READ.get(set()).add(value)
        return value
    raise BotsimError(f"{setting} needs the environment variable {variable}, which is not set.")


def check_url(url: str, setting: str) -> str:
    """Return `url` if it is an HTTP address."""
    from yarl import URL

    try:
        parsed = URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return url
    except ValueError:
        pass
    raise BotsimError(f"{setting} must be an address that begins with http:// or https://.")
