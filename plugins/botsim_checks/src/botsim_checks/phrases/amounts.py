"""Intents that were left with hardly any training phrases."""

from collections.abc import Iterator
from statistics import median

from botsim_checks.phrases.training import PhraseCheck, Training, listed
from botsim_core import Finding, quote, words

_FEW = 2
# The other intents usually have so many times as many.
_TIMES = 5
# A bot with more such intents has them on purpose, as fixed commands.
_MOST = 3


class FewPhrases(PhraseCheck):
    """A bot whose intents all have few phrases may well match them by other means."""

    def faults(self, training: Training) -> Iterator[Finding]:
        thin = list(self._thin(training))
        yield from thin if len(thin) <= _MOST else ()

    def _thin(self, training: Training) -> Iterator[Finding]:
        intents = [intent for intent in training.intents if intent.utterances]
        usual = median(len(intent.utterances) for intent in intents) if intents else 0
        for intent in intents:
            own = {words(u.text): u.text for u in intent.utterances}
            # An annotated phrase stands for each of its values.
            is_plain = not any(u.spans for u in intent.utterances)
            if is_plain and len(own) <= _FEW and len(own) * _TIMES <= usual:
                yield training.survey.finding(
                    "few_phrases",
                    intent.element,
                    f"The intent {quote(intent.id)} is trained only on {listed(own.values())}, "
                    f"while half of the bot's intents have {int(usual)} phrases or more. Users who "
                    "put it in other words may be missed.",
                    "Add the other ways in which users say it.",
                )
