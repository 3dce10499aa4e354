"""The hooks. Each runs once, at start-up, and returns components; settings choose among them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from botsim_core.api.client import Client
    from botsim_core.api.components import Command, Component, Platform
    from botsim_core.api.executor import Executor
    from botsim_core.api.goal_source import GoalSource
    from botsim_core.api.language import Language
    from botsim_core.api.models import NLG, NLU, Embedder, Paraphraser
    from botsim_core.api.policy import PolicyRule
    from botsim_core.api.user import User
    from botsim_core.runs.reporter import Reporter

hookspec = pluggy.HookspecMarker("botsim")
hookimpl = pluggy.HookimplMarker("botsim")
"""The decorator that marks a plugin's function as a hook."""


@hookspec
def botsim_parsers() -> Iterable[Platform]:
    """Return platforms, which recognise an export and parse it into a `BotDesign`."""
    return ()


@hookspec
def botsim_clients() -> Iterable[Component[Client]]:
    """Return clients, which open conversations with a bot."""
    return ()


@hookspec
def botsim_goals() -> Iterable[Component[GoalSource]]:
    """Return sources of goals, which say what users set out to do."""
    return ()


@hookspec
def botsim_users() -> Iterable[Component[User]]:
    """Return users, which play a goal against the bot."""
    return ()


@hookspec
def botsim_checks() -> Iterable[Component[object]]:
    """Return checks, which read the design, each conversation or the whole run."""
    return ()


@hookspec
def botsim_languages() -> Iterable[Component[Language]]:
    """Return languages, each named by its code."""
    return ()


@hookspec
def botsim_nlu() -> Iterable[Component[NLU]]:
    """Return NLUs, which rank candidate acts for a bot message."""
    return ()


@hookspec
def botsim_nlg() -> Iterable[Component[NLG]]:
    """Return NLGs, which word the user's answers."""
    return ()


@hookspec
def botsim_policy_rules() -> Iterable[Component[PolicyRule]]:
    """Return policy rules, which answer a bot act or decline."""
    return ()


@hookspec
def botsim_paraphrasers() -> Iterable[Component[Paraphraser]]:
    """Return paraphrasers, which reword training phrases."""
    return ()


@hookspec
def botsim_embedders() -> Iterable[Component[Embedder]]:
    """Return embedders, which tell by their meaning which phrases and messages are alike."""
    return ()


@hookspec
def botsim_reporters() -> Iterable[Component[Reporter]]:
    """Return reporters, which write a file about a finished run."""
    return ()


@hookspec
def botsim_executors() -> Iterable[Component[Executor]]:
    """Return executors, which decide where conversations run."""
    return ()


@hookspec
def botsim_commands() -> Iterable[Command]:
    """Return subcommands of `botsim`."""
    return ()
