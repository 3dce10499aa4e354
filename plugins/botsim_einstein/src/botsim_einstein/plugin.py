"""The entry point: Einstein Bots and Agentforce, each with its clients."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from botsim_core import Component, Context, Demo, Platform, hookimpl
from botsim_einstein.agentforce import layout as agentforce
from botsim_einstein.checks import AGENTFORCE_CHECKS, EINSTEIN_CHECKS
from botsim_einstein.layout import recognises
from botsim_einstein.options import (
    AgentApiOptions,
    AgentTestOptions,
    EmulatorOptions,
    ParserOptions,
    PreviewOptions,
    RuntimeOptions,
)

if TYPE_CHECKING:
    from botsim_core import Client, Parser, SuiteCheck


def _parser(options: ParserOptions, _: Context) -> Parser:
    from botsim_einstein.parser import EinsteinParser

    return EinsteinParser(options, agentforce.agent_files)


def _emulator(options: EmulatorOptions, context: Context) -> Client:
    from botsim_einstein.emulator import Emulator

    return Emulator(options, context)


def _runtime(options: RuntimeOptions, context: Context) -> Client:
    from botsim_einstein.runtime import RuntimeClient

    return RuntimeClient(options, context)


def _agentforce(options: ParserOptions, _: Context) -> Parser:
    from botsim_einstein.agentforce.parser import AgentforceParser

    return AgentforceParser(options)


def _agent_api(options: AgentApiOptions, context: Context) -> Client:
    from botsim_einstein.agentforce.client import AgentApiClient

    return AgentApiClient(options, context)


def _preview(options: PreviewOptions, context: Context) -> Client:
    from botsim_einstein.agentforce.client.preview import PreviewClient

    return PreviewClient(options, context)


def _agent_tests(options: AgentTestOptions, context: Context) -> SuiteCheck:
    from botsim_einstein.agentforce.evaluations import AgentTests

    return AgentTests(options, context)


@hookimpl
def botsim_parsers() -> list[Platform]:
    return [
        Platform(
            name="einstein",
            summary="Salesforce Einstein Bots, in Metadata API or source form",
            factory=_parser,
            options=ParserOptions,
            recognises=recognises,
            client="einstein-emulator",
            demo=Demo(source=Path(__file__).parent / "demo"),
            checks=EINSTEIN_CHECKS,
        ),
        Platform(
            name="agentforce",
            summary="Salesforce Agentforce agents, as Agent Script or planner metadata",
            factory=_agentforce,
            options=ParserOptions,
            recognises=agentforce.recognises,
            client="none",
            demo=Demo(source=Path(__file__).parent / "agentforce" / "demo"),
            checks=AGENTFORCE_CHECKS,
        ),
    ]


@hookimpl
def botsim_clients() -> list[Component[Client]]:
    return [
        Component(
            name="einstein-emulator",
            summary="Runs an Einstein bot's metadata on this machine",
            factory=_emulator,
            options=EmulatorOptions,
        ),
        Component(
            name="einstein-runtime",
            summary="Talks to a live Einstein bot through the Runtime API v5",
            factory=_runtime,
            options=RuntimeOptions,
        ),
        Component(
            name="agentforce-api",
            summary="Talks to an active Agentforce agent through the Agent API",
            factory=_agent_api,
            options=AgentApiOptions,
        ),
        Component(
            name="agentforce-preview",
            summary="Previews an Agent Script in an org, which shows its subagents and calls",
            factory=_preview,
            options=PreviewOptions,
        ),
    ]


@hookimpl
def botsim_checks() -> list[Component[SuiteCheck]]:
    return [
        Component(
            name="agentforce-tests",
            summary="Runs Agentforce test definitions, which --tests names.",
            factory=_agent_tests,
            options=AgentTestOptions,
        )
    ]
