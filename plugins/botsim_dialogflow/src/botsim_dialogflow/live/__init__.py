"""The live service, through Google's own libraries, which are an extra."""

from importlib import import_module
from types import ModuleType

from botsim_core import BotsimError


def import_live(module: str) -> ModuleType:
    """Import a module of this package that needs Google's libraries."""
    try:
        return import_module(f"{__name__}.{module}")
    except ImportError as error:
        raise BotsimError(
            f"The live service needs Google's libraries ({error}). "
            "In BotSIM's folder, run: pip install './plugins/botsim_dialogflow[live]'"
        ) from None
