"""What commands print, and the pipeline that their flags describe."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from botsim_core.api.errors import BotsimError
from botsim_core.api.summary import Summary
from botsim_core.io.settings import read_assignments
from botsim_core.io.stopping import interrupt
from botsim_core.pipeline.api import Pipeline
from botsim_core.report.terminal import plain, summary_lines
from botsim_core.runs.folder import Run, is_run

_SECTIONS = {"platform": "parser.name", "client": "client.name"}


def show(*lines: Text | str) -> None:
    console = Console(soft_wrap=True, highlight=False)
    for line in lines:
        console.print(plain(line) if isinstance(line, str) else line)


def show_summary(run: Run, summary: Summary) -> None:
    show(*summary_lines(summary, run.folder))
    show(f"Report: {run.folder / ('report.html' if run.has('report.html') else 'summary.json')}")


@contextmanager
def expecting_export(source: Path) -> Iterator[None]:
    """Explain a failure on a run folder, which is otherwise taken for the design that it holds."""
    try:
        yield
    except BotsimError as error:
        if not is_run(Run(source)):
            raise
        raise BotsimError(
            f"{error}\n{source} is a run folder. Give the bot's export, or play the folder's "
            "conversations with `botsim simulate`."
        ) from error


@contextmanager
def pipeline_for(
    config: Path | None, settings: Sequence[str] | None, *, no_trace: bool = False, **flags: Any
) -> Iterator[Pipeline]:
    """Yield a pipeline that draws a progress bar. A flag is named as its key under `run`."""
    given = read_assignments(settings or ())
    for name, value in {**flags, "trace": False if no_trace else None}.items():
        if value is not None:
            given[_SECTIONS.get(name, f"run.{name}")] = value
    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("parse", total=None)

    def advance(stage: str, done: int, total: int) -> None:
        if not bar.disable:
            bar.start()
            bar.update(task, description=stage, completed=done, total=total or None)

    # A CI job that is cancelled gets its partial report too.
    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield Pipeline(config=config, settings=given, progress=advance)
    except KeyboardInterrupt:
        console.print("Interrupted. Conversations that had ended are kept: go on with --resume.")
        raise SystemExit(130) from None
    finally:
        signal.signal(signal.SIGTERM, before)
        if not bar.disable:
            bar.stop()
