"""`botsim remediate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from botsim_core.analyze.summary import read_summary
from botsim_core.cli import options as o
from botsim_core.cli.console import show
from botsim_core.pipeline.fixes import write_fixes
from botsim_core.report.terminal import suggestion_lines
from botsim_core.runs.folder import Run


def remediate(
    folder: o.Folder,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder. Default: fixes/ in the run folder.")
    ] = None,
    source: Annotated[
        Path | None, Option(metavar="EXPORT", help="The export, if it has moved since the run.")
    ] = None,
) -> None:
    """Write the suggested phrases and synonyms in the platform's import format.

    The export is never changed, and the phrases that are held back to measure your fixes are
    never suggested.
    """
    run = Run(folder)
    note = write_fixes(run, out or folder / "fixes", source)
    show(*suggestion_lines(read_summary(run).suggestions), note)
