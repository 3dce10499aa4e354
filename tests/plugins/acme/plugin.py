"""The entry point. Every `botsim` command imports it, so the factories import the rest."""

from pathlib import Path

import botsim_core as botsim

NAME = "acme"


def recognises(source: Path) -> bool:
    """Is asked about every platform's exports, so it must claim only its own."""
    if not source.is_file() or source.suffix.lower() != ".json":
        return False
    data = botsim.read_json(source)
    return isinstance(data, dict) and data.get("platform") == NAME


def make_parser(options: botsim.NoOptions, context: botsim.Context) -> "botsim.Parser":
    from .parser import ExportParser

    return ExportParser()


def make_client(options: botsim.NoOptions, context: botsim.Context) -> "botsim.Client":
    from .client import Emulator

    return Emulator(context.source)


@botsim.hookimpl
def botsim_parsers() -> list[botsim.Platform]:
    return [
        botsim.Platform(
            name=NAME,
            summary=f"A bot of {NAME}, exported as JSON.",
            factory=make_parser,
            recognises=recognises,
            client=f"{NAME}-emulator",
            demo=botsim.Demo(source=Path(__file__).with_name("example.json")),
        )
    ]


@botsim.hookimpl
def botsim_clients() -> list[botsim.Component["botsim.Client"]]:
    summary = "Runs the export on this machine."
    return [botsim.Component(name=f"{NAME}-emulator", summary=summary, factory=make_client)]
