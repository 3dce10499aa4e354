"""Estimating what language models will cost, and stopping a run when they can do no more."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import evolve

from botsim_core.api.episode import Episode
from botsim_core.api.errors import BotsimError
from botsim_core.api.executor import Log
from botsim_core.api.goal import Goal
from botsim_core.api.llm import TokenMeter, Tokens
from botsim_core.api.manifest import Manifest
from botsim_core.api.settings import Settings
from botsim_core.api.suite import Case
from botsim_core.io.records import to_json

# So many conversations in a row in which a model failed show that it is down.
_IN_A_ROW = 5


def announce(
    components: Iterable[Any], goals: Iterable[Goal], rules: Sequence[Case], meter: TokenMeter
) -> None:
    """Say what the components that have an `estimate` expect these goals to cost."""
    if not (costly := [each for each in components if hasattr(each, "estimate")]):
        return
    total = sum(each.estimate(goal, rules) for goal in goals for each in costly)
    left = max(meter.budget - meter.total.spent, 0)
    logging.getLogger(__name__).warning(
        "The conversations will take about %s tokens, less what is cached. llm.budget leaves %s%s.",
        f"{int(float(f'{total:.2g}')):,}",
        f"{left:,}",
        ", so the run may stop early" if total > left else "",
    )


def check_same_readers(manifest: Manifest, settings: Settings, names: Iterable[str]) -> None:
    """Refuse to resume if a model would ask the remaining conversations other questions."""
    before = manifest.settings.get("checks", {})
    for name in names:
        if to_json(before.get(name, {})) != to_json(settings.checks.options.get(name, {})):
            raise BotsimError(
                f"The run cannot be resumed, since this command changes checks.{name}. "
                "Start a new run: the model's replies are cached."
            )


def noted(before: Tokens | None, meter: TokenMeter) -> Tokens | None:
    """Return a run folder's tokens, with those that it does not count yet."""
    return (before or Tokens()) + meter.take() or None


class ModelWatch:
    """Sees by its `log` when the budget is spent, or the model is down. No goal then begins."""

    def __init__(self, log: Log) -> None:
        self._record = log.record
        self.log = evolve(log, record=self._watch)
        self._streak = 0
        self.stopped = False

    def _watch(self, episode: Episode) -> None:
        self._record(episode)
        if episode.model_failure:
            self._streak += 1
            self.stopped |= episode.model_failure == "token_budget" or self._streak >= _IN_A_ROW
        elif episode.tokens and episode.tokens.spent:
            self._streak = 0

    def until_stopped(self, goals: Iterable[Goal]) -> Iterator[Goal]:
        for goal in goals:
            if self.stopped:
                return
            yield goal
