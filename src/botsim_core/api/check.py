"""Checks: what holds a bot to more than its design. One check may be several of these."""

from collections.abc import AsyncIterable, Awaitable, Iterable, Sequence
from typing import Protocol, runtime_checkable

from attrs import frozen

from botsim_core.api.client import Traits
from botsim_core.api.design import BotDesign
from botsim_core.api.episode import Episode, Fault
from botsim_core.api.finding import Finding, Line
from botsim_core.api.goal import Goal
from botsim_core.api.suite import Case, CaseJudgement


@runtime_checkable
class DesignCheck(Protocol):
    """Reads the design alone, as lint does."""

    def check_design(self, design: BotDesign) -> Iterable[Finding]:
        """Yield what is wrong with the design."""
        ...


@runtime_checkable
class ConversationCheck(Protocol):
    """Reads each finished conversation. It serves many at once, so keeps no state."""

    def check_conversation(
        self, goal: Goal, transcript: Sequence[Line]
    ) -> Iterable[Fault] | AsyncIterable[Fault] | Awaitable[Iterable[Fault]]:
        """Return what the bot did wrong, each with the `line` that shows it. It may be async."""
        ...


@runtime_checkable
class OpinionCheck(Protocol):
    """Has a language model read each finished conversation, after all other checks.

    It can add a fault, and take none away. A `ModelError` leaves the conversation inconclusive.
    """

    def opinions(
        self, goal: Goal, transcript: Sequence[Line], rules: Sequence[Case]
    ) -> AsyncIterable[Fault | CaseJudgement]:
        """Yield faults that name their `opinion`, and what came of the `rules` in plain words.

        The transcript is masked as it will be stored. A fault's `observed` must stand in its line.
        """
        ...


@runtime_checkable
class RunCheck(Protocol):
    """Reads all episodes together, after the last has ended."""

    def check_run(self, episodes: Iterable[Episode]) -> Iterable[Finding]:
        """Yield what only several conversations show. `episodes` can be read only once."""
        ...


@frozen(kw_only=True)
class Variant:
    """A goal that `varies` another, with its own episode and that of the other."""

    goal: Goal
    episode: Episode
    original: Episode


@runtime_checkable
class VariantCheck(Protocol):
    """Holds the variants that it asked for, as a `GoalSource`, against their originals."""

    def check_variants(self, variants: Sequence[Variant], traits: Traits) -> Iterable[Finding]:
        """Yield what the differences show. `traits` tell how far the client can be trusted."""
        ...
