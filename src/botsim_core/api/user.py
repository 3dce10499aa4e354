"""What plays the user, and what it sees of the conversation."""

from collections.abc import Sequence
from typing import Any, Protocol

from attrs import frozen

from botsim_core.api.client import BotTurn
from botsim_core.api.design import Question
from botsim_core.api.finding import Line
from botsim_core.api.goal import Answer, Goal, UserAct


@frozen(kw_only=True)
class GiveUp:
    """The user cannot go on. The episode is inconclusive, unless the bot was already at fault."""

    reason: str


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


class User(Protocol):
    """Plays the user in many conversations at once, so it keeps no state of its own."""

    async def respond(self, view: UserView) -> UserAct | GiveUp | None:
        """Return the next act, with its text, or None once the goal is reached."""
        ...
