"""The components that this package hands to BotSIM."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from botsim_clara.checks import CHECKS
from botsim_clara.options import ParserOptions, PoolOptions, ServerOptions
from botsim_core import Component, Context, Demo, Platform, hookimpl

if TYPE_CHECKING:
    from botsim_core import Client, Parser


def _recognises(source: Path) -> bool:
    from botsim_clara.folder import is_clara

    return is_clara(source)


def _parser(options: ParserOptions, context: Context) -> Parser:
    from botsim_clara.parser import ClaraParser

    return ClaraParser(options.language)


def _server(options: ServerOptions, context: Context) -> Client:
    from botsim_clara.server import ServerClient

    return ServerClient(options)


def _pool(options: PoolOptions, context: Context) -> Client:
    from botsim_clara.pool import PoolClient

    return PoolClient(options, context.require_source())


@hookimpl
def botsim_parsers() -> list[Platform]:
    return [
        Platform(
            name="clara",
            summary="A Clara bot's folder: convos, stories, knowledge and feelings.",
            factory=_parser,
            options=ParserOptions,
            recognises=_recognises,
            client="clara-local",
            demo=Demo(source=Path(__file__).parent / "demo"),
            checks=CHECKS,
        )
    ]


@hookimpl
def botsim_clients() -> list[Component[Client]]:
    return [
        Component(
            name="clara",
            summary="A Clara server that is already running.",
            factory=_server,
            options=ServerOptions,
        ),
        Component(
            name="clara-local",
            summary="The real Clara, started on loopback on scratch copies of the bot.",
            factory=_pool,
            options=PoolOptions,
        ),
    ]
