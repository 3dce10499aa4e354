"""Checking a client's settings, with errors that name the setting and never show its value."""

import os

from yarl import URL

from botsim_core.errors import BotsimError


def read_secret(variable: str, setting: str) -> str:
    """Return the value of the environment variable that `setting` names."""
    if value := os.environ.get(variable):
        return value
    raise BotsimError(f"{setting} needs the environment variable {variable}, which is not set.")


def check_url(url: str, setting: str) -> str:
    """Return `url` if it is an HTTP address."""
    try:
        parsed = URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return url
    except ValueError:
        pass
    raise BotsimError(f"{setting} must be an address that begins with http:// or https://.")
