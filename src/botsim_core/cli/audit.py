"""`botsim audit`."""

from pathlib import Path
from typing import Annotated

import typer

from botsim_core.cli import options as o
from botsim_core.cli.code_hosts import Annotations, Sarif, publish_run
from botsim_core.cli.console import pipeline_for, show, show_summary


def audit(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOGS...", help="Real conversations: files or folders.")
    ],
    source: Annotated[
        Path | None,
        typer.Option(
            "--source", metavar="SOURCE", help="The bot's export, to check the logs against."
        ),
    ] = None,
    tests: o.Tests = None,
    out: o.Out = None,
    platform: o.Platform = None,
    languages: o.Languages = None,
    config: o.Config = None,
    set_: o.Set = None,
    overwrite: o.Overwrite = False,
    sarif: Sarif = None,
    annotations: Annotations = False,
) -> None:
    """Judge recorded conversations, and show where their users had trouble. It talks to no bot.

    Exits 0 if the bot passed, 1 if it failed, 2 on misuse or unreadable input, and 3 if too little
    could be judged.
    """
    with pipeline_for(
        config, set_, platform=platform, languages=languages or None, tests=tests or None
    ) as pipeline:
        try:
            folder, summary = pipeline.audit(logs, out, source=source, overwrite=overwrite)
        except KeyboardInterrupt:
            show("Interrupted. An audit cannot be resumed, so start it again.")
            raise SystemExit(130) from None
    show_summary(folder, summary)
    publish_run(folder, summary, sarif, annotations)
    raise typer.Exit(summary.verdict.exit_code)
