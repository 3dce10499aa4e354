"""Checking the components that the settings choose, and what of them a run folder may keep."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import attrs

from botsim_core.api.components import NoOptions, Platform
from botsim_core.api.errors import BotsimError
from botsim_core.api.settings import Settings
from botsim_core.clients.secrets import secrets_of_option
from botsim_core.io.records import name_hint
from botsim_core.io.settings import storable
from botsim_core.lint import CAUSES
from botsim_core.plugins.compatibility import CORE
from botsim_core.plugins.registry import Registry


def executor_name(settings: Settings) -> str:
    by_number = {0: "spare-cores", 1: "in-process"}
    return settings.executor.name or by_number.get(settings.run.workers, "processes")


def check_choices(settings: Settings, registry: Registry) -> None:
    """Refuse a misspelt name or option before any work is done."""
    registry.options("user", settings.user.name or "agenda", settings.user.options)
    registry.options("nlu", settings.nlu.name or "fuzzy", settings.nlu.options)
    registry.options("nlg", settings.nlg.name or "template", settings.nlg.options)
    paraphraser = settings.paraphraser
    registry.options("paraphraser", paraphraser.name or "rules", paraphraser.options)
    if settings.embedder.name or settings.embedder.options:
        registry.options("embedder", settings.embedder.name or "", settings.embedder.options)
    registry.options("executor", executor_name(settings), settings.executor.options)
    for kind, names, options in (
        ("policy rule", settings.policy.rules, settings.policy.options),
        ("goal source", settings.goals.sources, settings.goals.options),
        ("check", settings.checks.enabled, settings.checks.options),
        ("reporter", settings.report.formats, settings.report.options),
    ):
        for name in (*names, *options):
            registry.options(kind, name, options.get(name, {}))
    checks = {name: e.package for (kind, name), e in registry.entries.items() if kind == "check"}
    known = {*checks, *CAUSES, *(c for p in registry.of_kind("parser") for c in p.checks)}
    for name in settings.checks.disabled:
        if name not in known:
            hint = registry.install_hint("check", name) or name_hint(name, known)
            raise BotsimError(f"checks.disabled: No check named {name!r} is installed. {hint}")
        if checks.get(name) == CORE:
            raise BotsimError(
                f"checks.disabled: every verdict rests on the check {name!r}. Accept the findings "
                "that you can live with, with `botsim accept`."
            )


def with_client(settings: Settings, platform: Platform, registry: Registry) -> Settings:
    """Return settings that name a client: the platform's own, or the one that they describe."""
    choice = settings.client
    name = choice.name or platform.client
    if choice.name is None:
        known = attrs.fields_dict(registry.get("client", name).options) if name else {}
        for key, implied in (("target", "python"), ("url", "http")):
            if key in choice.options and key not in known:
                name = implied
    if name is None:
        raise BotsimError(
            f"The platform {platform.name!r} has no client of its own. Choose one, such as "
            "`--client http --set client.url=ADDRESS` or `--client python --set "
            "client.target=MODULE:FUNCTION`. `botsim plugins list` shows the others."
        )
    registry.options("client", name, choice.options)
    return attrs.evolve(settings, client=attrs.evolve(choice, name=name))


def remembered(settings: Settings, registry: Registry) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Return the settings to store, and the names of the client's options that are left out."""
    data, client = storable(settings), settings.client
    options = registry.get("client", client.name).options if client.name else NoOptions
    fields = attrs.fields_dict(options)
    withheld = tuple(
        key
        for key, value in client.options.items()
        if _may_be_secret(value, marked=key not in fields or not fields[key].repr)
        or secrets_of_option(options, key, value)
    )
    for key in withheld:
        del data["client"][key]
    return data, withheld


def _may_be_secret(value: Any, *, marked: bool) -> bool:
    """A text that cites a variable or a field is a template, and the secret stands elsewhere."""
    if isinstance(value, Mapping):
        return any(_may_be_secret(item, marked=marked) for item in value.values())
    if isinstance(value, list):
        return any(_may_be_secret(item, marked=marked) for item in value)
    if not isinstance(value, str):
        return False
    if "://" not in value or marked:
        return marked and "${" not in value and value not in ("{text}", "{session}", "{language}")
    address = urlsplit(value.replace("[", "").replace("]", ""))
    pairs = [pair for pair in address.query.split("&") if pair]
    login = address.netloc.rpartition("@")[0]
    return any(part and "{" not in part for part in (login, *pairs))
