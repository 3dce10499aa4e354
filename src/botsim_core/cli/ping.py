"""`botsim ping`: one greeting, with all that went over the wire and what was read from it."""

import asyncio
import json
import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from attrs import evolve

from botsim_core.api.client import BotTurn, Client, Session
from botsim_core.api.components import Context
from botsim_core.api.errors import BotsimError, TransportError
from botsim_core.api.settings import Settings
from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.clients.secrets import secrets_of_option, secrets_of_variable
from botsim_core.clients.settings import secrets_read
from botsim_core.clients.traffic import watching
from botsim_core.io.records import dump
from botsim_core.pipeline.api import configured
from botsim_core.pipeline.choices import with_client
from botsim_core.pipeline.parsing import open_export
from botsim_core.plugins.parser_options import with_parameters
from botsim_core.plugins.registry import Registry
from botsim_core.report.terminal import plain
from botsim_core.report.traffic import TrafficView
from botsim_core.simulate.masking import Mask
from botsim_core.simulate.transport import Channel, Transport
from botsim_core.text.labels import cause_label
from botsim_core.text.markup import without_markup


def ping(
    source: Annotated[
        Path | None, typer.Argument(help="The bot's export, if its client needs one.")
    ] = None,
    client: o.Client = None,
    say: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="What to say. Repeatable. Default: Hello."),
    ] = None,
    platform: o.Platform = None,
    config: o.Config = None,
    set_: o.Set = None,
) -> None:
    """Send one greeting, and show the request, the reply and what was read from it.

    Secrets are hidden. It exits 0 if the bot said something, and 3 if not.
    """
    turns: list[tuple[str | None, BotTurn, float]] = []
    failure: TransportError | BotsimError | None = None
    with (
        pipeline_for(config, set_, platform=platform, client=client) as pipeline,
        ExitStack() as stack,
    ):
        settings, registry = configured(pipeline)
        context = Context(seed=settings.run.seed, timeout=settings.run.timeout)
        chosen, language = registry.get("parser", "design"), "en"
        if source is not None:
            export = stack.enter_context(open_export(source, settings, registry))
            options = with_parameters(settings.parser.options, export.index.overlay)
            context = evolve(context, source=export.path, parser_options=options)
            chosen, language = export.platform, export.design.language
        elif not (settings.client.name or settings.client.options):
            raise BotsimError("Name the bot, as in `botsim ping --set client.url=ADDRESS`.")
        settings = with_client(settings, chosen, registry)
        built, known = _client(settings, registry, context)
        session = Session(id=f"ping-{secrets.token_hex(4)}", seed=context.seed, language=language)
        with watching() as traffic, registry.blaming("client", settings.client.name or ""):
            try:
                asyncio.run(_greet(built, session, say or ["Hello"], context.timeout, turns))
            except (TransportError, BotsimError) as error:
                failure = error
    view = TrafficView(traffic, known, public=[session.id, *(say or ())])
    show(*view.lines())
    for text, turn, seconds in turns:
        if text is not None or turn != BotTurn():
            when = "as it began" if text is None else f'in reply to "{text}", after {seconds:.2f} s'
            show(plain(view.hidden(f"Read {when}"), "bold"))
            show(*(f"  {view.hidden(line)}" for line in _reading(turn)))
    if isinstance(failure, BotsimError):
        raise BotsimError(view.hidden(str(failure)))
    if failure is not None:
        told = "The bot broke down" if failure.crashed else "No reply was read"
        show(plain(view.hidden(f"{told}: {failure.detail}."), "bold"))
    spoke = any(turn.messages or turn.buttons or turn.cards for _, turn, _ in turns)
    raise typer.Exit(0 if spoke and failure is None else 3)


def _client(settings: Settings, registry: Registry, context: Context) -> tuple[Client, set[str]]:
    """Return the client, and the secrets that it was given."""
    name, options = settings.client.name or "", settings.client.options
    kind = registry.get("client", name).options
    known = {s for key, value in options.items() for s in secrets_of_option(kind, key, value)}
    with secrets_read() as variables, Mask(known).errors():
        client = registry.build("client", name, options, context)
    return client, known.union(*map(secrets_of_variable, variables))


async def _greet(
    client: Client,
    session: Session,
    texts: list[str],
    timeout: float,
    turns: list[tuple[str | None, BotTurn, float]],
) -> None:
    channel = Channel(Transport(timeout, client.traits.rate), client, session)
    try:
        turns.append((None, await channel.start(), 0))
        for text in texts:
            if not turns[-1][1].ended:
                turns.append((text, await channel.send(text), channel.last_seconds))
    finally:
        await channel.close()
        await client.close()


def _reading(turn: BotTurn) -> list[str]:
    def as_json(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, default=str)

    lines = [f"message: {as_json(without_markup(text))}" for text in turn.messages]
    lines += (f"button: {as_json(label)}" for label in turn.buttons)
    lines += ["a card or an image"] * turn.cards
    lines = lines or ["nothing: the bot was silent"]
    trace = dump(turn.trace) or {}
    lines += (f"call: {as_json(call)}" for call in trace.pop("call_details", ()))
    lines += (f"{name}: {as_json(value)}" for name, value in trace.items())
    if turn.halt:
        lines.append(f"the turn broke off: {turn.halt.detail or cause_label(turn.halt.cause)}")
    return lines + ["the conversation is over"] * turn.ended
