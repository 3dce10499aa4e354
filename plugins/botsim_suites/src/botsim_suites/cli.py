"""`botsim suites`: turning what a run found into tests."""

from pathlib import Path
from typing import Annotated

import typer

from botsim_core import BotsimError, Run, counted

app = typer.Typer(help="Write tests from a run.", no_args_is_help=True, add_completion=False)
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]


@app.command()
def save(
    folder: Folder,
    finding: Annotated[str, typer.Argument(help="A finding's id.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The YAML file to add the test to.")],
) -> None:
    """Save a finding's shortest conversation, as a test that fails until it is fixed."""
    from botsim_suites.scripts.saving import save_finding

    name = save_finding(Run(folder), finding, out)
    typer.echo(f"Added the test {name!r} to {out}. It fails until the finding is fixed.")


@app.command()
def botium(
    folder: Folder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the convos.")],
) -> None:
    """Write a run's passing conversations as Botium convos."""
    from botsim_suites.botium.writing import write_convos

    written, left_out = write_convos(Run(folder), out)
    reasons = "".join(f" Left out: {count} that {why}." for why, count in left_out.most_common())
    if not written:
        raise BotsimError(f"{folder} has no conversation to write.{reasons}")
    typer.echo(f"Wrote {counted(written, 'convo')} to {out}.{reasons}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of a file of rules and tests, for editors."""
    from botsim_suites.schema import schema_text

    typer.echo(schema_text(), nl=False)
