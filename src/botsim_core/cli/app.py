"""The table of commands, and the one place where errors become messages and exit codes."""

import atexit
import gc
import io
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from botsim_core.api.errors import BotsimError
from botsim_core.cli.job_log import guarded_output

# Each command's module in this package, and its summary.
COMMANDS = {
    "demo": ("running", "Test an example bot that has planted faults."),
    "run": ("running", "Test a bot: every stage, from its export to the report."),
    "explore": ("explore", "Learn the design of a bot that has no export."),
    "audit": ("audit", "Judge recorded conversations, without talking to the bot."),
    "lint": ("lint", "Check an export without talking to the bot."),
    "intents": ("intents", "Estimate which intents will fail, and sort users' unlabelled words."),
    "init": ("init", "Write starter files for settings and test data."),
    "parse": ("stages", "Start a run folder from an export."),
    "paraphrase": ("stages", "Reword the training phrases of a run folder."),
    "goals": ("stages", "Plan the conversations of a run folder."),
    "simulate": ("stages", "Play the planned conversations of a run folder."),
    "report": ("stages", "Write the summary and the reports of a run folder."),
    "remediate": ("remediate", "Write the suggested phrases and synonyms, ready to import."),
    "compare": ("compare", "Show what changed between two runs."),
    "accept": ("accept", "Let known findings pass, with a reason."),
    "mutate": ("mutate", "Plant faults in a copy of a bot, and count those that are caught."),
    "replay": ("talking", "Play one conversation again."),
    "chat": ("talking", "Talk to a bot yourself."),
    "ping": ("ping", "Send one greeting, and show the request and the reply."),
    "nlu-eval": ("nlu_eval", "Score how well BotSIM recognises reworded bot messages."),
    "plugins": ("plugins", "List what is installed, or start a plugin."),
}


def _own(module: str, name: str) -> Any:
    return getattr(import_module(f"botsim_core.cli.{module}"), name.replace("-", "_"))


class _Commands(TyperGroup):
    """Lists commands by their summaries, and loads only the one that is run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._loaders: dict[str, Callable[[], Any]] = {}
        for name, (module, summary) in COMMANDS.items():
            self._offer(name, summary, partial(_own, module, name))

    def _offer(self, name: str, summary: str, load: Callable[[], Any]) -> None:
        if name not in self.commands:
            self.commands[name] = TyperCommand(name, short_help=summary)
            self._loaders[name] = load

    def _offer_plugins(self) -> None:
        from botsim_core.plugins.registry import Registry

        for command in Registry.discover().of_kind("command"):
            self._offer(command.name, command.summary, command.load)

    def list_commands(self, ctx: Any) -> list[str]:
        self._offer_plugins()
        return list(self.commands)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name = args[0]
        if name not in self.commands:
            self._offer_plugins()
        if name not in self.commands:
            from botsim_core.plugins.registry import Registry

            if hint := Registry.discover().install_hint("command", name):
                raise BotsimError(f"No command named {name!r} is installed. {hint}")
        if name in self._loaders:
            app = self._loaders[name]()
            if not isinstance(app, typer.Typer):
                function, app = app, typer.Typer(add_completion=False, rich_markup_mode=None)
                app.command(name)(function)
                self.commands[name] = typer.main.get_command(app)
            else:
                self.commands[name] = typer.main.get_group(app)
        return super().resolve_command(ctx, args)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"botsim {version('botsim-core')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Test a chatbot from its export alone. Start with `botsim demo`."""


def command_line() -> TyperGroup:
    app = typer.Typer(
        cls=_Commands, add_completion=False, no_args_is_help=True, rich_markup_mode=None
    )
    app.callback()(_root)
    return typer.main.get_group(app)


def main(args: Sequence[str] | None = None) -> None:
    """Run the command line, and exit."""
    # At the default, the collector scans the conversations in flight again and again.
    gc.set_threshold(50_000)
    # Nor need it scan all that a large run has left, when the process is about to end.
    atexit.register(gc.freeze)
    # A bot's words may be more than the terminal's encoding can spell.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with guarded_output():
        try:
            command_line().main(args, prog_name="botsim")
        except (BotsimError, OSError) as error:
            from botsim_core.text.words import printable

            typer.echo(f"Error: {printable(str(error))}", err=True)
            sys.exit(2)
