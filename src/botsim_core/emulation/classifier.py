"""The stand-in intent classifier."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from attrs import field, frozen

from botsim_core.api.design import Intent, Utterance
from botsim_core.emulation.extra import require
from botsim_core.emulation.recogniser import EntityRecogniser
from botsim_core.emulation.slot_filling import Annotations, Slots
from botsim_core.text.words import words

if TYPE_CHECKING:
    from botsim_core.emulation.intent_model import IntentModel

# Cosines run lower than platforms' confidences. This power puts a usual threshold, 0.3, where
# most paraphrases are kept and most unrelated text is not.
_CALIBRATION = 0.85
# A message is out of scope if an intent outside the scope is this much nearer to it.
_OUTSIDER_LEAD = 0.3


@frozen(kw_only=True)
class Prediction:
    """What a message asks for. With no `intent`, `score` is that of the nearest one rejected."""

    intent: str | None = None
    score: float = 0.0
    # The message is a training phrase, perhaps with other values in its spans.
    exact: bool = False
    slots: Slots = field(factory=dict)


def _distance(phrase: str, text: str) -> tuple[bool, bool]:
    """Rank phrases of the same words, since "sure" and "sure?" may train two intents."""
    return phrase.strip().casefold() != text.strip().casefold(), phrase != text


class IntentClassifier:
    """Always knows a training phrase, and estimates the rest. One serves many conversations."""

    def __init__(
        self,
        intents: Iterable[Intent],
        recogniser: EntityRecogniser | None = None,
        threshold: float = 0.3,
    ) -> None:
        require("sklearn", "scikit-learn")
        self._threshold = threshold
        self._intents = {intent.id: intent for intent in intents}
        recogniser = recogniser or EntityRecogniser(())
        self._annotations = {i.id: Annotations(i, recogniser) for i in self._intents.values()}
        self._phrases: dict[str, dict[str, list[Utterance]]] = {}
        for intent in self._intents.values():
            for utterance in intent.utterances:
                owners = self._phrases.setdefault(words(utterance.text), {})
                owners.setdefault(intent.id, []).append(utterance)
        self._remembered = lru_cache(maxsize=4096)(self._classify)

    def classify(
        self, text: str, among: Iterable[str] | None = None, *, threshold: float | None = None
    ) -> Prediction:
        """Choose among the intents in scope, by default all. Of equals, the first one wins.

        A `threshold` takes the place of the classifier's own, for this message.
        """
        scope = tuple(self._intents if among is None else among)
        return self._remembered(text, scope, self._threshold if threshold is None else threshold)

    def exact(self, text: str, among: Iterable[str]) -> Prediction | None:
        """Return what `classify` would, if that is exact. No model is trained for this."""
        owners, among = self._phrases.get(words(text), {}), list(among)
        if alike := [(intent, phrase) for intent in among for phrase in owners.get(intent, ())]:
            intent, phrase = min(alike, key=lambda pair: _distance(pair[1].text, text))
            slots = self._annotations[intent].of_phrase(phrase, text)
            return Prediction(intent=intent, score=1.0, exact=True, slots=slots)
        return self._variant(text, [name for name in among if name in self._trained], free=False)

    def _classify(self, text: str, among: tuple[str, ...], threshold: float) -> Prediction:
        if not text.strip():
            return Prediction()
        if known := self.exact(text, among):
            return known
        scope = [intent for intent in among if intent in self._trained]
        best, score = self._estimate(text, scope, threshold)
        if best is None or score < threshold:
            return self._variant(text, scope, free=True) or Prediction(score=score)
        annotations = self._annotations[best]
        slots = annotations.of_variant(text, free=True) or annotations.of_any(text)
        return Prediction(intent=best, score=score, slots=slots)

    def _variant(self, text: str, scope: list[str], *, free: bool) -> Prediction | None:
        for intent in scope:
            if slots := self._annotations[intent].of_variant(text, free=free):
                return Prediction(intent=intent, score=1.0, exact=not free, slots=slots)
        return None

    def _estimate(self, text: str, scope: list[str], threshold: float) -> tuple[str | None, float]:
        if not scope:
            return None, 0.0
        positions, vector = self._model.positions, self._model.vector(text)
        nearness = self._model.nearness(vector)
        nearest = max(nearness[positions[intent]] for intent in scope)
        # Words that are far from every intent need no ranking, which is slow to train.
        if (score := round(nearest**_CALIBRATION, 6)) < threshold:
            return None, score
        ranks = self._model.ranks(vector, nearness)
        best = max(scope, key=lambda intent: ranks[positions[intent]])
        near = min(nearness[positions[best]], 1.0)
        in_scope = max(nearness) - nearest < _OUTSIDER_LEAD
        return best if in_scope else None, round(near**_CALIBRATION, 6)

    @cached_property
    def _trained(self) -> dict[str, list[str]]:
        return {
            intent.id: [utterance.text for utterance in intent.utterances]
            for intent in self._intents.values()
            if intent.utterances and not intent.literal
        }

    @cached_property
    def _model(self) -> "IntentModel":
        return _model_of(tuple((name, tuple(texts)) for name, texts in self._trained.items()))


@lru_cache(maxsize=2)
def _model_of(phrases: tuple[tuple[str, tuple[str, ...]], ...]) -> "IntentModel":
    """Two versions of a bot most often have the same phrases, and then share a model."""
    from botsim_core.emulation.intent_model import IntentModel

    return IntentModel(dict(phrases))
