"""The hooks. Every run imports this module, so it imports nothing heavy."""

from typing import Any

from botsim_core import Command, Component, hookimpl
from botsim_suites import logs
from botsim_suites.check import SuiteOptions, TeamTests


@hookimpl
def botsim_checks() -> list[Component[Any]]:
    summary = "Holds the bot to your rules and tests, which --tests names."
    tests = Component(name="tests", summary=summary, options=SuiteOptions, factory=TeamTests)
    return [tests, *logs.CHECKS]


@hookimpl
def botsim_commands() -> list[Command]:
    def load() -> object:
        from botsim_suites.cli import app

        return app

    summary = "Save a finding as a test, or a run as Botium convos."
    return [Command(name="suites", summary=summary, load=load)]
