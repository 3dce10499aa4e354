"""Paraphrases of training phrases, split into dev and eval by the phrase that they reword."""

from collections.abc import Iterator

from botsim_core.api.design import Intent, Utterance
from botsim_core.api.goal import Probe, Split
from botsim_core.api.models import Paraphraser, Seed
from botsim_core.api.scope import Part
from botsim_core.api.settings import GoalSettings
from botsim_core.design.index import Index
from botsim_core.text.seeds import stable_hash
from botsim_core.text.words import normalise, words


def split_of(text: str, eval_share: float) -> Split:
    """Assign an utterance by its words alone, so that no seed and no edit moves it."""
    return "eval" if stable_hash(words(text)) % 1000 < eval_share * 1000 else "dev"


def chosen_phrases(intent: Intent, count: int) -> list[Utterance]:
    """Return up to `count` of an intent's phrases. Adding a phrase changes at most one of them."""
    unique = {u.text: u for u in intent.utterances if u.text.strip()}
    chosen = set(sorted(unique, key=lambda text: stable_hash("spread", text))[:count])
    return [utterance for text, utterance in unique.items() if text in chosen]


def make_paraphrases(
    index: Index, paraphraser: Paraphraser, settings: GoalSettings, part: Part | None = None
) -> Iterator[Probe]:
    """Yield the paraphraser's results that are fit to use, and the overlay's own."""
    seeds = [
        Seed(intent=intent.id, text=u.text, keep=tuple(u.text[s.start : s.end] for s in u.spans))
        for intent in index.design.intents
        if not intent.literal and settings.paraphrases_per_seed
        if part is None or part.has(intent.element)
        for u in chosen_phrases(intent, settings.seeds_per_intent)
    ]
    dropped = {normalise(text) for text in index.overlay.dropped_paraphrases}
    used = {u.text for intent in index.design.intents for u in intent.utterances}
    results = paraphraser.paraphrase(seeds, settings.paraphrases_per_seed) if seeds else []
    for seed, candidates in zip(seeds, results, strict=True):
        fit = [
            text
            for text in dict.fromkeys(map(str.strip, candidates))
            if text
            and text not in used
            and normalise(text) not in dropped
            and (words(text) == words(seed.text) or words(text) not in index.phrase_owners)
            and all(normalise(part) in normalise(text) for part in seed.keep)
        ][: settings.paraphrases_per_seed]
        used.update(fit)
        split = split_of(seed.text, settings.eval_share)
        for text in fit:
            yield Probe(
                intent=seed.intent,
                text=text,
                source="generated",
                seed=seed.text,
                split=split,
                only_a_test=getattr(paraphraser, "only_tests", False),
            )
    for intent, texts in index.overlay.paraphrases.items():
        for text in texts:
            split = split_of(text, settings.eval_share)
            yield Probe(intent=intent, text=text, source="generated", seed=text, split=split)
