"""`botsim llm`: scoring a model, estimating a run's tokens, and drafting tests."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import typer

from botsim_core import (
    BotsimError,
    Context,
    ModelChoice,
    Pipeline,
    TokenMeter,
    Tokens,
    counted,
    quote,
    read_assignments,
)

if TYPE_CHECKING:
    from botsim_llm.scoring import Scores
    from botsim_llm.trial import Score

app = typer.Typer(help="Work with a language model.", no_args_is_help=True, add_completion=False)
Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings. Default: botsim.toml.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="SECTION.KEY=VALUE", help="A setting. Repeatable."),
]


def _pipeline(config: Path | None, assignments: list[str] | None) -> Pipeline:
    return Pipeline(config=config, settings=read_assignments(assignments or ()))


def _cost(tokens: Tokens) -> str:
    cached = f", and {tokens.cached:,} more from the cache" if tokens.cached else ""
    return f"Tokens: {tokens.spent:,}{cached}"


@app.command()
def score(
    goals: Annotated[
        int, typer.Option(metavar="N", min=0, help="The most conversations to play as a user.")
    ] = 24,
    config: Config = None,
    set_: Set = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score the chosen model on planted faults and sound conversations, and as a user.

    Exits 1 if it is refused as a reader.
    """
    from botsim_llm.scoring import score_model

    settings = _pipeline(config, set_).read_settings()
    scores = score_model(settings, goals, lambda step: typer.echo(f"{step}...", err=True))
    typer.echo(json.dumps(_data(scores), indent=2) if as_json else "\n".join(_lines(scores)))
    raise typer.Exit(0 if scores.reader.beats_chance else 1)


def _data(scores: "Scores") -> dict[str, Any]:
    def judged(score: "Score") -> dict[str, Any]:
        return {**score._asdict(), "chance": score.chance, "accepted": score.beats_chance}

    return {
        "models": scores.models,
        "reader": judged(scores.reader),
        "nlu": judged(scores.nlu),
        "by_question": {kind: score._asdict() for kind, score in scores.by_question.items()},
        "user": scores.user and attrs.asdict(scores.user),
        "tokens": attrs.asdict(scores.tokens),
    }


def _as(role: str, scores: "Scores") -> str:
    return f"As {'an NLU' if role == 'nlu' else f'a {role}'}, {quote(scores.models[role])}"


def _lines(scores: "Scores") -> Iterator[str]:
    yield f"{'Question':<13}{'Faults caught':<15}False alarms"
    for kind, (pairs, caught, false_alarms) in scores.by_question.items():
        yield f"{kind:<13}{f'{caught} of {pairs}':<15}{false_alarms} of {pairs}"
    yield ""
    for role, own in (("reader", scores.reader), ("nlu", scores.nlu)):
        verdict = "accepted" if own.beats_chance else "refused, as no better than chance"
        chance = "p < 0.001" if own.chance < 0.001 else f"p = {own.chance:.3f}"
        rates = f"{own.caught / own.pairs:.0%} and {own.false_alarms / own.pairs:.0%}"
        yield f"{_as(role, scores)} is {verdict}. It {own} ({rates}, {chance})."
    if user := scores.user:
        yield (
            f"{_as('user', scores)} kept {user.kept} of {user.goals} goals "
            f"({user.kept / user.goals:.0%}), and {user.kept_unaided} of those with no second "
            f"attempt. BotSIM stopped it in {user.stopped}, and it misled the bot in "
            f"{user.goals - user.kept - user.stopped}. A conversation took "
            f"{user.tokens_a_conversation:,} tokens."
        )
    yield _cost(scores.tokens)


@app.command()
def estimate(
    source: Annotated[Path, typer.Argument(help="The bot's export: a file, a folder or a zip.")],
    config: Config = None,
    set_: Set = None,
) -> None:
    """Estimate the tokens of a run with these settings. Neither the model nor the bot is asked."""
    from botsim_llm.estimating import estimate_run

    pipeline = _pipeline(config, set_)
    if not (tokens := estimate_run(pipeline, source)):
        raise BotsimError(
            "These settings choose no component that uses a language model.",
            cli="Add, for example, --set user.name=llm or --set checks.enabled=reader.",
        )
    for name, count in (*tokens.items(), ("in all", tokens.total())):
        typer.echo(f"{name:<12}about {round(count, -2):>11,} tokens")
    budget = pipeline.read_settings().llm.budget
    short = ", so the run may stop early" if tokens.total() > budget else ""
    typer.echo(f"What is cached costs nothing. llm.budget is {budget:,}{short}.")


@app.command()
def draft(
    source: Annotated[
        Path, typer.Argument(help="A prompt or policy as a text file, or an export with playbooks.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new YAML file.")],
    config: Config = None,
    set_: Set = None,
) -> None:
    """Draft rules and tests from an agent's instructions, for you to read before you run them."""
    from botsim_llm import drafting
    from botsim_llm.model import Model, wait_for

    if out.exists():
        raise BotsimError(f"{out} exists, and may hold your edits. Name a new file.")
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise BotsimError(f"{out} must end in .yaml, or a run would not read it.")
    pipeline = _pipeline(config, set_)
    llm = pipeline.read_settings().llm
    model = Model(ModelChoice(), Context(llm=llm, meter=TokenMeter(llm.budget)))
    drafted = wait_for(drafting.draft(model, drafting.read_instructions(pipeline, source)))
    if not (drafted.rules or drafted.tests):
        raise BotsimError(f"The model drafted nothing that has a basis in {source}.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(drafting.as_yaml(drafted, model.name))
    except OSError as error:
        raise BotsimError(f"Cannot write {out}: {error.strerror}.") from None
    made = f"{counted(len(drafted.rules), 'rule')} and {counted(len(drafted.tests), 'test')}"
    dropped = f" Left out: {drafted.dropped} with no basis in the text." * bool(drafted.dropped)
    typer.echo(f"Wrote {made} to {out}. Read them before you run them.{dropped}")
    typer.echo(_cost(model.meter.total))
