"""Judging a `loose` design. It has no paths for the core to follow, so a plugin's check does."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from attrs import frozen

from botsim_core.api.client import BotTurn, Traits
from botsim_core.api.design import Question
from botsim_core.api.episode import Fault
from botsim_core.api.goal import Goal, UserAct
from botsim_core.api.models import NLU


@frozen(kw_only=True)
class JudgeSetup:
    """What the run's settings chose.

    Attributes:
        rewords: The bot does not keep to its designed words, so a near match may prove success.
    """

    nlu: NLU
    traits: Traits
    rewords: bool = False


@frozen(kw_only=True)
class JudgedTurn:
    """What a reply showed, and where it leaves the bot.

    Attributes:
        node, question, ended: Where the bot now waits. None if the conversation can be followed no
            further.
        faults: The core adds nothing to them, so each needs its `element`, `said` and `line`.
        unproved: Why the conversation cannot pass, as an episode's cause and its detail.
        covered: The elements that the conversation has passed so far.
        requested, taken: The goal's request has had its reply, and this very reply took its intent.
        rival: Another intent that would have said all the same.
    """

    node: str | None
    question: Question | None = None
    ended: bool = False
    faults: tuple[Fault, ...] = ()
    unproved: tuple[str, str] | None = None
    covered: frozenset[str] = frozenset()
    requested: bool = False
    taken: bool = False
    rival: str = ""


class LooseJudge(Protocol):
    """Follows one conversation."""

    def open(self, turn: BotTurn) -> None:
        """Take in what the bot says unasked."""
        ...

    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether the real reply to `act` may be yet to come. The user then nudges."""
        ...

    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> JudgedTurn:
        """Judge the reply to `act`, which stands at `line` of the transcript."""
        ...

    def due(self, act: UserAct) -> Sequence[str]:
        """Return the elements that stay untested if the reply to `act` proves nothing."""
        ...


@runtime_checkable
class LooseCheck(Protocol):
    """A check that runs only on loose designs. It must also give their goals."""

    def judge(self, goal: Goal, setup: JudgeSetup) -> LooseJudge: ...
