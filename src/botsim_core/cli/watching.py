"""`botsim run --watch`."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from attrs import evolve

from botsim_core.api.errors import BotsimError
from botsim_core.cli.console import show, show_summary
from botsim_core.pipeline.api import Pipeline
from botsim_core.report.terminal import plain


def keep_watching(pipeline: Pipeline, source: Path, out: Path | None, *, overwrite: bool) -> int:
    """Show each run until Ctrl-C. Return the exit code of the last, or 130 if that was cut off."""
    code = 130

    def advance(stage: str, done: int, total: int) -> None:
        nonlocal code
        if code != 130:
            show(plain(f"\n{datetime.now():%H:%M:%S} Testing what has changed.\n", "bold"))
        code = 130

    # A progress bar would stay on the screen while there is nothing to do.
    results = evolve(pipeline, progress=advance).watch(source, out, overwrite=overwrite)
    show(plain(f"Testing {source}, and then each change of it.", "dim"))
    with suppress(KeyboardInterrupt):
        for folder, result in results:
            if isinstance(result, BotsimError):
                code = 2
                show(plain(f"Error: {result}", "red"))
            else:
                code = result.verdict.exit_code
                show_summary(folder, result)
            show(plain(f"Waiting for {source} to be saved. Press Ctrl-C to stop.", "dim"))
    return code
