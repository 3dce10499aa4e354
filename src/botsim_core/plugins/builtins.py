"""The core's own components. They come through the same hooks as any plugin's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from botsim_core.api.client import NO_CLIENT
from botsim_core.api.components import Component, Context, Demo, Platform
from botsim_core.clients.options import HttpOptions, PythonOptions
from botsim_core.plugins.hookspecs import hookimpl
from botsim_core.plugins.options import FuzzyOptions, HtmlOptions

_DEMO = Demo(
    source=Path(__file__).parents[1] / "demo" / "design.json",
    settings={
        "client.name": "python",
        "client.target": "botsim_core.demo.bot:reply",
        "client.local": "true",
    },
)


def _load(target: str) -> Any:
    """Import late, so that `botsim --help` stays quick."""
    module, _, name = target.partition(":")
    return getattr(import_module(f"botsim_core.{module}"), name)


def _plain(target: str, *args: object) -> Callable[[Any, Context], Any]:
    return lambda options, context: _load(target)(*args)


@hookimpl
def botsim_parsers() -> Iterator[Platform]:
    yield Platform(
        name="design",
        summary="BotSIM's own design.json, written by hand or by an earlier run.",
        factory=_plain("intents.design_fixes:FixingDesignParser"),
        recognises=lambda source: bool(_load("design.designfile:recognises")(source)),
        demo=_DEMO,
    )


@hookimpl
def botsim_clients() -> Iterator[Component[Any]]:
    yield Component(
        name="python",
        summary="Calls function(session_id, text) in your own code.",
        options=PythonOptions,
        factory=lambda options, run: _load("clients.python:PythonClient")(options, run.timeout),
    )
    yield Component(
        name=NO_CLIENT,
        summary=(
            "Talks to no bot, so a run only checks the export and tells what it could not play."
        ),
        factory=_plain("clients.unplayed:NoClient"),
    )
    yield Component(
        name="http",
        summary="Posts each message as JSON.",
        options=HttpOptions,
        factory=lambda options, context: _load("clients.http:HttpClient")(
            options, keeps_data=bool(context.tests)
        ),
    )


@hookimpl
def botsim_goals() -> Iterator[Component[Any]]:
    yield Component(
        name="planner",
        summary="Searches the design for conversations that cover it.",
        factory=lambda _, run: _load("generate.goals:PlannedGoals")(run),
    )


@hookimpl
def botsim_users() -> Iterator[Component[Any]]:
    yield Component(
        name="agenda",
        summary="Follows each conversation's plan, by the policy rules. Needs no model.",
        factory=_plain("simulate.user:AgendaUser"),
    )


@hookimpl
def botsim_checks() -> Iterator[Component[Any]]:
    yield Component(
        name="crashes",
        summary="Finds crashes, failing webhooks and leaked internals.",
        factory=_plain("oracle.checks:CrashCheck"),
    )
    yield Component(
        name="conformance",
        summary="Holds each reply to the design.",
        factory=_plain("oracle.checks:ConformanceCheck"),
    )


@hookimpl
def botsim_languages() -> Iterator[Component[Any]]:
    yield Component(
        name="en",
        summary="American English.",
        factory=lambda _, run: _load("text.english:ENGLISH"),
    )


@hookimpl
def botsim_nlu() -> Iterator[Component[Any]]:
    yield Component(
        name="fuzzy",
        summary="Matches a bot's messages by edit similarity.",
        options=FuzzyOptions,
        factory=lambda options, _: _load("simulate.nlu:FuzzyNLU")(options),
    )


@hookimpl
def botsim_nlg() -> Iterator[Component[Any]]:
    yield Component(
        name="template",
        summary="Says values bare, or in the overlay's templates.",
        factory=_plain("simulate.nlg:TemplateNLG"),
    )


@hookimpl
def botsim_policy_rules() -> Iterator[Component[Any]]:
    yield Component(
        name="agenda",
        summary="Does what was planned for this place.",
        factory=_plain("simulate.rules:AgendaRule"),
    )
    for kind, summary in {
        "retry": "Gives another valid answer after a refusal.",
        "confirm": "Answers yes or no.",
        "choice": "Picks one of the choices or buttons.",
        "request": "Gives a valid value for each slot that is asked for.",
    }.items():
        yield Component(
            name=kind, summary=summary, factory=_plain("simulate.rules:AnswerRule", kind)
        )
    yield Component(
        name="inform",
        summary="Tells the bot an intent that it waits for.",
        factory=_plain("simulate.rules:InformRule"),
    )


@hookimpl
def botsim_paraphrasers() -> Iterator[Component[Any]]:
    yield Component(
        name="rules",
        summary="Typos, fillers, letter case and word order. Needs no model.",
        factory=lambda _, run: _load("generate.rule_paraphraser:RuleParaphraser")(
            run.seed, run.language or _load("text.english:ENGLISH")
        ),
    )


@hookimpl
def botsim_reporters() -> Iterator[Component[Any]]:
    yield Component(
        name="html",
        summary="report.html, one file that works offline.",
        options=HtmlOptions,
        factory=lambda options, _: _load("report.html:HtmlReporter")(app=options.app),
    )
    yield Component(
        name="junit",
        summary="junit.xml, for a CI server.",
        factory=_plain("report.junit:JunitReporter"),
    )
    yield Component(
        name="markdown",
        summary="summary.md, for a pull request.",
        factory=_plain("report.markdown:MarkdownReporter"),
    )
    yield Component(
        name="sarif",
        summary="findings.sarif, for code scanning and editors.",
        factory=_plain("report.sarif:SarifReporter"),
    )
    yield Component(
        name="code-quality",
        summary="code-quality.json, for a merge request in GitLab.",
        factory=_plain("report.code_quality:CodeQualityReporter"),
    )


@hookimpl
def botsim_executors() -> Iterator[Component[Any]]:
    yield Component(
        name="in-process",
        summary="Plays all conversations in one process.",
        factory=_plain("simulate.executor:InProcess"),
    )
    yield Component(
        name="spare-cores",
        summary="Plays in this process. In a long run on an emulator, the other cores help.",
        factory=_plain("workers.spare_cores:SpareCores"),
    )
    yield Component(
        name="processes",
        summary="Shares the conversations among run.workers processes on this machine.",
        factory=_plain("workers.dispatch:Processes"),
    )
