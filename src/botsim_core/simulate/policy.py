"""What a policy rule sees, and what it answers."""

import random
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from attrs import frozen

from botsim_core.design.index import Index
from botsim_core.design.model import BotDesign, Intent, Node, Question
from botsim_core.design.state import State
from botsim_core.generate.goal import Answer, Goal, UserAct
from botsim_core.generate.moves import phrase_act
from botsim_core.generate.ontology import Ontology
from botsim_core.seeds import seeded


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


class Situation:
    """One conversation, as far as it has come. Rules read it; only `memory` is theirs to change."""

    def __init__(
        self,
        index: Index,
        ontology: Ontology,
        goal: Goal,
        seed: int,
        *,
        takes_silence: bool = False,
    ) -> None:
        self._index = index
        self._ontology = ontology
        self._seed = seed
        self._state = State(index.design.start, index.design.start)
        self.goal = goal
        # The client can tell the bot that the user kept silent.
        self.takes_silence = takes_silence
        # What the user has done so far.
        self.history: list[UserAct] = []
        # The act of the agenda that fits here, if one does.
        self.planned: UserAct | None = None
        # Lasts for the conversation. A rule keeps its notes under its own name.
        self.memory: dict[str, Any] = {}

    def advance(self, state: State, planned: UserAct | None) -> None:
        self._state, self.planned = state, planned

    @cached_property
    def rng(self) -> random.Random:
        """The only source of chance, seeded for this goal."""
        return seeded(self._seed, "policy")

    @property
    def design(self) -> BotDesign:
        return self._index.design

    @property
    def node(self) -> Node:
        """Where the bot waits."""
        return self._index.nodes[self._state.node]

    @property
    def unanswered(self) -> list[Question]:
        """The node's questions whose slots are still empty, the open one first."""
        return [q for q in self.node.questions if q.slot not in self._state.slots]

    @property
    def intents(self) -> list[Intent]:
        """The intents that the design takes here."""
        names = self._index.intents_at(self.node, self._state.question)
        return [self._index.intents[name] for name in names if name in self._index.intents]

    def answers(self, question: Question) -> Sequence[Answer]:
        """Return the valid answers to a question."""
        samples = self._ontology.samples(question)
        return [Answer(slot=question.slot, text=s.text, value=s.value) for s in samples]

    def answer(self, question: Question) -> Answer | None:
        """Return the goal's own answer to a question or, if it has none, a valid one."""
        for act in (*([self.planned] if self.planned else ()), *self.goal.agenda):
            for answer in act.answers:
                if act.kind == "inform" and answer.slot == question.slot:
                    return answer
        answers = self.answers(question)
        return self.rng.choice(answers) if answers else None

    def request(self, intent: Intent) -> UserAct | None:
        """Return the act of saying one of an intent's training phrases."""
        phrases = [u for u in intent.utterances if u.text.strip()]
        plain = [u for u in phrases if not u.spans] or phrases
        return phrase_act(self._index, intent, self.rng.choice(plain)) if plain else None


class PolicyRule(Protocol):
    """One way of the simulated user. It serves many conversations at once, so keeps no state."""

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        """Answer the bot's act, or decline with None and let the next rule try."""
        ...


@runtime_checkable
class Habit(PolicyRule, Protocol):
    """A rule that gets conversations of its own, so that the others cover all that they did.

    It is asked only there, ahead of every other rule: from its place on, until it has returned an
    act that has a `wish`.
    """

    # Names its episodes and its finding.
    name: str

    def places(self, design: BotDesign) -> Iterable[str]:
        """Return the ids of the questions, or of the start node, that each need a conversation."""
        ...
