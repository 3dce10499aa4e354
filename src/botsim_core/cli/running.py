"""`botsim run` and `botsim demo`."""

from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer

from botsim_core.api.components import Platform
from botsim_core.api.errors import BotsimError
from botsim_core.cli import options as o
from botsim_core.cli.code_hosts import Annotations, Sarif, publish_run
from botsim_core.cli.console import expecting_export, pipeline_for, show, show_summary
from botsim_core.cli.watching import keep_watching
from botsim_core.io.records import name_hint
from botsim_core.io.settings import NO_FILE
from botsim_core.pipeline.folders import run_in
from botsim_core.plugins.registry import Registry


def run(
    source: o.Source,
    out: o.Out = None,
    platform: o.Platform = None,
    client: o.Client = None,
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="EXPORT", help="Run this export, and hold it to what SOURCE promises."
        ),
    ] = None,
    migration: Annotated[
        bool,
        typer.Option(
            "--migration",
            help="SOURCE is the old bot: check that the new one does all that it did.",
        ),
    ] = False,
    languages: o.Languages = None,
    only: o.Only = None,
    changed_since: o.ChangedSince = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep running: test what changed after each save.")
    ] = False,
    config: o.Config = None,
    set_: o.Set = None,
    episodes: o.Episodes = None,
    seed: o.Seed = None,
    concurrency: o.Concurrency = None,
    workers: o.Workers = None,
    tries: o.Tries = None,
    utterances: o.Utterances = None,
    logs: o.Logs = None,
    tests: o.Tests = None,
    no_trace: o.NoTrace = False,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    sarif: Sarif = None,
    annotations: Annotations = False,
) -> None:
    """Test a bot: every stage, from its export to the report.

    Exits 0 if the bot passed, 1 if it failed, 2 on misuse or unreadable input, and 3 if too little
    was tested.
    """
    if changed_since == "":
        raise BotsimError("--changed-since is empty. Give a branch, a tag or a commit.")
    if watch and (against or resume or sarif or annotations):
        raise BotsimError(
            "--watch goes with none of --against, --resume, --sarif and --annotations."
        )
    with (
        expecting_export(source),
        pipeline_for(
            config,
            set_,
            platform=platform,
            client=client,
            languages=languages or None,
            only=only or None,
            changed_since=changed_since,
            episodes=episodes,
            seed=seed,
            concurrency=concurrency,
            workers=workers,
            tries=tries,
            migration=migration or None,
            utterances=utterances,
            logs=[str(path) for path in logs or ()] or None,
            tests=tests or None,
            no_trace=no_trace,
        ) as pipeline,
    ):
        if watch:
            raise typer.Exit(keep_watching(pipeline, source, out, overwrite=overwrite))
        folder, summary = pipeline.run(
            source, out, against=against, resume=resume, overwrite=overwrite
        )
    show_summary(folder, summary)
    publish_run(folder, summary, sarif, annotations)
    raise typer.Exit(summary.verdict.exit_code)


def demo(
    platform: Annotated[
        str, typer.Argument(help="A platform, such as flowbot. Default: a bot in plain Python.")
    ] = "design",
    out: o.Out = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Test an example bot that has planted faults."""
    chosen = _with_demo(platform)
    assert chosen.demo is not None
    settings = [f"{key}={value}" for key, value in chosen.demo.settings.items()]
    source = chosen.demo.source.resolve()
    against = chosen.demo.against and chosen.demo.against.resolve()
    # The working folder's overlay and modules are another bot's, so the demo works in its own.
    with (
        run_in(out) as folder,
        chdir(folder.folder),
        pipeline_for(NO_FILE, settings, platform=chosen.name) as pipeline,
    ):
        summary = pipeline.run(source, Path.cwd(), against=against, overwrite=overwrite)[1]
    show_summary(folder, summary)
    show(f"These faults were planted in {chosen.demo.source}. Now try `botsim run YOUR_EXPORT`.")


def _with_demo(name: str) -> Platform:
    """A family's name, before the hyphen, stands for the first of its platforms that has a demo."""
    registry = Registry.discover(disabled=())
    platforms: dict[str, Platform] = {p.name: p for p in registry.of_kind("parser") if p.demo}
    for candidate in (name, *(known for known in platforms if known.startswith(f"{name}-"))):
        if candidate in platforms:
            return platforms[candidate]
    hint = registry.install_hint("parser", name) or name_hint(name, platforms)
    raise BotsimError(f"No demo named {name!r} is installed. {hint}")
