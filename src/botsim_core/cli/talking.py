"""`botsim replay` and `botsim chat`: one conversation, shown as it goes."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from botsim_core.analyze.advice import advise
from botsim_core.analyze.summary import read_summary
from botsim_core.api.client import BotTurn
from botsim_core.api.episode import Episode
from botsim_core.api.errors import BotsimError, TransportError
from botsim_core.api.finding import Line
from botsim_core.api.goal import Goal
from botsim_core.api.suite import PlayedTurn
from botsim_core.cli import options as o
from botsim_core.cli.console import expecting_export, pipeline_for, show
from botsim_core.pipeline.api import stages_of
from botsim_core.pipeline.replaying import take_present_design
from botsim_core.report.terminal import plain, transcript_lines
from botsim_core.runs.folder import Run
from botsim_core.simulate.company import replay_in_company
from botsim_core.text.labels import cause_label, outcome_label


def replay(
    folder: o.Folder,
    episode: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="A conversation's id, such as flow-3, or a finding's id."
        ),
    ],
    client: o.Client = None,
    config: o.Config = None,
    set_: o.Set = None,
) -> None:
    """Play one conversation again, against the bot as it is now. The run folder is not changed.

    A finding's id plays the shortest conversation that showed it.
    """
    run = Run(folder)
    with pipeline_for(config, set_, client=client) as pipeline:
        stages = stages_of(pipeline, run)
        goal, before = _recorded(run, episode)
        fits = take_present_design(stages, goal)
        with stages.simulator(only=goal.language or run.languages[0]) as simulator:
            if goal.company:
                now = replay_in_company(simulator, goal, run.goals())
            else:
                now = simulator.within_loop(lambda transport: simulator.play(goal, transport))
    show(*transcript_lines(now.transcript), "")
    if fits:
        show(*(advise(simulator.index, f, [f.value or f.said])[0] for f in now.faults))
    if before:
        show(f"In the run: {_outcome(before)}")
    lost = (
        "not judged, since the export has lost a part, phrase or value that this conversation "
        "used. Start a new run to check your change."
    )
    show(f"Now: {_outcome(now) if fits else lost}")
    raise typer.Exit(3 if now.outcome == "error" or now.crashed else 0)


def _recorded(run: Run, name: str) -> tuple[Goal, Episode | None]:
    if shortest := next((r for r in run.reproductions() if r.finding == name), None):
        return shortest.goal, shortest.episode
    findings = read_summary(run).findings if run.has("summary.json") else ()
    if finding := next((f for f in findings if f.id == name), None):
        if finding.episode is None:
            raise BotsimError(
                f"The finding {name} comes from checking the export, so there is no conversation "
                "to play. `botsim lint SOURCE` checks it again."
            )
        name = finding.episode
    before = next((logged for logged in run.episodes() if logged.id == name), None)
    goals = run.goals_of([before]).values() if before else run.goals()
    goal = next((goal for goal in goals if goal.id == name), None)
    if goal is None:
        raise BotsimError(
            f"{run.folder} has no conversation or finding {name!r}. Its report names them."
        )
    return goal, before


def _outcome(episode: Episode) -> str:
    """A fault's cause stands as in its finding's heading. Any other has words in `detail`."""
    cause = episode.cause if episode.outcome in ("failed", "warned") else None
    parts = outcome_label(episode.outcome), cause, episode.detail
    return ", ".join(filter(None, parts))


def chat(
    source: o.Source,
    platform: o.Platform = None,
    client: o.Client = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The language. Default: the bot's default.")
    ] = None,
    config: o.Config = None,
    set_: o.Set = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show the intent, the place in the bot and its values.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the conversation to FILE, as a test.")
    ] = None,
) -> None:
    """Talk to a bot yourself. Leave with Ctrl-D."""
    with (
        expecting_export(source),
        pipeline_for(
            config, set_, platform=platform, client=client, languages=language
        ) as pipeline,
        pipeline.chat(source) as own,
    ):
        turns: list[PlayedTurn] = []

        def tell(turn: PlayedTurn) -> None:
            turns.append(turn)
            _show_turn(turn.reply, trace)

        if save:
            # The file is checked before the talk, so that none is held in vain.
            own.save(save, ())
        if sys.stdin.isatty():
            show(plain("Leave with Ctrl-D.", "dim"))
        try:
            own.talk(_typed, tell)
        except TransportError as error:
            show(f"The bot could not be reached: {error}.")
            raise typer.Exit(3) from None
        except KeyboardInterrupt:
            show("")
        finally:
            if save and any(turn.said is not None for turn in turns):
                own.save(save, turns)
                show(f"Saved in {save}. Run it with --tests {shlex.quote(str(save))}.")
            elif save:
                show("Nothing was saved, as the bot answered no message of yours.")


def _typed() -> str | None:
    if sys.stdin.isatty():
        typer.echo(" you: ", nl=False)
    return sys.stdin.readline() or None


def _show_turn(turn: BotTurn, trace: bool) -> None:
    show(*transcript_lines([Line(speaker="bot", text=text) for text in turn.messages]))
    notes = [" ".join(f"[{button}]" for button in turn.buttons)]
    if trace and turn.trace:
        notes.append(f"intent {turn.trace.intent}, node {turn.trace.node}, {turn.trace.slots}")
    if turn.halt:
        notes.append(f"The turn broke off: {turn.halt.detail or cause_label(turn.halt.cause)}")
    if turn.ended:
        notes.append("The bot ended the conversation.")
    show(*(plain(f"      {note}", "dim") for note in notes if note))
