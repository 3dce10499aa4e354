"""A run's figures. `docs/reference/report.md` describes each."""

from collections.abc import Mapping
from typing import TypeAlias

from attrs import frozen


@frozen(kw_only=True)
class Rate:
    """`count` of `total`, with a 95% interval. With a total of 0 there is no `value`."""

    count: int
    total: int
    value: float | None
    low: float
    high: float

    def __str__(self) -> str:
        if not self.total:
            return "none"
        return f"{self.count / self.total:.1%} ({self.count}/{self.total})"


# The intent that was meant, then the one that the bot took ("" for none), to a count of probes.
Confusion: TypeAlias = Mapping[str, Mapping[str, int]]


@frozen(kw_only=True)
class Latency:
    """Seconds for a reply. The percentiles are of each episode's mean, to two figures."""

    mean: float
    p50: float
    p95: float


@frozen(kw_only=True)
class Figures:
    """How a set of episodes went.

    Attributes:
        episodes: `total`, and a count for each outcome.
        passed, completed, intent_errors, entity_errors, other_errors: Shares of the conclusive
            episodes. For intent errors, a probe that was understood counts even if what followed
            could not be judged.
        turns: The user's messages in an episode, on average.
        precision, recall, f1: Of the probes that were judged. Over several intents they are
            micro-averages.
    """

    episodes: Mapping[str, int]
    passed: Rate
    completed: Rate
    intent_errors: Rate
    entity_errors: Rate
    other_errors: Rate
    turns: float
    latency: Latency | None
    precision: Rate
    recall: Rate
    f1: Rate


@frozen(kw_only=True)
class Section:
    """The figures of all episodes, or of one split's probes.

    Attributes:
        estimated: A stand-in classifier heard words that it was not trained on, so intent figures
            are estimates.
        clusters: Groups of intents that are taken for each other, the most confused first.
    """

    estimated: bool
    overall: Figures
    intents: Mapping[str, Figures]
    confusion: Confusion
    clusters: tuple[tuple[str, ...], ...]


@frozen(kw_only=True)
class EntityErrors:
    """Shares of the episodes in which an entity's value was given."""

    missed: Rate
    wrong: Rate


@frozen(kw_only=True)
class Metrics:
    all: Section
    dev: Section
    eval: Section
    entities: Mapping[str, EntityErrors]
