"""All that is found out about one language's intents before the first conversation."""

from collections.abc import Iterator
from itertools import islice

from attrs import evolve

from botsim_core.api import limits
from botsim_core.api.element import Kind
from botsim_core.api.intent_study import HeldOutPhrase, IntentStudy
from botsim_core.api.models import Embedder
from botsim_core.api.summary import Suggestion
from botsim_core.design.index import Index
from botsim_core.generate.interleaving import interleave
from botsim_core.generate.utterances import UsersWords, unstudied
from botsim_core.intents.health import Health
from botsim_core.intents.messages import MessageStudy, addition
from botsim_core.intents.rearranging import rearrangements
from botsim_core.intents.threads import one_thread
from botsim_core.intents.training import TrainingSet
from botsim_core.intents.trials import Trials
from botsim_core.intents.unlabelled import LONGEST_PHRASE
from botsim_core.text.words import counted, listing, quote, words

_MAPPED = 900


def study(index: Index, said: UsersWords, embedder: Embedder | None) -> IntentStudy:
    with one_thread():
        return _study(index, said, embedder)


def _study(index: Index, said: UsersWords, embedder: Embedder | None) -> IntentStudy:
    training = TrainingSet(index)
    suggestions = [*_confirmed_intents(said), *_untrained(index, training, said)]
    suggestions += _too_long(said)
    if not 0 < len(training.names) <= limits.STUDIED_PHRASES:
        skipped = f"the bot has more than {limits.STUDIED_PHRASES:,} intents"
        if not training.names:
            skipped = "the bot has no intent with training phrases" if said.unlabelled else ""
        return evolve(unstudied(said, skipped), suggestions=tuple(suggestions))
    health = Health(training, embedder)
    trials = Trials(health.similarity.weighted, health.examples, training.rivals)
    suggestions += rearrangements(health, trials)
    found = IntentStudy(health=tuple(health.estimates()), phrases=_mapped(health))
    if said.unlabelled or said.to_add:
        messages = MessageStudy(index, health, said, embedder)
        suggestions += messages.suggestions()
        # The sheet takes the place of the team's own, so it loses none of their labels.
        rows = [*messages.rows()]
        rows += said.labelled if rows else ()
        found = evolve(found, unlabelled=messages.summary(), rows=tuple(rows))
    placed = (evolve(s, where=str(index.place(s.element))) if s.element else s for s in suggestions)
    return evolve(found, suggestions=tuple(placed))


def _mapped(health: Health) -> tuple[HeldOutPhrase, ...]:
    """Each intent has its share of the map, however many phrases the others have."""
    training = health.training
    own: list[list[HeldOutPhrase]] = [[] for _ in training.names]
    for text, label, taken in zip(training.texts, training.labels, health.taken(), strict=True):
        own[label].append(HeldOutPhrase(text=text, intent=training.names[label], taken=taken))
    return tuple(islice(interleave(own), _MAPPED))


def _confirmed_intents(said: UsersWords) -> Iterator[Suggestion]:
    """What a new intent answers is the team's to say, so there is nothing to try."""
    for name, texts in said.new_intents.items():
        text = (
            f"Add an intent for {quote(name)}, which you confirmed for "
            f"{counted(len(texts), 'message')}: {listing(texts)}."
        )
        yield Suggestion(
            kind="add_intent", element="", text=text, episodes=0, phrases=texts, target=name
        )


def _too_long(said: UsersWords) -> Iterator[Suggestion]:
    """A row that a person confirmed is never left out in silence."""
    texts: dict[str, list[str]] = {}
    for probe in said.probes:
        if probe in said.to_add and len(probe.text) > LONGEST_PHRASE:
            texts.setdefault(probe.intent, []).append(probe.text)
    for name, own in texts.items():
        text = (
            f"Shorten {counted(len(own), 'row')} that you labelled {quote(name)} to the request "
            f"itself: {listing(own)}. BotSIM suggests no training phrase of more than "
            f"{LONGEST_PHRASE} characters from the sheet."
        )
        yield Suggestion(kind="mend", element=Kind.INTENT.of(name), text=text, episodes=0)


def _untrained(index: Index, training: TrainingSet, said: UsersWords) -> Iterator[Suggestion]:
    """An intent that has no phrases yet, or takes them only as written, gives no trial."""
    texts: dict[str, list[str]] = {}
    for probe in said.probes:
        is_due = probe in said.to_add and probe.split == "dev"
        is_new = words(probe.text) not in index.phrase_owners
        fits = len(probe.text) <= LONGEST_PHRASE
        if is_due and is_new and fits and probe.intent not in training.numbers:
            texts.setdefault(probe.intent, []).append(probe.text)
    return (addition(name, own) for name, own in texts.items())
