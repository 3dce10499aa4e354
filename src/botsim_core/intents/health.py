"""Estimating each intent's error with real users from the training phrases, and telling why."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv  # type: ignore[import-untyped,unused-ignore]

from botsim_core.api.intents import HealthReason, IntentHealth
from botsim_core.api.models import Embedder
from botsim_core.intents.cross_validation import REJECTED, held_out, nearness_of, one_hot
from botsim_core.intents.misplaced import Placement
from botsim_core.intents.similarity import Array, Similarity
from botsim_core.intents.training import TrainingSet
from botsim_core.text.words import counted, quote

_MEANING = 0.6
# A learning curve: the error of an intent with one wording, and the power by which more cut it.
_FIRST_ERROR, _LEARNING = 0.65, -0.4
# The curve counts as so many wordings. It is all that is known of an intent with only one.
_CURVE_WEIGHT = 1.5
# Phrases that share this much of their words are held out together in the test of variety.
_SIMILAR_WORDING = 0.6
_FEW = 10
# Shares of an intent's requests: that a rival must take to be named, and to be called an overlap.
_CONFUSED, _OVERLAP = 0.04, 0.12
# The share that is lost to no one rival, from which the phrases are too few for their variety.
_SCATTERED = 0.2
# The cosine of two phrases that show an overlap.
_ALIKE = 0.35
# A phrase is in the wrong place if a rival's score leads by the first figure, and that lead, times
# the log of how much nearer the rival is, passes the second.
_MISPLACED, _CLEARLY = 0.3, 0.25


class _Weights(NamedTuple):
    """What turns the signs of weakness into the error that real users were seen to meet."""

    errors: float
    variety: float
    crowding: float


# Cross-validation lacks a phrase and its copies, and errs more than the bot. An embedder errs less.
_BY_WORDS, _BY_MEANING = _Weights(0.76, 0.25, 0.0), _Weights(0.92, 0.55, 0.25)


class Health:
    """Each intent is judged where it has its strongest competition."""

    def __init__(self, training: TrainingSet, embedder: Embedder | None) -> None:
        self.training = training
        self.similarity = similarity = Similarity(training.texts, embedder)
        self.examples = training.examples(similarity.plain)
        self.labels, count = training.labels, len(training.names)
        self.held = held_out(similarity.blended(similarity.plain, _MEANING), self.examples, count)
        # Words that many phrases share help to rank the intents, but make no two phrases alike.
        self.likeness = similarity.blended(similarity.weighted, _MEANING)
        self._near = nearness_of(self.likeness, one_hot(self.labels, count), self.examples.groups)
        # Each wording counts once, however many phrases repeat it.
        self._weights = 1 / np.bincount(self.examples.groups)[self.examples.groups]
        self.wordings = np.bincount(self.labels, self._weights).round()
        self.scope_of, self._measured = np.eye(count, dtype=bool), np.full(count, -1.0)
        for scope in training.scopes:
            errors = self._by_intent(self.held.errors(self.labels, scope))
            worse = scope & (errors > self._measured)
            self.scope_of[worse], self._measured[worse] = scope, errors[worse]
        self.errors = self.held.errors(self.labels, self.scope_of[self.labels])
        self.rival, self.lead = self.held.rivalry(self.labels, self.scope_of[self.labels])

    def _by_intent(self, values: Array) -> Array:
        return np.asarray(np.bincount(self.labels, values * self._weights) / self.wordings)

    @cached_property
    def confusion(self) -> Array:
        """The share of each intent's requests that each other takes."""
        shares = np.zeros(self.scope_of.shape)
        near = self._near[np.arange(len(self.labels)), self.rival] >= REJECTED
        taken = self.errors * self._weights * near * np.isfinite(self.lead)
        np.add.at(shares, (self.labels, self.rival), taken)
        return np.asarray(shares / self.wordings[:, None])

    @cached_property
    def misplaced(self) -> Array:
        """The rows of the phrases that clearly read as another intent's, the clearest first."""
        at, near = np.arange(len(self.labels)), self._near
        own, lag = near[at, self.labels], np.maximum(-self.lead, 0)
        nearer = np.log(np.maximum(near[at, self.rival], 0.01) / np.maximum(own, 0.1))
        rows = np.flatnonzero((lag > _MISPLACED) & (lag * nearer > _CLEARLY))
        placement = Placement(self.training, self.examples)
        rows = rows[[placement.belongs_to(int(row), int(self.rival[row])) for row in rows]]
        return np.asarray(rows[np.argsort(self.lead[rows], kind="stable")])

    def taken(self) -> list[str]:
        """Return the intent that each phrase is taken for when it is held out, or "" for none."""
        best = np.where(self.lead < 0, self.rival, self.labels)
        near = self._near[np.arange(len(best)), best] >= REJECTED
        return [self.training.names[b] if n else "" for b, n in zip(best, near, strict=True)]

    def estimates(self) -> list[IntentHealth]:
        """Return each intent's health, the weakest first."""
        tested = np.where(self.wordings > 1, self.wordings, 0)
        curve, size = _FIRST_ERROR * self.wordings**_LEARNING, tested + _CURVE_WEIGHT
        weights = _BY_WORDS if self.similarity.meaning is None else _BY_MEANING
        signs = weights.crowding * self._crowding() - weights.variety * self._support()
        measured = np.clip(weights.errors * self._measured + signs, 0, 1)
        shares = np.clip((tested * measured + _CURVE_WEIGHT * curve) / size, 0.01, 0.99)
        # Clopper and Pearson's interval, for which the counts need not be whole numbers.
        wrong, right = shares * size, (1 - shares) * size
        low, high = betaincinv(wrong, right + 1, 0.025), betaincinv(wrong + 1, right, 0.975)
        found = (
            IntentHealth(
                intent=intent.id,
                expected_error=round(float(shares[n]), 3),
                low=round(float(low[n]), 3),
                high=round(float(high[n]), 3),
                confused_with=tuple(self.training.names[other] for other in self._confused(n)),
                reasons=tuple(self._reasons(n)),
                phrases=len(intent.utterances),
            )
            for n, intent in enumerate(self.training.intents)
        )
        return sorted(found, key=lambda health: (-health.expected_error, health.intent))

    def _support(self) -> Array:
        """Return how much better than is usual an intent's phrases stand in for unlike ones."""
        examples = self.training.examples(self.similarity.plain, _SIMILAR_WORDING)
        scores = held_out(self.likeness, examples, len(self.wordings)).scores
        weights = 1 / np.bincount(examples.groups)[examples.groups]
        own = scores[np.arange(len(scores)), self.labels] * weights
        means = np.bincount(self.labels, own) / np.bincount(self.labels, weights)
        return np.asarray(means - means.mean())

    def _crowding(self) -> Array:
        """Return how much nearer each intent's rivals lie than is usual in this bot."""
        if (meaning := self.similarity.meaning) is None:
            return np.zeros(len(self.wordings))
        members = one_hot(self.labels, len(self.wordings))
        centres = members.T @ meaning @ members
        lengths = np.sqrt(np.maximum(np.diag(centres), 1e-6))
        near = centres / lengths / lengths[:, None] * self.scope_of
        np.fill_diagonal(near, 0)
        nearest = np.sort(near, axis=1)[:, -3:].mean(axis=1)
        return np.asarray(nearest - nearest.mean())

    def _confused(self, intent: int) -> list[int]:
        shares = self.confusion[intent]
        return [int(n) for n in np.argsort(-shares, kind="stable")[:3] if shares[n] >= _CONFUSED]

    def _reasons(self, intent: int) -> Iterator[HealthReason]:
        names, texts = self.training.names, self.training.texts
        own = self.labels == intent
        phrases, wordings = int(own.sum()), int(self.wordings[intent])
        for row in self.misplaced[own[self.misplaced]][:2]:
            text = (
                f"Its phrase {quote(texts[row])} looks more like a phrase of "
                f"{quote(names[self.rival[row]])}."
            )
            yield HealthReason(kind="misplaced_phrase", text=text)
        for rival in self._confused(intent):
            mine, theirs = self._nearest_pair(own, self.labels == rival)
            if self.confusion[intent, rival] >= _OVERLAP and self.likeness[mine, theirs] >= _ALIKE:
                text = (
                    f"It overlaps with {quote(names[rival])}: its phrase {quote(texts[mine])} is "
                    f"much like {quote(texts[theirs])} there."
                )
                yield HealthReason(kind="overlap", text=text)
        sizes = np.bincount(self.examples.groups[own])
        if phrases >= 3 and wordings < min(_FEW, 0.6 * phrases):
            text = (
                f"Its {phrases} phrases have only {counted(wordings, 'different wording')}, such "
                f"as {quote(texts[sizes.argmax()])}. Add phrases in other words."
            )
            yield HealthReason(kind="alike_phrases", text=text)
        elif phrases < _FEW:
            text = f"It has only {counted(phrases, 'phrase')}. Give it {_FEW} or more."
            yield HealthReason(kind="few_phrases", text=text)
        elif self._scattered[intent] >= _SCATTERED:
            lone = np.flatnonzero(own)[self._near[own, intent].argmin()]
            text = (
                "Some ways to ask for it have too few phrases: nothing else in it is like "
                f"{quote(texts[lone])}."
            )
            yield HealthReason(kind="few_phrases", text=text)

    @cached_property
    def _scattered(self) -> Array:
        """The errors that no overlap explains."""
        overlaps = np.where(self.confusion >= _OVERLAP, self.confusion, 0).sum(axis=1)
        return np.asarray(self._measured - overlaps)

    def _nearest_pair(self, own: Array, other: Array) -> tuple[int, int]:
        pairs = self.likeness[np.ix_(own, other)]
        mine, theirs = np.unravel_index(pairs.argmax(), pairs.shape)
        return int(np.flatnonzero(own)[mine]), int(np.flatnonzero(other)[theirs])
