"""The intents that a change of training phrases may take requests from, or lose them to."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

from botsim_core.design.index import Index
from botsim_core.text.words import is_unspaced, words

_NEAREST = 3


class Rivals:
    """Compares words by their rarity, since to train a classifier would cost more than the run."""

    def __init__(self, index: Index) -> None:
        self.index = index

    def of(self, intent: str, phrases: Collection[str], among: Collection[str]) -> list[str]:
        """Return each intent that has one of the phrases, and the nearest `among` those given."""
        owners = self.index.phrase_owners
        sharing = [name for text in phrases for name in owners.get(words(text), ())]
        scores: dict[str, float] = defaultdict(float)
        for term in sorted({term for text in phrases for term in _terms(text)}):
            holders = self._holders.get(term, {})
            weight = math.log(1 + len(self.index.intents) / (len(holders) or 1)) ** 2
            for name, share in holders.items():
                if name != intent and name in among:
                    scores[name] += weight * math.sqrt(share)
        nearest = sorted(scores, key=lambda name: -scores[name])[:_NEAREST]
        return [name for name in dict.fromkeys((*sharing, *nearest)) if name != intent]

    @cached_property
    def _holders(self) -> dict[str, dict[str, float]]:
        """By word, the share of each intent's phrases that have it."""
        holders: dict[str, dict[str, float]] = defaultdict(dict)
        for intent in self.index.design.intents:
            counts = Counter(term for u in intent.utterances for term in _terms(u.text))
            for term, count in counts.items():
                holders[term][intent.id] = count / len(intent.utterances)
        return holders


def _terms(text: str) -> set[str]:
    plain = words(text)
    return set(map("".join, pairwise(plain))) if is_unspaced(plain) else set(plain.split())
