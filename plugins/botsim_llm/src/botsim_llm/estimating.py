"""What a run would cost, found without a request to a model or a word to the bot."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from attrs import evolve

from botsim_core import Context, ModelChoice, Pipeline, Seed, Settings, chosen_phrases, load_record
from botsim_llm.nlu import ModelNLU
from botsim_llm.options import NLUOptions, ReaderOptions, UserOptions
from botsim_llm.reader import Reader
from botsim_llm.user import ModelUser
from botsim_llm.wording import ModelNLG, ModelParaphraser

_IN_CONVERSATIONS: Mapping[str, tuple[Any, type]] = {
    "user": (ModelUser, UserOptions),
    "nlu": (ModelNLU, NLUOptions),
    "nlg": (ModelNLG, ModelChoice),
}


def estimate_run(pipeline: Pipeline, source: Path) -> Counter[str]:
    """Return the tokens of each component that the settings choose, as if nothing were cached."""
    settings = pipeline.read_settings()
    # The rules give about as many paraphrases, and the reader adds no goal.
    offline = {
        "paraphraser.name": "rules",
        "checks.disabled": [*settings.checks.disabled, "reader"],
    }
    offline |= {"nlu.name": "fuzzy"}
    planning, tokens = evolve(pipeline, settings={**pipeline.settings, **offline}), Counter[str]()
    with TemporaryDirectory(prefix="botsim-") as scratch:
        run = planning.parse(source, Path(scratch, "run"))
        planning.goals(run.folder)
        context = Context(seed=settings.run.seed, llm=settings.llm)
        chosen = _chosen(settings, context)
        rules = [case for case in run.cases if case.in_words]
        for goal in run.goals():
            by_model = goal.subagent or run.design.prompted
            tries = settings.run.tries or (settings.run.model_tries if by_model else 1)
            tokens.update(
                {name: tries * each.estimate(goal, rules) for name, each in chosen.items()}
            )
        for design in (run.in_language(code).design for code in run.languages):
            if "reader" in chosen:
                tokens["reader"] += chosen["reader"].design_estimate(design)
            if settings.paraphraser.name == "llm":
                options = load_record(dict(settings.paraphraser.options), ModelChoice, "Settings")
                seeds = [
                    Seed(intent=intent.id, text=phrase.text)
                    for intent in design.intents
                    if not intent.literal and settings.goals.paraphrases_per_seed
                    for phrase in chosen_phrases(intent, settings.goals.seeds_per_intent)
                ]
                paraphraser, count = ModelParaphraser(options, context), settings.goals
                tokens["paraphraser"] += paraphraser.paraphrase_estimate(
                    seeds, count.paraphrases_per_seed
                )
    return tokens


def _chosen(settings: Settings, context: Context) -> dict[str, Any]:
    chosen, checks = {}, settings.checks
    for name, (build, options) in _IN_CONVERSATIONS.items():
        if (choice := getattr(settings, name)).name == "llm":
            chosen[name] = build(load_record(dict(choice.options), options, "Settings"), context)
    if "reader" in {*checks.enabled, *checks.options} - {*checks.disabled}:
        own = load_record(dict(checks.options.get("reader", {})), ReaderOptions, "Settings")
        chosen["reader"] = Reader(own, context)
    return chosen
