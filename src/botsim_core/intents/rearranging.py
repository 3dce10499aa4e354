"""Moving and removing phrases, and merging and splitting intents, where a trial shows a gain."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from botsim_core.api.element import Kind
from botsim_core.api.summary import Suggestion, SuggestionKind
from botsim_core.intents.health import Health
from botsim_core.intents.trials import Outcome, Trials
from botsim_core.text.words import listing, quote

_MOST_TRIED = 40
# In standard errors. The phrases that raised a suspicion also judge it, so a small gain is none.
_CERTAIN, _CERTAIN_OF_INTENTS = 0.5, 2.0
# Two intents are one to a classifier if each loses this share of its requests to the other.
_SAME = 0.3
# An intent holds two requests if each has so many phrases, and they have so little in common.
_PART, _APART = 4, 0.25


def rearrangements(health: Health, trials: Trials) -> Iterator[Suggestion]:
    """`trials` must have the training phrases in the rows that `health` has them in."""
    merged = list(_merges(health, trials))
    yield from merged
    pairs = {frozenset((s.element, Kind.INTENT.of(s.target))) for s in merged}
    for suggestion in _moves(health, trials):
        if {suggestion.element, Kind.INTENT.of(suggestion.target)} not in pairs:
            yield suggestion
    yield from _splits(health, trials)


def _suggestion(
    kind: SuggestionKind, intent: str, text: str, outcome: Outcome, *phrases: str, target: str = ""
) -> Suggestion:
    return Suggestion(
        kind=kind,
        element=Kind.INTENT.of(intent),
        text=text,
        episodes=0,
        phrases=phrases,
        target=target,
        trial=outcome.record(),
    )


def moved(trials: Trials, row: int, source: int, target: int, *, remove: bool) -> Outcome:
    """Try a phrase in another intent, or in none. Its own wording is not among the measured."""
    known = trials.labelled
    own = known.rows == row
    after = (
        known.where(~own) if remove else known._replace(labels=np.where(own, target, known.labels))
    )
    measured = known.rows[known.groups != known.groups[own][0]]
    return trials.outcome(known, after, measured, trials.around([source, target]))


def _moves(health: Health, trials: Trials) -> Iterator[Suggestion]:
    names, texts = health.training.names, health.training.texts
    for row in health.misplaced[:_MOST_TRIED]:
        source, target, phrase = int(health.labels[row]), int(health.rival[row]), texts[row]
        like = texts[int(np.argmax(health.likeness[row] * (health.labels == target)))]
        here, there = quote(names[source]), quote(names[target])
        # To move a phrase keeps the team's work, so removing it comes second.
        changes: dict[SuggestionKind, str] = {
            "move_phrase": f"Move {quote(phrase)} from {here} to {there}",
            "remove_phrase": f"Remove {quote(phrase)} from {here}",
        }
        for kind, change in changes.items():
            outcome = moved(trials, row, source, target, remove=kind == "remove_phrase")
            if outcome.helps and outcome.certainty >= _CERTAIN:
                text = f"{change}, or reword it. It is much like {quote(like)} in {there}."
                yield _suggestion(kind, names[source], text, outcome, phrase, target=names[target])
                break


def _merges(health: Health, trials: Trials) -> Iterator[Suggestion]:
    """Any merge ends some confusion, so only intents that cannot be told apart are tried."""
    names, known = health.training.names, trials.labelled
    mutual = np.minimum(health.confusion, health.confusion.T)
    enough = health.wordings >= _PART
    pairs = np.argwhere(np.triu(mutual >= _SAME) & enough & enough[:, None])
    for one, other in islice(pairs.tolist(), _MOST_TRIED):
        after = known._replace(labels=np.where(known.labels == other, one, known.labels))
        outcome = trials.outcome(known, after, known.rows, trials.around([one, other]))
        if outcome.helps and outcome.certainty >= _CERTAIN_OF_INTENTS:
            text = (
                f"Merge {quote(names[one])} and {quote(names[other])}, and ask a question where "
                "their answers differ. Their phrases do not tell them apart: each loses "
                f"{mutual[one, other]:.0%} or more of its requests to the other."
            )
            yield _suggestion("merge_intents", names[one], text, outcome, target=names[other])


def _splits(health: Health, trials: Trials) -> Iterator[Suggestion]:
    names, texts, known = health.training.names, health.training.texts, trials.labelled
    for intent in np.flatnonzero(health.wordings >= 2 * _PART).tolist():
        if (part := _smaller_part(health, intent)) is None:
            continue
        after = known._replace(labels=np.where(np.isin(known.rows, part), len(names), known.labels))
        near = trials.around([intent])
        outcome = trials.outcome(known, after, known.rows, near, same=(intent, len(names)))
        if outcome.helps and outcome.certainty >= _CERTAIN_OF_INTENTS:
            phrases = [texts[row] for row in part]
            text = (
                f"Split {quote(names[intent])} in two, with the same answer if that fits both. "
                f"These phrases have little in common with its others: {listing(phrases)}."
            )
            yield _suggestion("split_intent", names[intent], text, outcome, *phrases)


def _smaller_part(health: Health, intent: int) -> list[int] | None:
    """Cut an intent's phrases along their main direction, if that leaves two that lie apart."""
    rows = np.flatnonzero(health.labels == intent)
    cosines = health.likeness[np.ix_(rows, rows)]
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None] + cosines.mean()
    side = np.linalg.eigh(centred)[1][:, -1] > 0
    parts = sorted((side, ~side), key=lambda part: (part.sum(), part[0]))
    if min(len(set(health.examples.groups[rows[part]])) for part in parts) < _PART:
        return None
    within = ((cosines[np.ix_(p, p)].sum() - p.sum()) / (p.sum() * (p.sum() - 1)) for p in parts)
    is_apart = cosines[np.ix_(*parts)].mean() < _APART * min(within)
    return rows[parts[0]].tolist() if is_apart else None
