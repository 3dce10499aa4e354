"""What a message means on a page: an intent, a form field's value, or nothing."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from attrs import field, frozen

from botsim_core import Language
from botsim_core.emulation import Found, IntentClassifier, Prediction
from botsim_dialogflow.cx.emulator.entities import Recogniser
from botsim_dialogflow.cx.export import Export, Flow
from botsim_dialogflow.cx.schema import Field, IntentFile
from botsim_dialogflow.shared.limits import MAX_TEXT

_THRESHOLD = 0.3
_NORMAL_PRIORITY = 500_000


class Given(NamedTuple):
    """A parameter's value, and the user's own words for it."""

    original: str
    resolved: Any


@frozen(kw_only=True)
class Match:
    """`kind` is the API's match type."""

    kind: Literal["INTENT", "PARAMETER_FILLING", "NO_MATCH", "NO_INPUT", "EVENT"]
    intent: str = ""
    event: str = ""
    parameters: Mapping[str, Given] = field(factory=dict)
    # The stand-in's score, for a message that is no training phrase and no answer.
    estimate: float | None = None


class Understanding:
    """The stand-in for Google's models. One serves all conversations."""

    def __init__(self, export: Export, language: Language | None = None) -> None:
        self.export = export
        self.recogniser = Recogniser(export, language)
        self._intents = {n: intent for n, intent in export.intents.items() if intent.priority >= 0}
        self._negative = [name for name, intent in self._intents.items() if intent.is_fallback]
        intents = map(IntentFile.as_intent, self._intents.values())
        self._classifier = IntentClassifier(intents, self.recogniser)

    def match(self, text: str, flow: Flow, scope: Sequence[str], empty: Sequence[Field]) -> Match:
        """A training phrase wins, then a value for the open field, then a likely intent."""
        if not text.strip():
            return Match(kind="NO_INPUT")
        if len(text) > MAX_TEXT:
            return Match(kind="EVENT", event="sys.long-utterance")
        known = [name for name in dict.fromkeys(scope) if name in self._intents]
        known.sort(key=lambda name: -(self._intents[name].priority or _NORMAL_PRIORITY))
        among = [*known, *self._negative]
        exact = self._classifier.exact(text, among) if empty else None
        is_phrase = exact is not None and exact.intent not in self._negative
        if not is_phrase and (answers := self.answers(empty, text)):
            return Match(kind="PARAMETER_FILLING", parameters=answers)
        guess = exact or self._classifier.classify(text, among, threshold=self._threshold(flow))
        if (intent := guess.intent) is None or intent in self._negative:
            return Match(kind="NO_MATCH")
        values, estimate = self._slots(intent, guess), None if guess.exact else guess.score
        return Match(kind="INTENT", intent=intent, parameters=values, estimate=estimate)

    def answers(self, empty: Sequence[Field], text: str) -> dict[str, Given]:
        """Fill the first of the `empty` fields. Further values go to later ones of its type."""
        if not empty:
            return {}
        asked = empty[0]
        found = self.recogniser.find(asked.entity, text)
        if found and asked.is_list:
            return {asked.display_name: _given(found, True)}
        alike = (f for f in empty if f.entity_type == asked.entity_type)
        pairs = zip(alike, found, strict=False)
        return {f.display_name: _given([value], f.is_list) for f, value in pairs}

    def parameters(self, intent: str, text: str) -> dict[str, Given]:
        """Return the values in a message whose intent is already known."""
        if intent not in self._intents:
            return {}
        return self._slots(intent, self._classifier.classify(text, [intent], threshold=0))

    def _slots(self, intent: str, guess: Prediction) -> dict[str, Given]:
        return {
            p.id: _given(self.recogniser.resolved(p.entity, found), p.is_list)
            for p in self._intents[intent].parameters
            if (found := guess.slots.get(p.id))
        }

    def _threshold(self, flow: Flow) -> float:
        language = self.export.language
        own = [s for s in flow.start.nlu_settings_list if s.language_code.lower() == language]
        return next(iter(own), flow.start.nlu_settings).classification_threshold or _THRESHOLD


def _given(found: Sequence[Found], is_list: bool) -> Given:
    if is_list:
        return Given(", ".join(f.text for f in found), [f.value for f in found])
    return Given(found[0].text, found[0].value)
