"""`botsim init`: settings and an overlay to start from."""

import shlex
from pathlib import Path

import attrs
import tomlkit

from botsim_core.api.errors import BotsimError
from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.generate.values import build_ontology
from botsim_core.io.settings import FILE, NO_FILE
from botsim_core.pipeline.api import configured
from botsim_core.pipeline.parsing import Export, open_export

_SETTINGS = """\
# BotSIM's settings. `botsim plugins list` shows each component and its options.
format = 1

[run]
seed = 0
# episodes = 500

[parser]
{parser}
[client]
{client}
[gates]
min_conclusive = 0.9
"""
# With no name, the key that is set chooses the client.
_ANY_CLIENT = """\
# Set one: the address of your bot, or a Python function that answers for it.
# url = "http://localhost:8000/chat"
# target = "mybot:reply"
"""
_OVERLAY = """\
# Your corrections. They survive a new export of the bot.
format = 1

# Messages that may come at any time and mean nothing.
# small_talk = ["One moment, please."]

# Answers to give for a slot or an entity, in place of generated ones.
[values]
{values}
# Other wordings of a designed message.
[wordings]
# "Which size?" = ["What size would you like?"]

# A finding that no longer fails the run, as `botsim accept` writes it.
# [[accepted]]
# id = "0123456789"
# reason = "Known, and due to be mended."
# covers = ["value: big"]
"""


def init(source: o.Source, platform: o.Platform = None, client: o.Client = None) -> None:
    """Write a botsim.toml and an overlay for this bot, in the working folder."""
    if Path(FILE).exists():
        raise BotsimError(f"{FILE} is already here, and is left as it is.")
    with pipeline_for(NO_FILE, (), platform=platform) as pipeline:
        settings, registry = configured(pipeline)
        with open_export(source, settings, registry) as export:
            lines = {"parser": _section(export.platform.name, export.platform.options)}
            if name := client or export.platform.client:
                options = registry.get("client", name).options
                lines["client"] = _section(name, options)
                required = (f for f in attrs.fields(options) if f.default is attrs.NOTHING)
                needs = ", ".join(f"client.{field.name}" for field in required)
            else:
                lines["client"], needs = _ANY_CLIENT, "client.url or client.target"
            texts = {FILE: _SETTINGS.format(**lines), settings.run.overlay: _overlay(export)}
    for path, text in texts.items():
        if not Path(path).exists():
            Path(path).write_text(text, encoding="utf-8")
            show(f"Wrote {path}")
    first = f"set {needs} in {FILE}, then " if needs else ""
    show(f"Next: {first}{shlex.join(['botsim', 'run', str(source)])}")


def _section(name: str, options: type) -> str:
    lines = [tomlkit.dumps({"name": name})]
    for field in attrs.fields(options):
        if field.default is attrs.NOTHING:
            lines.append(f'# {field.name} = ""  # required\n')
        elif isinstance(field.default, str | int | float):
            lines.append("# " + tomlkit.dumps({field.name: field.default}))
    return "".join(lines)


def _overlay(export: Export) -> str:
    """Offer a line for each slot for which no answer is known."""
    ontology = build_ontology(export.index, 0)
    slots = {q.slot for q in export.index.questions.values() if not ontology.samples(q)}
    examples = {slot: ["a valid answer"] for slot in sorted(slots) or ["order_number"]}
    values = "".join(f"# {line}\n" for line in tomlkit.dumps(examples).splitlines())
    return _OVERLAY.format(values=values)
