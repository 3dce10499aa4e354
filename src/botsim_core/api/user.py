"""What plays the user, and what it sees of the conversation."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from attrs import field, frozen

from botsim_core.api.client import BotTurn
from botsim_core.api.design import Question
from botsim_core.api.finding import Line
from botsim_core.api.goal import Answer, Goal, UserAct


@frozen(kw_only=True)
class GiveUp:
    """The user cannot go on. The episode is inconclusive, unless the bot was already at fault."""

    reason: str


@frozen(kw_only=True)
class Refusal:
    """A message that the core did not send, and why. `text` is None if the user had stopped."""

    text: str | None
    reason: str


@frozen(kw_only=True)
class Brief:
    """What a held user is to do in one turn.

    Attributes:
        act: The planned act to put into its own words. None: it decides what to say.
        aim, facts: What it has come for, in words, and by slot the values that it may give.
        may_stop: It decides, too, when the conversation is over.
        refused: Its earlier attempts at this turn.
    """

    act: UserAct | None
    aim: str = ""
    facts: Mapping[str, str] = field(factory=dict)
    may_stop: bool = False
    refused: tuple[Refusal, ...] = ()


class UserView(Protocol):
    """One conversation, as far as it has come. A user may change only `memory`."""

    @property
    def goal(self) -> Goal:
        """What the user sets out to do."""
        ...

    @property
    def seed(self) -> int:
        """The only source of chance. It is the same whenever this goal is played."""
        ...

    @property
    def transcript(self) -> Sequence[Line]:
        """All that both have said."""
        ...

    @property
    def history(self) -> Sequence[UserAct]:
        """The user's own acts so far."""
        ...

    @property
    def turn(self) -> BotTurn:
        """The bot's last reply."""
        ...

    @property
    def question(self) -> Question | None:
        """The design's question that this reply puts, as the NLU understood it."""
        ...

    @property
    def memory(self) -> dict[str, Any]:
        """Lasts for the conversation."""
        ...

    def answers(self, question: Question) -> Sequence[Answer]:
        """Return the valid answers to a question."""
        ...


class HeldView(UserView, Protocol):
    """What a held user sees."""

    @property
    def brief(self) -> Brief:
        """Its task in this turn."""
        ...


class User(Protocol):
    """Plays the user in many conversations at once, so it keeps no state of its own.

    One that has the attribute `attempts` is held to its goal. The core then asks it only for
    words, with a `HeldView`, and up to that many times in a turn.
    """

    async def respond(self, view: UserView) -> UserAct | GiveUp | None:
        """Return the next act, with its text, or None once the goal is reached."""
        ...
