"""What a policy rule sees, and what it answers."""

import random
from collections.abc import Awaitable, Iterable, Sequence
from typing import Any, Protocol, runtime_checkable

from attrs import frozen

from botsim_core.api.design import BotDesign, Intent, Node, Question
from botsim_core.api.finding import Line
from botsim_core.api.goal import Answer, Goal, UserAct


@frozen(kw_only=True)
class BotAct:
    """What the bot wants of the user.

    The core's kinds are `request`, `choice`, `confirm`, `retry` (a question put again after a
    refusal) and `request_intent`. Any other comes from `Say.act` or the overlay.
    """

    kind: str
    text: str = ""
    question: Question | None = None
    buttons: tuple[str, ...] = ()


class Situation(Protocol):
    """One conversation, as far as it has come. Rules read it; only `memory` is theirs to change.

    Attributes:
        takes_silence: The client can tell the bot that the user kept silent.
        history: What the user has done so far.
        transcript: All that both have said.
        planned: The act of the agenda that fits here, if one does.
        memory: Lasts for the conversation. A rule keeps its notes under its own name.
    """

    goal: Goal
    takes_silence: bool
    history: list[UserAct]
    transcript: Sequence[Line]
    planned: UserAct | None
    memory: dict[str, Any]

    @property
    def rng(self) -> random.Random:
        """The only source of chance, seeded for this goal."""
        ...

    @property
    def design(self) -> BotDesign:
        """What the bot promises."""
        ...

    @property
    def node(self) -> Node:
        """Where the bot waits."""
        ...

    @property
    def unanswered(self) -> list[Question]:
        """The node's questions whose slots are still empty, the open one first."""
        ...

    @property
    def intents(self) -> list[Intent]:
        """The intents that the design takes here."""
        ...

    def answers(self, question: Question) -> Sequence[Answer]:
        """Return the valid answers to a question."""
        ...

    def alternatives(self, question: Question) -> Sequence[Answer]:
        """Return one answer of each other kind, to try where the bot refuses the usual one."""
        ...

    def answer(self, question: Question) -> Answer | None:
        """Return the goal's own answer to a question or, if it has none, a valid one."""
        ...

    def request(self, intent: Intent) -> UserAct | None:
        """Return the act of saying one of an intent's training phrases."""
        ...


class PolicyRule(Protocol):
    """Decides a simulated user's next act. It serves many conversations, so keeps no state."""

    def respond(
        self, act: BotAct, situation: Situation
    ) -> UserAct | Awaitable[UserAct | None] | None:
        """Answer the bot's act, or decline with None and let the next rule try. It may be async."""
        ...


@runtime_checkable
class Habit(PolicyRule, Protocol):
    """A rule that gets conversations of its own, so that the others cover all that they did.

    It is asked only there, ahead of every other rule: from its place on, until it has returned an
    act that has a `wish`.

    Attributes:
        name: Names its episodes and its finding.
    """

    name: str

    def places(self, design: BotDesign) -> Iterable[str]:
        """Return the ids of the questions, or of the start node, that each need a conversation."""
        ...
