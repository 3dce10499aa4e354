"""`botsim mutate`: how many planted faults the generated goals catch."""

import json
from collections.abc import Iterator
from typing import Annotated

import typer

from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.text.words import counted
from botsim_core.tools.mutation import mutation_score
from botsim_core.tools.mutation_report import MutationReport, Score, Trial

_TITLES = {
    "all": "All planted faults",
    "reached": "In parts that a conversation reaches",
    "unreached": "In parts that no conversation reaches",
    "phrases": "In training phrases, scored apart",
}


def mutate(
    source: o.Source,
    mutants: Annotated[int, typer.Option(metavar="N", min=1, help="Plant at most N faults.")] = 200,
    every: Annotated[bool, typer.Option("--all", help="Plant every possible fault.")] = False,
    alone: Annotated[
        bool, typer.Option("--alone", help="Test each faulty copy without the original export.")
    ] = False,
    platform: o.Platform = None,
    languages: Annotated[
        list[str] | None,
        typer.Option(
            "--language",
            metavar="CODE",
            help="A language to test. Repeatable. Default: the bot's default.",
        ),
    ] = None,
    config: o.Config = None,
    set_: o.Set = None,
    seed: o.Seed = None,
    no_trace: o.NoTrace = False,
    as_json: o.Json = False,
) -> None:
    """Plant one fault at a time in a copy of the export, and see which ones a run catches."""
    with pipeline_for(
        config, set_, platform=platform, languages=languages or None, seed=seed, no_trace=no_trace
    ) as pipeline:
        report = mutation_score(pipeline, source, None if every else mutants, alone=alone)
    if as_json:
        typer.echo(json.dumps(report.data(), indent=1))
    else:
        show(*_lines(report))


def _heading(trial: Trial, *, alone: bool) -> str:
    if trial.fate != "survived":
        refused = "Could not be loaded"
        return {"equivalent": "No user could notice these", "refused": refused}.get(trial.fate, "")
    if alone and not trial.phrases:
        return "Missed"
    part = "phrases" if trial.phrases else "reached" if trial.reached else "unreached"
    return f"Missed {_TITLES[part].lower()}"


def _lines(report: MutationReport) -> Iterator[str]:
    """The scores come last, where the eye rests."""
    headings = [_heading(trial, alone=report.alone) for trial in report.trials]
    for heading in sorted(set(headings) - {""}):
        yield f"{heading}:"
        for trial in (t for t, own in zip(report.trials, headings, strict=True) if own == heading):
            reason = f" ({trial.reason})" if trial.reason else ""
            yield f"  {trial.operator}  {trial.description}{reason}"
        yield ""
    yield from _table(report.operators, alone=report.alone)
    yield ""
    drawn = f"{len(report.trials)} of {counted(report.possible, 'possible fault')} planted"
    against = (
        "each tested without the original export"
        if report.alone
        else f"each tested with {counted(report.goals, 'conversation')}"
    )
    yield f"{report.bot}: {drawn}, {against}"
    totals = {_TITLES[name]: score for name, score in report.scores.items()}
    yield from _table(totals, alone=report.alone)
    if report.unplayed:
        yield (
            "Only the faulty exports were checked, as no conversation could be held. "
            f"{report.unplayed}"
        )
    if (total := report.scores["all"]).killed and not report.alone:
        yield f"{total.named / total.killed:.1%} of the findings name the right cause and place."


def _table(scores: dict[str, Score], *, alone: bool) -> Iterator[str]:
    width = max(map(len, scores), default=0)
    for name, score in scores.items():
        if score.share is None:
            continue
        row = f"{name:{width}}  {score.killed:4} of {score.total:4}"
        if alone:
            kinds = f"{counted(score.errors, 'error')}, {counted(score.warnings, 'warning')}"
            yield f"{row} found  {score.share:6.1%}  {kinds}"
        else:
            yield f"{row} caught  {score.share:6.1%}"
