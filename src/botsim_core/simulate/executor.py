"""Playing all goals in this process."""

from collections.abc import Iterable

from botsim_core.api.executor import Log, Simulator
from botsim_core.api.goal import Goal


class InProcess:
    """Plays all goals on one event loop."""

    def run(self, simulator: Simulator, goals: Iterable[Goal], log: Log) -> None:
        simulator.run(goals, log)
