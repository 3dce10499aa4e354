"""The plugin's entry point."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from botsim_core import Component, Context, Demo, Platform, hookimpl, load_parser_options
from botsim_rasa.checks import CHECKS
from botsim_rasa.options import ClientOptions, ParserOptions

if TYPE_CHECKING:
    from botsim_core import Client, Parser


def _recognises(source: Path) -> bool:
    from botsim_rasa.layout import project_root

    return project_root(source) is not None


def _parser(options: ParserOptions, context: Context) -> Parser:
    from botsim_rasa.parser import RasaParser

    return RasaParser(options)


def _client(options: ClientOptions, context: Context) -> Client:
    from botsim_rasa.client import RasaClient

    if (
        not options.url
        and context.source is not None
        and ("domain" in context.parser_options or _recognises(context.source))
    ):
        from botsim_rasa.project import read_project

        project = read_project(context.source, load_parser_options(context, ParserOptions))
        if project.assistant:
            from botsim_rasa.emulator import Emulator

            return Emulator(project, project.assistant, context.language)
    return RasaClient(options)


@hookimpl
def botsim_parsers() -> list[Platform]:
    return [
        Platform(
            name="rasa",
            summary="A Rasa project, with stories or with flows (CALM)",
            factory=_parser,
            options=ParserOptions,
            recognises=_recognises,
            client="rasa",
            demo=Demo(source=Path(__file__).parent / "demo"),
            checks=CHECKS,
        )
    ]


@hookimpl
def botsim_clients() -> list[Component[Client]]:
    return [
        Component(
            name="rasa",
            summary="A running Rasa server or, with no url, an emulator of flows",
            factory=_client,
            options=ClientOptions,
        )
    ]
