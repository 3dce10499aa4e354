"""The components that this package hands to BotSIM. Each factory imports what it needs."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from botsim_core import Command, Component, Context, Demo, Platform, hookimpl
from botsim_dialogflow.checks import CX_CHECKS, ES_CHECKS
from botsim_dialogflow.cx import location as cx_location
from botsim_dialogflow.cx import options as cx
from botsim_dialogflow.es import location as es_location
from botsim_dialogflow.es import options as es
from botsim_dialogflow.live import import_live
from botsim_dialogflow.live.options import LiveOptions

if TYPE_CHECKING:
    from botsim_core import Client, Parser


def _cx_parser(options: cx.ParserOptions, _: Context) -> Parser:
    from botsim_dialogflow.cx.parser import CxParser

    return CxParser(
        language=options.language, parameters=options.parameters, welcome=options.welcome
    )


def _es_parser(options: es.ParserOptions, _: Context) -> Parser:
    from botsim_dialogflow.es.parser import EsParser

    return EsParser(language=options.language, welcome=options.welcome)


def _cx_emulator(options: cx.EmulatorOptions, context: Context) -> Client:
    from botsim_dialogflow.cx.emulator.client import EmulatorClient

    return EmulatorClient(options, context)


def _es_emulator(options: es.EmulatorOptions, context: Context) -> Client:
    from botsim_dialogflow.es.emulator.client import EmulatorClient

    return EmulatorClient(options, context)


@hookimpl
def botsim_parsers() -> list[Platform]:
    # CX comes first, so that `botsim demo dialogflow` runs its demo.
    return [
        Platform(
            name="dialogflow-cx",
            summary="Dialogflow CX agents, exported as a JSON package",
            factory=_cx_parser,
            options=cx.ParserOptions,
            recognises=cx_location.is_export,
            client="cx-emulator",
            demo=Demo(source=Path(__file__).parent / "cx" / "demo"),
            checks=CX_CHECKS,
        ),
        Platform(
            name="dialogflow-es",
            summary="Dialogflow ES agents, exported as a zip",
            factory=_es_parser,
            options=es.ParserOptions,
            recognises=es_location.is_export,
            client="es-emulator",
            demo=Demo(source=Path(__file__).parent / "es" / "demo"),
            checks=ES_CHECKS,
        ),
    ]


@hookimpl
def botsim_clients() -> list[Component[Client]]:
    return [
        Component(
            name="cx-emulator",
            summary="Runs a Dialogflow CX export offline",
            factory=_cx_emulator,
            options=cx.EmulatorOptions,
        ),
        Component(
            name="es-emulator",
            summary="Runs a Dialogflow ES export offline",
            factory=_es_emulator,
            options=es.EmulatorOptions,
        ),
        Component(
            name="dialogflow-cx",
            summary="Talks to a live Dialogflow CX agent",
            factory=lambda options, context: import_live("cx").CxClient(options, context),
            options=LiveOptions,
        ),
        Component(
            name="dialogflow-es",
            summary="Talks to a live Dialogflow ES agent",
            factory=lambda options, context: import_live("es").EsClient(options, context),
            options=LiveOptions,
        ),
    ]


@hookimpl
def botsim_commands() -> list[Command]:
    return [
        Command(
            name="dialogflow",
            summary="Download a Dialogflow agent, and replay or write CX test cases.",
            load=lambda: import_module("botsim_dialogflow.cli").app,
        )
    ]
