"""`botsim web`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from botsim_core import BotsimError

app = typer.Typer(add_completion=False, rich_markup_mode=None)

_DATA = Path("botsim-web")
Data = Annotated[
    Path, Option(metavar="DIR", envvar="BOTSIM_WEB_DATA", help="Where uploads and runs are kept.")
]


@app.callback(invoke_without_command=True)
def web(
    context: typer.Context,
    port: Annotated[
        int, Option(min=0, max=65535, help="The port to listen on. 0 takes any that is free.")
    ] = 8501,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help="The address to listen on. Any but loopback needs BOTSIM_WEB_TOKEN.",
        ),
    ] = "127.0.0.1",
    data: Data = _DATA,
    config: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="The file that says what web users may choose, and the limits."
        ),
    ] = None,
    allow_models: Annotated[
        bool, Option("--allow-models", help="Offer every installed model, with its defaults.")
    ] = False,
    cert: Annotated[
        Path | None, Option(metavar="FILE", help="Serve HTTPS with this certificate.")
    ] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's key.")] = None,
) -> None:
    """Serve the pages and the API, until Ctrl-C."""
    if context.invoked_subcommand:
        if data != _DATA:
            context.default_map = {context.invoked_subcommand: {"data": data}}
        return
    if key and not cert:
        raise BotsimError("--key needs --cert, the certificate that it belongs to.")
    from botsim_web.config import read_config
    from botsim_web.server import serve

    serve(host, port, data, read_config(config, allow_models=allow_models), cert, key, typer.echo)


@app.command("import")
def import_(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Run folders, or zips.")],
    project: Annotated[
        str | None, Option(metavar="NAME", help="The bot to file them under. Default: their own.")
    ] = None,
    data: Data = _DATA,
) -> None:
    """Copy runs that were made on the command line into the app's history."""
    from botsim_web.imports import import_run
    from botsim_web.store import open_store

    with open_store(data) as store:
        for folder in folders:
            run = import_run(store, folder, name=project)
            typer.echo(f"{folder} is now run {run.number} of {run.project.name!r}.")
