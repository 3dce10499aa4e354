"""Trying new phrases. Those for all intents are tried together, as they will be imported.

Phrases that were added to one intent alone would draw its neighbours' requests, and seem to harm.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botsim_core.api.intents import FixTrial
from botsim_core.intents.cross_validation import Examples
from botsim_core.intents.similarity import Array
from botsim_core.intents.trials import Outcome, Trials, pooled

# In standard errors: the harm at which an intent's share of a helpful set is left out.
HARMFUL = -1.0


class Round(NamedTuple):
    """Phrases to add to `base`, and the rows that had no part in making them."""

    base: Examples
    added: Examples
    measured: Array


def single_round(phrases: Examples, added: Examples, others: Examples) -> Round:
    """Measure `added` on the phrases, and on the users' `others` words, which are not trained."""
    base = phrases.plus(Examples.of(others.rows, others.labels, trained=False))
    return Round(base, added, base.rows)


def tried_together(trials: Trials, rounds: Sequence[Round]) -> tuple[list[int], FixTrial | None]:
    """Return the intents whose new phrases do no clear harm, and what those do together."""
    everything = np.arange(len(trials.rivals))
    own = sorted({int(intent) for each in rounds for intent in each.added.labels})
    kept = [intent for intent in own if share_of(trials, rounds, intent).certainty > HARMFUL]
    if not kept:
        return [], None
    whole = pooled(
        trials.outcome(base, base.plus(added.where(np.isin(added.labels, kept))), rows, everything)
        for base, added, rows in rounds
    )
    if whole.certainty <= HARMFUL:
        return [], None
    return kept, whole.record(together=len(kept) > 1) if len(whole.before) else None


def share_of(trials: Trials, rounds: Sequence[Round], intent: int) -> Outcome:
    """Tell what one intent's new phrases add to those of all others."""
    near = trials.around([intent])
    return pooled(
        trials.outcome(base.plus(added.where(added.labels != intent)), base.plus(added), rows, near)
        for base, added, rows in rounds
    )
