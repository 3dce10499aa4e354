"""`botsim init`: settings and an overlay to start from."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import attrs
import tomlkit
import typer

from botsim_core.analyze.blockers import Blocker
from botsim_core.api.errors import BotsimError
from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.design.index import Index
from botsim_core.io.files import read_text
from botsim_core.io.settings import FILE, NO_FILE
from botsim_core.pipeline.api import configured
from botsim_core.pipeline.overlay_start import as_comments, expected_blockers, find_blockers
from botsim_core.pipeline.parsing import open_export
from botsim_core.runs.folder import Run
from botsim_core.text.words import counted, quote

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
## Your corrections and test data. They survive a new export of the bot.
## To use a line that begins with one #, take that off.
format = 1

## Messages that may come at any time and mean nothing.
# small_talk = ["One moment, please."]

## Answers to give for a slot or an entity, in place of generated ones, as SLOT = ["ONE", "OTHER"].
[values]

## Other wordings of a designed message.
[wordings]
# "Which size?" = ["What size would you like?"]
"""


def init(
    source: o.Source,
    platform: o.Platform = None,
    client: o.Client = None,
    run: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only add to the overlay what this run lacked."),
    ] = None,
) -> None:
    """Write botsim.toml for settings, and the overlay file for test data, in the working folder.

    Comments in the overlay file show which values and webhook replies BotSIM needs from you.
    """
    if run is not None:
        with pipeline_for(None, (), platform=platform) as pipeline:
            settings, registry = configured(pipeline)
            with open_export(source, settings, registry) as export:
                if not Run(run).has("episodes.jsonl") or Run(run).design.name != export.design.name:
                    raise BotsimError(
                        f"{run} holds no conversations with {quote(export.design.name)}."
                    )
                ranked = find_blockers(Run(run), export.overlay)
        _add_start(Path(settings.run.overlay), export.index, ranked)
        return
    if Path(FILE).exists():
        raise BotsimError(
            f"{FILE} is already here, and is left as it is. To add to the overlay what a run "
            "lacked, give its folder with --run."
        )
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
            ranked = expected_blockers(export.graph, settings)
    Path(FILE).write_text(_SETTINGS.format(**lines), encoding="utf-8")
    show(f"Wrote {FILE}")
    _add_start(Path(settings.run.overlay), export.index, ranked)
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


def _add_start(path: Path, index: Index, found: Sequence[Blocker]) -> None:
    """Only comments are added, so an overlay that is there loses nothing."""
    before = read_text(path) if path.exists() else ""
    start = as_comments(index, found)
    if not before or start not in before:
        path.write_text((before or _OVERLAY).rstrip("\n") + "\n" + start, encoding="utf-8")
        show(f"{'Added to' if before else 'Wrote'} {path}")
    for blocker in found:
        slot, call = index.names.slot(blocker.name), index.names.call(blocker.name)
        what = f"values for {slot}" if blocker.kind == "slot" else f"a reply of {call}"
        show(f"  Give {what}, to test up to {counted(blocker.opens, 'more part')} of the bot.")
    if not found:
        show("No test data is missing.")
