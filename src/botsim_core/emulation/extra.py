"""The optional libraries that the stand-in models need."""

from importlib.util import find_spec

from botsim_core.api.errors import BotsimError


def require(module: str, distribution: str) -> None:
    """Refuse early, without the cost of an import, if a library of the extra is missing."""
    if find_spec(module) is None:
        raise BotsimError(
            f"Emulating a bot needs {distribution}, which is not installed. "
            "In BotSIM's folder, run: pip install '.[emulation]'"
        )
