"""Timing a simulation, and telling how far it has come."""

import time
from collections.abc import Callable

from botsim_core.api.episode import Episode
from botsim_core.api.executor import Log
from botsim_core.api.goal import Goal
from botsim_core.pipeline.journal import Journal

# The time so far is stored this often, so that a run that is killed loses little of it.
_STORE_SECONDS = 5.0


class ProgressTimer:
    """Logs to a journal. Its `seconds` run from the first conversation to the last episode."""

    def __init__(
        self,
        journal: Journal,
        seconds: float,
        *,
        store: Callable[[float], None],
        progress: Callable[[int], None],
    ) -> None:
        self.journal = journal
        self.seconds = self._stored = seconds
        self.store = store
        self.progress = progress
        self.log = Log(begin=self._begin, record=self._record)
        self._zero: float | None = None

    def _begin(self, goal: Goal) -> None:
        if self._zero is None:
            self._zero = time.perf_counter() - self.seconds
        self.journal.begin(goal)

    def _record(self, episode: Episode) -> None:
        self.journal.record(episode)
        if self._zero is not None:
            self.seconds = time.perf_counter() - self._zero
        if self.seconds > self._stored + _STORE_SECONDS:
            self._stored = self.seconds
            self.store(self.seconds)
        self.progress(self.journal.count)
