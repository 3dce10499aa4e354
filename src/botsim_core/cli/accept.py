"""`botsim accept`: let known findings pass, so that a run fails only on what is new."""

from pathlib import Path
from typing import Annotated

import typer

from botsim_core.analyze.acceptances import ids_of
from botsim_core.analyze.summary import read_summary
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import is_open_error
from botsim_core.api.summary import Summary
from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.design.overlay import read_overlay, write_overlay
from botsim_core.pipeline.accepting import accept_findings
from botsim_core.pipeline.api import Pipeline
from botsim_core.runs.folder import Run
from botsim_core.text.words import counted, some


def accept(
    folder: o.Folder,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why you accept the findings.")],
    findings: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FINDING]...", help="The ids of the findings, as reported."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Accept every error of the run.")] = False,
    config: o.Config = None,
    set_: o.Set = None,
) -> None:
    """Write findings of a run into the overlay file as accepted, and report the run again.

    An acceptance covers what its finding showed in this run, and no more.
    """
    if every == bool(findings):
        raise BotsimError("Give the ids of the findings to accept, or --all.")
    if not reason.strip():
        raise BotsimError("--reason must say why you accept the findings.")
    run = Run(folder)
    with pipeline_for(config, set_) as pipeline:
        summary = _as_of_now(run, Path(pipeline.read_settings(folder).run.overlay), pipeline)
    known = {finding.id: finding for finding in summary.findings}
    open_errors = (f.id for f in known.values() if is_open_error(f))
    names = list(dict.fromkeys(findings or open_errors))
    with pipeline_for(config, set_) as pipeline:
        path = Path(pipeline.read_settings(folder).run.overlay)
        before = read_overlay(path)
        overlay = accept_findings(before, summary, names, reason)
        if not names and overlay == before:
            show("No error is left to accept. To accept a warning, give its id.")
            return
        write_overlay(path, overlay)
        pipeline.report(folder)
    blankets = {item.id for item in before.accepted if item.covers is None}
    for item in overlay.accepted:
        if item.id in names or (item.id in blankets and item.covers):
            show(f"{'Accepted' if item.id in names else 'Narrowed'} {item.id}: {item.about}")
            show(f"  Covers {some(item.covers or ['whatever it shows'], '; ')}")
    show(f"{counted(len(overlay.accepted), 'accepted finding')} in {path}")


def _as_of_now(run: Run, overlay: Path, pipeline: Pipeline) -> Summary:
    """Report the run again if it counts on acceptances that the overlay no longer has."""
    summary, kept = read_summary(run), {item.id for item in read_overlay(overlay).accepted}
    accepted = (finding for finding in summary.findings if finding.accepted is not None)
    stale = any(kept.isdisjoint(ids_of(finding)) for finding in accepted)
    return pipeline.report(run.folder) if stale else summary
