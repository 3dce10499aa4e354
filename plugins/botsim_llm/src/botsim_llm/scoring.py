"""How good a model is as a reader, as an NLU and as a user."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from attrs import asdict, evolve, fields_dict, frozen

from botsim_core import (
    Context,
    Episode,
    LLMSettings,
    ModelChoice,
    ModelError,
    Pipeline,
    Settings,
    TokenMeter,
    Tokens,
)
from botsim_llm import sample
from botsim_llm.model import Model, wait_for
from botsim_llm.questions import Kind
from botsim_llm.trial import MEANING, READING, Score, score, total


@frozen(kw_only=True)
class UserScore:
    """Of so many `goals`: those that the user kept, and those that needed no second attempt.

    A goal is kept if the sound bot did the task with the goal's values. One that is `stopped` was
    ended by the core, and in any other the user's words got through and misled the bot.
    """

    goals: int
    kept: int
    kept_unaided: int
    stopped: int
    tokens_a_conversation: int


@frozen(kw_only=True)
class Scores:
    """`models` names the model that was scored in each role."""

    models: Mapping[str, str]
    by_question: Mapping[Kind, Score]
    user: UserScore | None
    tokens: Tokens

    @property
    def reader(self) -> Score:
        return total([self.by_question[kind] for kind in READING])

    @property
    def nlu(self) -> Score:
        return total([self.by_question[kind] for kind in MEANING])


def score_model(settings: Settings, goals: int, progress: Callable[[str], None]) -> Scores:
    """Score in each role the model that a run would use. The user plays `goals` conversations."""
    llm, meter = settings.llm, TokenMeter(settings.llm.budget)
    own = {
        "reader": settings.checks.options.get("reader", {}),
        "nlu": settings.nlu.options if settings.nlu.name == "llm" else {},
        "user": settings.user.options if settings.user.name == "llm" else {},
    }
    choices = {
        role: {name: given[name] for name in fields_dict(ModelChoice) if name in given}
        for role, given in own.items()
    }
    context, by_question = Context(llm=llm, meter=meter), {}
    models = {role: Model(ModelChoice(**choice), context) for role, choice in choices.items()}
    for role, kinds in (("reader", READING), ("nlu", MEANING)):
        for kind in kinds:
            progress(f"Asking about {kind}")
            by_question[kind] = wait_for(score(models[role], kind))
    user = None
    if goals:
        progress("Playing the user")
        left = evolve(llm, budget=max(llm.budget - meter.total.spent, 0))
        episodes, tokens = play(left, goals, **choices["user"])
        meter.add(tokens)
        kept = [episode for episode in episodes if is_kept(episode)]
        spent = sum(e.tokens.spent + e.tokens.cached for e in episodes if e.tokens)
        user = UserScore(
            goals=len(episodes),
            kept=len(kept),
            kept_unaided=sum(not episode.refused_turns for episode in kept),
            stopped=sum(episode.cause == "off_goal" for episode in episodes),
            tokens_a_conversation=round(spent / len(episodes)),
        )
    names = {role: model.name for role, model in models.items()}
    return Scores(models=names, by_question=by_question, user=user, tokens=meter.total)


def is_kept(episode: Episode) -> bool:
    """The sample's last message repeats the values, and the design's oracle has checked those."""
    return episode.outcome == "passed" and episode.completed


def play(llm: LLMSettings, goals: int, **user: Any) -> tuple[list[Episode], Tokens]:
    """Return the model's conversations with the sample bot, and what they cost."""
    settings = {
        **{f"llm.{name}": value for name, value in asdict(llm).items()},
        **{f"user.{name}": value for name, value in user.items()},
        "user.name": "llm",
        "user.conversations": goals,
        "client.name": "python",
        "client.target": f"{sample.__name__}:reply",
        "client.local": True,
        "goals.chains": 0,
        "run.shrink": False,
        "report.formats": [],
    }
    with TemporaryDirectory(prefix="botsim-") as scratch:
        # The working folder's settings and overlay are for the team's own bot.
        (config := Path(scratch, "botsim.toml")).touch()
        pipeline = Pipeline(config=config, settings=settings)
        run, summary = pipeline.run(sample.DESIGN, Path(scratch, "run"))
        own = {goal.id for goal in run.goals() if goal.persona}
        episodes = sorted((e for e in run.episodes() if e.id in own), key=lambda e: e.id)
    if lost := next((episode for episode in episodes if episode.model_failure), None):
        raise ModelError(f"The model could not be scored as a user: {lost.detail}.")
    return episodes, summary.tokens.total if summary.tokens else Tokens()
