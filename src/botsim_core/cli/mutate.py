"""`botsim mutate`: how many planted faults the generated goals catch."""

import json
from collections.abc import Iterator
from typing import Annotated

import typer

from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.tools.mutation import mutation_score
from botsim_core.tools.mutation_report import MutationReport, Score, Trial

_TITLES = {
    "all": "All mutants",
    "reached": "In parts that a goal reaches",
    "unreached": "In parts that no goal reaches",
    "phrases": "Of training phrases, scored apart",
}


def mutate(
    source: o.Source,
    mutants: Annotated[int, typer.Option(metavar="N", min=1, help="Draw at most N.")] = 200,
    every: Annotated[bool, typer.Option("--all", help="Try every mutant.")] = False,
    platform: o.Platform = None,
    config: o.Config = None,
    set_: o.Set = None,
    seed: o.Seed = None,
    no_trace: o.NoTrace = False,
    as_json: o.Json = False,
) -> None:
    """Plant one fault at a time in a copy of the export, and see which ones a run catches."""
    with pipeline_for(config, set_, platform=platform, seed=seed, no_trace=no_trace) as pipeline:
        report = mutation_score(pipeline, source, None if every else mutants)
    if as_json:
        typer.echo(json.dumps(report.data(), indent=1))
    else:
        show(*_lines(report))


def _heading(trial: Trial) -> str:
    if trial.fate != "survived":
        return {"equivalent": "Equivalent", "refused": "Refused by the client"}.get(trial.fate, "")
    part = "phrases" if trial.phrases else "reached" if trial.reached else "unreached"
    return f"Survivors {_TITLES[part].lower()}"


def _lines(report: MutationReport) -> Iterator[str]:
    """The scores come last, where the eye rests."""
    for heading in sorted({_heading(trial) for trial in report.trials} - {""}):
        yield f"{heading}:"
        for trial in (trial for trial in report.trials if _heading(trial) == heading):
            reason = f" ({trial.reason})" if trial.reason else ""
            yield f"  {trial.operator}  {trial.description}{reason}"
        yield ""
    yield from _table(report.operators)
    yield ""
    drawn = f"{len(report.trials)} of {report.possible} mutants"
    yield f"{report.bot}: {drawn}, against {report.goals} goals"
    yield from _table({_TITLES[name]: score for name, score in report.scores.items()})
    if (total := report.scores["all"]).killed:
        yield f"{total.named / total.killed:.1%} of the kills name the right cause and place."


def _table(scores: dict[str, Score]) -> Iterator[str]:
    width = max(map(len, scores), default=0)
    for name, score in scores.items():
        if score.share is not None:
            yield f"{name:{width}}  {score.killed:4} of {score.total:4} killed  {score.share:6.1%}"
