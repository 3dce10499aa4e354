"""`botsim nlu-eval`."""

import asyncio
import json
from pathlib import Path
from typing import Annotated

import typer

from botsim_core.api.components import Context
from botsim_core.cli import options as o
from botsim_core.cli.console import show
from botsim_core.io.settings import read_assignments
from botsim_core.pipeline.api import Pipeline, configured
from botsim_core.tools.nlu_scores import read_labelled, score


def nlu_eval(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="JSON files with the keys `acts`, `cases` and `unknown`."
        ),
    ],
    nlu: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The NLU to score. Default: the setting nlu.name, or fuzzy."
        ),
    ] = None,
    config: o.Config = None,
    set_: o.Set = None,
    as_json: o.Json = False,
) -> None:
    """Score how well BotSIM recognises reworded bot messages, with the NLU that is set."""
    given = read_assignments(set_ or ()) | ({"nlu.name": nlu} if nlu else {})
    settings, registry = configured(Pipeline(config=config, settings=given))
    bots = [read_labelled(path) for path in files]
    name = settings.nlu.name or "fuzzy"
    context = Context(seed=settings.run.seed, llm=settings.llm)
    built = registry.build("nlu", name, settings.nlu.options, context)
    with registry.blaming("nlu", name):
        scores = asyncio.run(score(built, bots))
    shares = {
        "accuracy": scores.accuracy,
        "known_kept": scores.known_kept,
        "unknown_rejected": scores.unknown_rejected,
    }
    if as_json:
        typer.echo(json.dumps(shares))
        return
    rows = {key.replace("_", " "): share for key, share in shares.items() if share is not None}
    rows |= {f"  {kind}": share for kind, share in scores.rejected_by_kind.items()}
    width = max(map(len, rows))
    show(f"{name} at threshold {built.threshold:g}, on {scores.messages} messages")
    show(*(f"{label:{width}} {share:7.1%}" for label, share in rows.items()))
