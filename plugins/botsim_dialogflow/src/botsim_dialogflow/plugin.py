"""The plugin entry point."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from botsim_core import Command, Component, Platform, hookimpl
from botsim_dialogflow.cx import components as cx
from botsim_dialogflow.es import components as es
from botsim_dialogflow.live import components as live

if TYPE_CHECKING:
    from botsim_core import Client


@hookimpl
def botsim_parsers() -> Iterable[Platform]:
    # CX comes first, so that `botsim demo dialogflow` runs its demo.
    return [*cx.PLATFORMS, *es.PLATFORMS]


@hookimpl
def botsim_clients() -> Iterable[Component[Client]]:
    return [*cx.CLIENTS, *es.CLIENTS, *live.CLIENTS]


@hookimpl
def botsim_commands() -> Iterable[Command]:
    yield Command(
        name="dialogflow",
        summary="Download a Dialogflow agent, and replay or write CX test cases.",
        load=lambda: import_module("botsim_dialogflow.cli").app,
    )
