"""Trying the changes of phrases that a run's conversations suggest."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from attrs import evolve

from botsim_core.api.element import Element
from botsim_core.api.goal import Probe
from botsim_core.api.summary import Suggestion
from botsim_core.design.index import Index
from botsim_core.intents.additions import HARMFUL, Round, share_of, single_round, tried_together
from botsim_core.intents.cross_validation import Examples
from botsim_core.intents.rearranging import moved
from botsim_core.intents.similarity import Similarity
from botsim_core.intents.training import TrainingSet
from botsim_core.intents.trials import Trials
from botsim_core.text.words import quote, words

# In standard errors: the gain that generated wording must show.
_MEASURABLE = 1.65


class ObservedFixes:
    """`probes` are those that may be used: real ones of the dev split, and missed paraphrases."""

    def __init__(self, index: Index, probes: Iterable[Probe]) -> None:
        self.index = index
        self.training = training = TrainingSet(index)
        self.probes = [probe for probe in probes if probe.intent in training.numbers]
        similarity = Similarity([*training.texts, *(probe.text for probe in self.probes)] or [""])
        self.phrases = training.examples(similarity.plain)
        self.rows = {
            (label, words(t)): n
            for n, (label, t) in enumerate(
                zip(training.labels.tolist(), training.texts, strict=True)
            )
        }
        labels = [training.numbers[probe.intent] for probe in self.probes]
        said = Examples.of(len(training.texts) + np.arange(len(labels)), labels)
        # A paraphrase is held out with the phrase that it rewords, which it would only give away.
        seeds = [
            self.rows.get((n, words(p.seed))) for n, p in zip(labels, self.probes, strict=True)
        ]
        groups = [
            row if seed is None else self.phrases.groups[seed]
            for row, seed in zip(said.rows, seeds, strict=True)
        ]
        self.said = said._replace(groups=np.array(groups, dtype=int))
        self.is_real = np.array([probe.source == "real" for probe in self.probes], dtype=bool)
        self.trials = Trials(similarity.weighted, self.phrases, training.rivals)

    def real_additions(self, suggestions: Sequence[Suggestion]) -> Iterator[Suggestion]:
        """A real utterance that the bot missed is a failed test, so only harm rules it out."""
        rounds = self._rounds(suggestions)
        kept, trial = tried_together(self.trials, rounds)
        for suggestion in suggestions:
            intent = self._intent_of(suggestion)
            if intent is None or intent in kept or intent not in rounds[0].added.labels:
                yield evolve(suggestion, trial=trial if intent in kept else None)

    def generated_additions(self, suggestions: Sequence[Suggestion]) -> Iterator[Suggestion]:
        """A paraphrase is offered only if it does measurable good."""
        rounds = self._rounds(suggestions)
        for suggestion in suggestions:
            if (intent := self._intent_of(suggestion)) is not None:
                outcome = share_of(self.trials, rounds, intent)
                if outcome.helps and outcome.certainty >= _MEASURABLE:
                    yield evolve(suggestion, trial=outcome.record())

    def _rounds(self, suggestions: Sequence[Suggestion]) -> list[Round]:
        asked = {(Element(s.element).name, text) for s in suggestions for text in s.phrases}
        chosen = np.array([(p.intent, p.text) in asked for p in self.probes], dtype=bool)
        others = self.said.where(self.is_real & ~chosen)
        return [single_round(self.phrases, self.said.where(chosen), others)]

    def _intent_of(self, suggestion: Suggestion) -> int | None:
        return self.training.numbers.get(Element(suggestion.element).name)

    def move(self, suggestion: Suggestion) -> Iterator[Suggestion]:
        """A phrase that two intents have, or that users mean otherwise, fails tests by itself."""
        names, phrase = self.training.names, words(suggestion.phrases[0])
        source, target = self._intent_of(suggestion), self.training.numbers.get(suggestion.target)
        is_shared = len(self.index.phrase_owners.get(phrase, ())) > 1
        is_meant = any(p.source == "real" and words(p.text) == phrase for p in self.probes)
        if source is None or target is None or (row := self.rows.get((source, phrase))) is None:
            yield from [suggestion] if is_shared or is_meant else ()
            return
        outcome = moved(self.trials, row, source, target, remove=(target, phrase) in self.rows)
        if outcome.helps or ((is_shared or is_meant) and outcome.certainty > HARMFUL):
            yield evolve(suggestion, trial=outcome.record())
        elif is_shared:
            text = (
                f"{quote(suggestion.phrases[0])} is a phrase of both {quote(names[source])} and "
                f"{quote(names[target])}. Reword it in the one that users do not mean by it."
            )
            yield evolve(suggestion, kind="mend", text=text, phrases=(), target="")
