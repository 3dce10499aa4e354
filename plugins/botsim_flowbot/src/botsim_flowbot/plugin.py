"""The components that this plugin hands to BotSIM."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from botsim_core import Component, Context, Demo, NoOptions, Platform, hookimpl
from botsim_flowbot.checks import CHECKS
from botsim_flowbot.options import EmulatorOptions, GetReplyOptions
from botsim_flowbot.source import bot_files

if TYPE_CHECKING:
    from botsim_core import Client, Parser


def _parser(options: NoOptions, context: Context) -> Parser:
    from botsim_flowbot.parser import FlowParser

    return FlowParser()


def _emulator(options: EmulatorOptions, context: Context) -> Client:
    from botsim_flowbot.emulator import Emulator

    return Emulator(context.require_source(), options, context.language)


def _get_reply(options: GetReplyOptions, context: Context) -> Client:
    from botsim_flowbot.get_reply import GetReplyClient

    return GetReplyClient(options)


@hookimpl
def botsim_parsers() -> list[Platform]:
    return [
        Platform(
            name="flowbot",
            summary="A dialogue-flow bot in BotSIM's YAML or JSON format",
            factory=_parser,
            recognises=lambda source: bool(bot_files(source)),
            client="flowbot-emulator",
            demo=Demo(source=Path(__file__).parent / "demo" / "travel.yaml"),
            checks=CHECKS,
        )
    ]


@hookimpl
def botsim_clients() -> list[Component[Client]]:
    return [
        Component(
            name="flowbot-emulator",
            summary="Runs a flowbot file on this machine",
            factory=_emulator,
            options=EmulatorOptions,
        ),
        Component(
            name="flowbot",
            summary="Talks to a deployed dialogue-flow bot through the signed getReply API",
            factory=_get_reply,
            options=GetReplyOptions,
        ),
    ]
