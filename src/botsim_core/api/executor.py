"""Where conversations run."""

from collections.abc import Callable, Iterable
from typing import Protocol

from attrs import frozen

from botsim_core.api.client import Traits
from botsim_core.api.episode import Episode
from botsim_core.api.goal import Goal
from botsim_core.api.settings import Settings


@frozen(kw_only=True)
class Log:
    """Records each goal before its first message is sent, and its episode at the end."""

    record: Callable[[Episode], None]
    begin: Callable[[Goal], None] = lambda goal: None


class Simulator(Protocol):
    """A run's bot, users and checks, ready to play goals."""

    @property
    def settings(self) -> Settings:
        """The run's settings."""
        ...

    @property
    def traits(self) -> Traits:
        """The client's limits."""
        ...

    def run(self, goals: Iterable[Goal], log: Log) -> None:
        """Play every goal in this process, and hand each episode to `log` as it ends."""
        ...


class Executor(Protocol):
    """Plays a run's goals, here or elsewhere."""

    def run(self, simulator: Simulator, goals: Iterable[Goal], log: Log) -> None:
        """Hand exactly one episode for each goal to `log`, in any order."""
        ...


class Worker(Protocol):
    """A `WorkerProcess`, or whatever carries bytes to one. Each call may come on another thread."""

    def exchange(self, request: bytes) -> bytes:
        """Deliver `request` at most once, and return the reply. An `OSError` means it is lost."""
        ...

    def close(self) -> None:
        """End the worker, and with it an `exchange` that is waiting."""
        ...
