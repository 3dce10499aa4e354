"""Where conversations run."""

from collections.abc import Iterable
from typing import Protocol

from botsim_core.generate.goal import Goal
from botsim_core.simulate.simulator import Log, Simulator


class Executor(Protocol):
    """Plays a run's goals, here or elsewhere."""

    def run(self, simulator: Simulator, goals: Iterable[Goal], log: Log) -> None:
        """Hand exactly one episode for each goal to `log`, in any order."""
        ...


class InProcess:
    """Plays all goals on one event loop."""

    def run(self, simulator: Simulator, goals: Iterable[Goal], log: Log) -> None:
        simulator.run(goals, log)
