"""Refusals that the API tells apart. Any other `BotsimError` is a bad request."""

from botsim_core import BotsimError

NO_TOKEN = "Send the server's token, as the header `Authorization: Bearer TOKEN`."


class Forbidden(BotsimError):
    """The operator has not allowed it."""


class NotFound(BotsimError):
    """There is no such record or file."""


class Conflict(BotsimError):
    """It cannot be done in the state that things are in."""


class TooLarge(BotsimError):
    """An upload is past a limit."""
