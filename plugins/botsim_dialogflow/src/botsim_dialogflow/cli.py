"""`botsim dialogflow`."""

import asyncio
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import attrs
import typer

from botsim_core import BotsimError, Run, counted, open_source
from botsim_dialogflow.live import import_live
from botsim_dialogflow.live.address import Address

if TYPE_CHECKING:
    from botsim_dialogflow.cx.emulator.replay import ReplayedCase

# As `botsim run` exits.
_FAILED, _UNTESTED = 1, 3

app = typer.Typer(
    help="Download a Dialogflow agent, and replay or write CX test cases.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def replay(
    source: Annotated[Path, typer.Argument(help="A CX JSON package, as a folder or a zip.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every turn, as JSON.")] = False,
) -> None:
    """Run a CX export's recorded test cases through the emulator.

    Exits 1 if a case lands on another page or gets other replies, and otherwise 3 if there is no
    case or one could not be played.
    """
    from botsim_dialogflow.cx.emulator.replay import replay_cases

    with open_source(source) as export:
        cases = asyncio.run(replay_cases(export))
    if as_json:
        typer.echo(json.dumps({"cases": [attrs.asdict(case) for case in cases]}, indent=1))
    else:
        typer.echo("\n".join(_told(cases)))
    if any(not (case.replies_matched or case.untested) for case in cases):
        raise typer.Exit(_FAILED)
    if not cases or any(case.untested for case in cases):
        raise typer.Exit(_UNTESTED)


@app.command()
def export(
    agent: Annotated[
        str, typer.Argument(help="projects/P/locations/L/agents/ID for CX, projects/P for ES.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The zip to write.")] = Path(
        "agent.zip"
    ),
    environment: Annotated[str, typer.Option(metavar="ID", help="A CX environment's id.")] = "",
    endpoint: Annotated[
        str, typer.Option(metavar="HOST", help="A host in place of the region's.")
    ] = "",
) -> None:
    """Download an agent as a zip that botsim reads."""
    address = Address.parse(agent, "AGENT")
    if out.exists():
        raise BotsimError(f"{out} exists already. Remove it, or change --out.")
    content = import_live("download").download(address, environment, endpoint)
    out.parent.mkdir(parents=True, exist_ok=True)
    # An export can hold webhook credentials, so only its owner may read it.
    out.touch(mode=0o600)
    out.write_bytes(content)
    typer.echo(f"Wrote {out}. Test it with: botsim run {out}")


@app.command("test-cases")
def write_test_cases(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The run folder of a CX agent.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to make the folder testCases.")],
    source: Annotated[
        Path | None, typer.Option(metavar="EXPORT", help="The export, if it has moved.")
    ] = None,
) -> None:
    """Write a run's passing conversations as native CX test cases."""
    from botsim_dialogflow.cx.cases import write_cases

    run = Run(folder)
    manifest = run.manifest
    if manifest.platform != "dialogflow-cx":
        raise BotsimError(f"{folder} is a run of {manifest.platform}. Only CX has test cases.")
    with open_source(source or Path(manifest.against or manifest.source)) as agent:
        written = asyncio.run(write_cases(run, agent, out))
    typer.echo(f"Wrote {counted(written.cases, 'test case')} to {out / 'testCases'}.")
    if written.left_out:
        typer.echo(
            f"Left out {counted(written.left_out, 'conversation')} that cannot be replayed with "
            "webhooks off."
        )
    if not written.cases:
        raise typer.Exit(_UNTESTED)


def _told(cases: "list[ReplayedCase]") -> Iterator[str]:
    if not cases:
        yield "Nothing was replayed: the export has no test cases. Export the agent with them."
        return
    for case in cases:
        if case.untested:
            yield f"{case.name!r} was not tested: {case.untested!r}"
        elif not case.replies_matched:
            yield _first_difference(case)
    pages, replies = sum(c.matched for c in cases), sum(c.replies_matched for c in cases)
    yield (
        f"{pages} of {len(cases)} cases land on the recorded page on every turn, "
        f"and {replies} give the recorded replies too."
    )


def _first_difference(case: "ReplayedCase") -> str:
    """Texts are written as Python literals, so that a terminal code in one stays text."""
    number, turn = next(
        (number, turn)
        for number, turn in enumerate(case.turns, 1)
        if not (turn.replies_matched if case.matched else turn.page_matched)
    )
    recorded: object = turn.recorded_replies
    replayed: object = turn.replies
    if not case.matched:
        recorded = f"{turn.recorded_flow}: {turn.recorded_page}"
        replayed = f"{turn.flow}: {turn.page}"
    return (
        f"{case.name!r}, turn {number}, after {turn.said!r}\n"
        f"  recorded  {recorded!r}\n  replayed  {replayed!r}"
    )
