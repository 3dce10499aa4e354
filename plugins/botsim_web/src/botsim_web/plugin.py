"""The hooks."""

from collections.abc import Iterable
from importlib import import_module

from botsim_core import Command, hookimpl


@hookimpl
def botsim_commands() -> Iterable[Command]:
    yield Command(
        name="web",
        summary="Serve the web app: from upload to remediation in a browser.",
        load=lambda: import_module("botsim_web.cli").app,
    )
