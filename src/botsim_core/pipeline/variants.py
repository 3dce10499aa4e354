"""The goals that checks derive from the planner's: playing those in company, and judging all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import evolve

from botsim_core.api.check import Variant
from botsim_core.api.episode import LOSSES, Episode
from botsim_core.api.executor import Log
from botsim_core.api.goal import Goal
from botsim_core.simulate.company import play_companies
from botsim_core.simulate.outage import unplayed
from botsim_core.simulate.runner import Runner


class Variants:
    """Notes the variants among a run's goals as they pass, so that no file is read for it alone."""

    def __init__(self) -> None:
        self._goals: list[Goal] = []
        self._companies: dict[str, list[Goal]] = defaultdict(list)
        # Why the run gave up on the bot, if it did.
        self._down = ""

    def noting(self, goals: Iterable[Goal]) -> Iterator[Goal]:
        for goal in goals:
            if goal.varies:
                self._goals.append(goal)
            yield goal

    def alone(self, goals: Iterable[Goal]) -> Iterator[Goal]:
        """Yield the goals for the executor. Those in company must wait until it is done."""
        for goal in goals:
            if goal.company:
                self._companies[goal.company].append(goal)
            else:
                yield goal

    def watching(self, log: Log) -> Log:
        def record(episode: Episode) -> None:
            if episode.loss == "not_tried":
                self._down = episode.detail.removeprefix(LOSSES["not_tried"])
            log.record(episode)

        return evolve(log, record=record)

    def play_companies(self, simulator: Runner, log: Log) -> None:
        if self._down:
            for goal in (goal for goals in self._companies.values() for goal in goals):
                log.record(unplayed(goal, "not_tried", self._down))
        elif self._companies:
            play_companies(simulator, self._companies.values(), log)

    def played(self, episodes: Iterable[Episode]) -> dict[str, list[Variant]]:
        """Return, by the check that asked for them, the variants whose original was played too."""
        wanted = {name for goal in self._goals for name in (goal.id, goal.varies)}
        found = {e.id: e for e in (episodes if wanted else ()) if e.id in wanted}
        result: dict[str, list[Variant]] = defaultdict(list)
        for goal in self._goals:
            if goal.id in found and goal.varies in found:
                variant = Variant(goal=goal, episode=found[goal.id], original=found[goal.varies])
                result[goal.check].append(variant)
        return result
