"""The stages, each as a command of its own."""

from pathlib import Path
from typing import Annotated

import typer

from botsim_core.cli import options as o
from botsim_core.cli.code_hosts import Annotations, Sarif, publish_run
from botsim_core.cli.console import pipeline_for, show, show_summary
from botsim_core.runs.folder import Run
from botsim_core.runs.layout import LANGUAGES
from botsim_core.text.words import counted


def parse(
    source: o.Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run folder to start.")],
    platform: o.Platform = None,
    client: o.Client = None,
    languages: o.Languages = None,
    config: o.Config = None,
    set_: o.Set = None,
    seed: o.Seed = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Start a run folder: read the export, check it, and list the answers that users can give."""
    with pipeline_for(
        config, set_, platform=platform, client=client, languages=languages or None, seed=seed
    ) as pipeline:
        run = pipeline.parse(source, out, overwrite=overwrite)
    design = run.design
    show(*(f"BotSIM cannot read this: {w.message} ({w.place})" for w in design.warnings))
    # As in the coverage, what the parser added does not count.
    sizes = {
        design.nouns.intent: len(design.intents),
        design.nouns.entity: len(design.entities),
        design.nouns.node: sum(not node.implicit for node in design.nodes),
        design.nouns.transition: sum(not transition.implicit for transition in design.transitions),
    }
    counts = ", ".join(counted(size, kind) for kind, size in sizes.items())
    show(f"{design.name}: {counts}, in {out / 'design.json'}")
    for code in run.languages[1:]:
        show(f"The same in {code}, in {out / LANGUAGES / code / 'design.json'}")


def paraphrase(
    folder: o.Folder, config: o.Config = None, set_: o.Set = None, seed: o.Seed = None
) -> None:
    """Reword the training phrases. You may edit the result before `botsim goals`."""
    with pipeline_for(config, set_, seed=seed) as pipeline:
        count = pipeline.paraphrase(folder)
    further = f" and under {folder / LANGUAGES}" if Run(folder).languages[1:] else ""
    show(f"{counted(count, 'reworded phrase')}, in {folder / 'paraphrases.jsonl'}{further}")


def goals(
    folder: o.Folder,
    config: o.Config = None,
    set_: o.Set = None,
    episodes: o.Episodes = None,
    seed: o.Seed = None,
    utterances: o.Utterances = None,
    tests: o.Tests = None,
    logs: o.Logs = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Plan the conversations."""
    with pipeline_for(
        config,
        set_,
        episodes=episodes,
        seed=seed,
        utterances=utterances,
        tests=tests or None,
        logs=[str(path) for path in logs or ()] or None,
    ) as pipeline:
        count = pipeline.goals(folder, overwrite=overwrite)
    show(f"{counted(count, 'planned conversation')}, in {folder / 'goals.jsonl'}")


def simulate(
    folder: o.Folder,
    client: o.Client = None,
    config: o.Config = None,
    set_: o.Set = None,
    concurrency: o.Concurrency = None,
    workers: o.Workers = None,
    tries: o.Tries = None,
    no_trace: o.NoTrace = False,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
) -> None:
    """Play the planned conversations, with no verdict. Exits 3 if no bot answered."""
    with pipeline_for(
        config,
        set_,
        client=client,
        concurrency=concurrency,
        workers=workers,
        tries=tries,
        no_trace=no_trace,
    ) as pipeline:
        summary = pipeline.simulate(folder, resume=resume, overwrite=overwrite)
    show_summary(Run(folder), summary)
    if not any(episode.answered for episode in Run(folder).episodes()):
        raise typer.Exit(3)


def report(
    folder: o.Folder,
    config: o.Config = None,
    set_: o.Set = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with the verdict's code, as `botsim run` does.")
    ] = False,
    sarif: Sarif = None,
    annotations: Annotations = False,
) -> None:
    """Write the summary and the reports, with the overlay file as it is now."""
    with pipeline_for(config, set_) as pipeline:
        summary = pipeline.report(folder)
    show_summary(Run(folder), summary)
    publish_run(Run(folder), summary, sarif, annotations)
    raise typer.Exit(summary.verdict.exit_code if check else 0)
