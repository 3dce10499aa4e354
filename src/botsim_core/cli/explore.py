"""`botsim explore`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from attrs import evolve

from botsim_core.api.finding import is_open_error
from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.explore import exploration
from botsim_core.explore.exploration import BUDGET, MAP, Exploration, openings_in
from botsim_core.explore.open_points import DESIGN
from botsim_core.pipeline.stage import Progress
from botsim_core.report.summary_text import worst
from botsim_core.report.terminal import finding_lines, plain
from botsim_core.text.words import counted

_FINDINGS, _OPEN, _PROGRESS_LINES = 25, 10, 20


def explore(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the design and map.")],
    client: Annotated[
        str | None, typer.Option(metavar="NAME", help="How to reach the bot.")
    ] = None,
    say: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Words with which users begin. Repeatable."),
    ] = None,
    utterances: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A sheet with more opening words, under `text`."),
    ] = None,
    logs: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Real conversations, for their openings. Repeatable."),
    ] = None,
    budget: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most messages to send, in all.")
    ] = BUDGET,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The bot's language. Default: en.")
    ] = None,
    config: o.Config = None,
    set_: o.Set = None,
    seed: o.Seed = None,
    concurrency: o.Concurrency = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the folder's exploration.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the folder's exploration.")
    ] = False,
) -> None:
    """Learn the design of a bot that has no export, by talking to it.

    A live bot will act on what it is told, so explore a test copy.

    Exits 0 with a design, 1 when a check found an error, 2 on misuse, and 3 when the bot was down
    or nothing was learnt.
    """
    openings = [*(say or ()), *(openings_in(utterances) if utterances else ())]
    paths = [str(path) for path in logs or ()] or None
    with pipeline_for(
        config, set_, client=client, seed=seed, concurrency=concurrency, logs=paths
    ) as pipeline:
        result = exploration.explore_bot(
            pipeline if sys.stderr.isatty() else evolve(pipeline, progress=_progress_lines()),
            out,
            openings,
            budget=budget,
            language=language,
            resume=resume,
            overwrite=overwrite,
            announce=lambda notice: show(plain(notice, "yellow"), ""),
        )
    _show(result, out)
    raise typer.Exit(result.exit_code)


def _progress_lines() -> Progress:
    """A log has no room for a bar."""
    shown = {0}

    def advance(stage: str, done: int, total: int) -> None:
        if (step := done * _PROGRESS_LINES // total) not in shown:
            shown.add(step)
            typer.echo(f"Sent {done} of at most {total} messages.", err=True)

    return advance


def _show(result: Exploration, out: Path) -> None:
    shown, design = worst(result.findings, _FINDINGS), result.design
    show(*finding_lines(shown))
    if hidden := len(result.findings) - len(shown):
        show(plain(f"{out / exploration.FINDINGS} has {counted(hidden, 'more finding')}.\n", "dim"))
    if design and design.warnings:
        show(plain(f"Left open: {len(design.warnings)}", "bold"))
        show(*(plain(f"  {w.message} ({w.place})", "dim") for w in design.warnings[:_OPEN]), "")
    spent = counted(result.messages, "message"), counted(result.conversations, "conversation")
    show("Sent {} in {}.".format(*spent))
    if design:
        parts = {
            "node": design.nodes,
            "question": design.entities,
            "transition": design.transitions,
        }
        show(f"Learnt {', '.join(counted(len(own), name) for name, own in parts.items())}.")
        command = shlex.join(["botsim", "run", str(out / DESIGN)])
        show(f"Map: {out / MAP}", f"To test the bot again, with the same client: {command}")
    if result.exit_code == 1:
        errors = sum(is_open_error(f) for f in result.findings)
        show(plain(f"Failed. {counted(errors, 'error')}.", "bold red"))
    if result.problem:
        show(plain(result.problem, "bold yellow"))
