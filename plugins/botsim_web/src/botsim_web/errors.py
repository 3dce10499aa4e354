"""Refusals that the API tells apart. Any other `BotsimError` is a bad request."""

from botsim_core import BotsimError

NO_TOKEN = "Send the server's token, as the header `Authorization: Bearer TOKEN`."


class Forbidden(BotsimError):
    """The operator has not allowed it."""


class NotFound(BotsimError):
    """There is no such record or file."""


class Conflict(BotsimError):
    """It cannot be done in the state that things are in."""


def other_platform(what: str, platform: str, expected: str | None) -> str:
    return (
        f'{what} of the platform "{platform}", and this bot is of "{expected}". '
        "Add it as a new bot."
    )


def explain(error: BotsimError) -> str:
    """Return an error's words for someone who has the web app's forms, and no command line."""
    if error.setting == "parser.name":
        advice = "Upload the export as it was written, zipped if a folder. Or choose its platform."
        return f"{error.problem} {advice}"
    if error.setting.startswith("parser."):
        return f"{error.problem} Or choose its platform and fill in {error.setting}."
    return error.problem
