"""What users' own messages give: groups, rows to confirm, and phrases to add."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve

from botsim_core.api import limits
from botsim_core.api.element import Kind
from botsim_core.api.intent_study import NEW_INTENT, NO_INTENT, RowToConfirm
from botsim_core.api.intents import FixTrial, MessageGroup, UnlabelledWords
from botsim_core.api.models import Embedder
from botsim_core.api.summary import Suggestion
from botsim_core.design.index import Index
from botsim_core.emulation.classifier import IntentClassifier
from botsim_core.generate.utterances import UsersWords
from botsim_core.intents.additions import Round, single_round, tried_together
from botsim_core.intents.cross_validation import Examples
from botsim_core.intents.grouping import name_of, words_in
from botsim_core.intents.health import Health
from botsim_core.intents.similarity import Array, Similarity
from botsim_core.intents.trials import Trials
from botsim_core.intents.unlabelled import LONGEST_PHRASE, NOISE, Sorting
from botsim_core.text.personal_data import holds_personal_data
from botsim_core.text.seeds import stable_hash
from botsim_core.text.words import counted, listing, name_words, quote, shorten, words

_FOLDS, _EXAMPLES = 4, 5
# Guesses are worth their risk only for this much.
_LEAST_GAIN = 0.002


class MessageStudy:
    """Its rows are the phrases, the labelled messages, the intents' names and the unlabelled."""

    def __init__(
        self, index: Index, health: Health, said: UsersWords, embedder: Embedder | None
    ) -> None:
        self.training = training = health.training
        self.said = said
        usable = (
            probe
            for probe in said.probes
            if probe.split == "dev"
            and probe.intent in training.numbers
            and words(probe.text) not in index.phrase_owners
            and len(probe.text) <= LONGEST_PHRASE
        )
        probes = sorted(usable, key=lambda probe: probe not in said.to_add)[
            : limits.STUDIED_LABELLED
        ]
        known = {*index.phrase_owners, *(words(probe.text) for probe in said.probes)}
        known |= {words(row.text) for row in said.labelled}
        self._fresh = _fresh(said.unlabelled, known)
        # A sheet may be a raw dump of a log, and personal data must not become a phrase.
        usable_texts = (text for text in self._fresh if not holds_personal_data(text))
        ranked = sorted(usable_texts, key=lambda text: (-self._fresh[text], stable_hash(text)))
        most = limits.STUDIED_MESSAGES
        self.texts, self._left_out = ranked[:most], ranked[most:]
        self.counts = np.array([self._fresh[text] for text in self.texts], dtype=int)
        names = [name_words(name) for name in training.names]
        parts = [training.texts, [probe.text for probe in probes], names, self.texts]
        self.similarity = Similarity([text for part in parts for text in part], embedder)
        _, real, named, self.messages = np.split(
            np.arange(len(self.similarity.texts)), np.cumsum([len(part) for part in parts[:-1]])
        )
        self._whole = dict(zip(real.tolist(), parts[1], strict=True))
        self._whole |= zip(self.messages.tolist(), self.texts, strict=True)
        self.phrases = health.examples
        self.real = Examples.of(real, [training.numbers[probe.intent] for probe in probes])
        self._to_add = np.array([probe in said.to_add for probe in probes], dtype=bool)
        self.known = self.phrases.plus(self.real)
        self.names = Examples.of(named, range(len(names)))

    @cached_property
    def sorting(self) -> Sorting:
        return Sorting(self.similarity, self.known, self.names, self.messages)

    @cached_property
    def _group_names(self) -> list[str]:
        everywhere, names = words_in([*self.training.texts, *self.texts]), Counter[str]()
        found = []
        for group in self.sorting.groups:
            name = name_of([self.texts[at] for at in group], everywhere)
            names[name] += 1
            found.append(name if names[name] == 1 else f"{name} {names[name]}")
        return found

    def summary(self) -> UnlabelledWords | None:
        if not self.said.unlabelled:
            return None
        total, fresh = self.said.unlabelled.total(), self._fresh.total()
        found = UnlabelledWords(
            messages=total, known=total - fresh, left_out=fresh - int(self.counts.sum())
        )
        if not self.texts:
            return found
        sorting, names = self.sorting, self.training.names
        classifier, requests = IntentClassifier(self.training.intents), []
        for intent in np.unique(sorting.labels[sorting.labels >= 0]):
            own = np.flatnonzero(sorting.labels == intent)
            own = own[np.argsort(-sorting.odds[own, intent], kind="stable")]
            rivals = [names[n] for n in np.flatnonzero(self.training.rivals[intent])]
            taken = (classifier.classify(self.texts[at], rivals).intent for at in own)
            missed = np.array([name != names[intent] for name in taken])
            shown = np.concatenate([own[missed], own[~missed]])
            group = self._group(names[intent], shown)
            requests.append(evolve(group, missed=int(self.counts[own[missed]].sum())))
        new = (
            evolve(
                self._group(name, self._most_typical(group)),
                nearest=names[sorting.nearest(group)],
            )
            for name, group in zip(self._group_names, sorting.groups, strict=True)
        )
        noise = np.flatnonzero(sorting.labels == NOISE)
        return evolve(
            found,
            requests=tuple(sorted(requests, key=lambda g: (-g.missed, -g.count, g.name))),
            new_intents=tuple(new),
            noise=self._group("", noise) if len(noise) else None,
        )

    def _group(self, name: str, members: Array) -> MessageGroup:
        examples = tuple(shorten(self.texts[at], 300) for at in members[:_EXAMPLES])
        return MessageGroup(name=name, count=int(self.counts[members].sum()), examples=examples)

    def _most_typical(self, group: Array) -> Array:
        rows = self.messages[group]
        likeness = self.sorting.cosines[np.ix_(rows, rows)].sum(axis=1)
        return np.asarray(group[np.argsort(-likeness, kind="stable")])

    def rows(self) -> Iterator[RowToConfirm]:
        if not self.texts:
            return
        sorting, names = self.sorting, self.training.names
        guesses = [names[label] if label >= 0 else NO_INTENT for label in sorting.labels]
        for name, group in zip(self._group_names, sorting.groups, strict=True):
            for at in group:
                guesses[at] = NEW_INTENT + name
        for at in sorting.teaching_order(self.counts.tolist()):
            others = [names[n] for n in sorting.runners_up[at] if names[n] != guesses[at]]
            yield RowToConfirm(
                text=self.texts[at],
                guess=guesses[at],
                others=tuple(others[:2]),
                count=int(self.counts[at]),
            )
        for text in self._left_out:
            yield RowToConfirm(text=text, guess="", count=self._fresh[text])

    def suggestions(self) -> Iterator[Suggestion]:
        """Labelled rows are tried first, and the guesses on top of those that are offered."""
        trials = Trials(self.similarity.weighted, self.phrases, self.training.rivals)
        added = self.real.where(self._to_add)
        first = single_round(self.phrases, added, self.real.where(~self._to_add))
        guessed = self.sorting.additions() if self.texts else Examples.of([], [])
        kept, trial = tried_together(trials, [first])
        yield from self._offered(added, kept, trial, guessed=False)
        for intent in sorted(set(added.labels.tolist()) - set(kept)):
            name, texts = self.training.names[intent], self._texts_of(added, intent)
            text = (
                f"Check the rows that are labelled {quote(name)}: {listing(texts)}. As its phrases "
                "they made BotSIM's own intent model worse at other intents, so they are not added."
            )
            yield Suggestion(kind="mend", element=Kind.INTENT.of(name), text=text, episodes=0)
        if len(guessed.rows):
            chosen = added.where(np.isin(added.labels, kept))
            kept, trial = tried_together(trials, list(self._rounds(first.base, chosen)))
            if trial and trial.gain >= _LEAST_GAIN:
                yield from self._offered(guessed, kept, trial, guessed=True)

    def _rounds(self, base: Examples, chosen: Examples) -> Iterator[Round]:
        """The guesses were made from the labelled texts, so each fold has them made anew."""
        folds = np.zeros(len(base.rows), dtype=int)
        for intent in np.unique(base.labels):
            own = base.labels == intent
            wordings = np.unique(base.groups[own], return_inverse=True)[1]
            folds[own] = (wordings + intent) % _FOLDS if wordings.max() else -1
        for fold in range(_FOLDS):
            kept = folds != fold
            added = self.sorting.additions(base.where(kept).plus(chosen))
            yield Round(
                base._replace(trained=base.trained & kept).plus(chosen), added, base.rows[~kept]
            )

    def _offered(
        self, added: Examples, intents: Iterable[int], trial: FixTrial | None, *, guessed: bool
    ) -> Iterator[Suggestion]:
        for intent in intents:
            if texts := self._texts_of(added, intent):
                yield evolve(
                    addition(self.training.names[intent], texts, guessed=guessed), trial=trial
                )

    def _texts_of(self, added: Examples, intent: int) -> list[str]:
        return [self._whole[row] for row in added.rows[added.labels == intent]]


def addition(intent: str, texts: Sequence[str], *, guessed: bool = False) -> Suggestion:
    text = f"Add {counted(len(texts), 'message')} to the intent {quote(intent)}: {listing(texts)}."
    return Suggestion(
        kind="add_phrases",
        element=Kind.INTENT.of(intent),
        text=text + " BotSIM guessed that users meant this intent, so read them first." * guessed,
        episodes=0,
        phrases=tuple(texts),
        guessed=guessed,
    )


def _fresh(messages: Counter[str], known: set[str]) -> Counter[str]:
    """Count the messages that have no label yet, each under its commonest spelling."""
    spellings: dict[str, str] = {}
    fresh: Counter[str] = Counter()
    for text, count in messages.most_common():
        if words(text) not in known:
            fresh[spellings.setdefault(words(text), text)] += count
    return fresh
