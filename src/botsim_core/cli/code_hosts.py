"""`--sarif` and `--annotations`, which several commands have."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from botsim_core.api.errors import BotsimError
from botsim_core.api.summary import Summary
from botsim_core.cli.job_log import print_commands
from botsim_core.report.annotations import annotation_lines
from botsim_core.report.code_results import CodeResults, run_results
from botsim_core.report.sarif import sarif_text
from botsim_core.runs.folder import Run


def _check_free(path: Path | None) -> Path | None:
    """A slip such as `--sarif bot.yaml` must cost no file, and is told before the run."""
    if path and path.is_dir():
        raise BotsimError(f"--sarif needs the name of a file, and {path} is a folder.")
    if path and path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if b"sarif" not in file.read(200):
                raise BotsimError(f"--sarif would write over {path}, which is no SARIF file.")
    return path


Sarif = Annotated[
    Path | None,
    Option(
        metavar="FILE", callback=_check_free, help="Also write the findings to this file, as SARIF."
    ),
]
Annotations = Annotated[
    bool, Option("--annotations", help="In GitHub Actions: mark the findings at their lines.")
]


def publish(results: Callable[[], CodeResults], sarif: Path | None, annotations: bool) -> None:
    if not (sarif or annotations):
        return
    found = results()
    if sarif:
        sarif.parent.mkdir(parents=True, exist_ok=True)
        sarif.write_text(sarif_text(found), encoding="utf-8", errors="replace")
    if annotations:
        print_commands(annotation_lines(found))


def publish_run(run: Run, summary: Summary, sarif: Path | None, annotations: bool) -> None:
    publish(lambda: run_results(run, summary), sarif, annotations)
