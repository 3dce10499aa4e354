"""Where a conversation stands in the design, and one way in which a turn can go."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from attrs import define, field

from botsim_core.api.client import Mock
from botsim_core.api.design import NO_INPUT, NO_MATCH, Question
from botsim_core.api.element import Element
from botsim_core.design.index import Message
from botsim_core.symbolic.unknowns import Fact, SlotValue, Unknown


class Frame(NamedTuple):
    """A caller that waits for a `return`."""

    node: str
    # The route at which evaluation goes on.
    resume: int
    entry: str
    locals: tuple[tuple[str, SlotValue], ...]


@define
class State:
    """Never changed once its turn is over. `facts` and `calls` are replaced, not updated."""

    node: str
    # The node at which the current dialog was entered.
    entry: str
    slots: dict[str, SlotValue] = field(factory=dict)
    facts: Mapping[Unknown, tuple[Fact, ...]] = field(factory=dict)
    # The event that each use of each call raised, or None.
    calls: Mapping[str, tuple[str | None, ...]] = field(factory=dict)
    # When planning: the team's own replies, by the call and the number of its use.
    replies: Mapping[tuple[str, int], Mock] = field(factory=dict)
    stack: tuple[Frame, ...] = ()
    previous: tuple[str, int] | None = None
    asking: tuple[Question, ...] = ()
    # The last event of `no_match` and `no_input`, and how often in a row it came.
    misses: tuple[str, int] = ("", 0)
    unknowns: int = 0
    ended: bool = False
    # An open call has run, so any slot may hold what the design does not know.
    opened: bool = False

    @property
    def question(self) -> Question | None:
        return self.asking[0] if self.asking else None

    def copy(self) -> State:
        return State(
            self.node,
            self.entry,
            dict(self.slots),
            self.facts,
            self.calls,
            self.replies,
            self.stack,
            self.previous,
            self.asking,
            self.misses,
            self.unknowns,
            self.ended,
            self.opened,
        )


class Stimulus(NamedTuple):
    """A user's message, as the design sees it."""

    kind: Literal["start", "intent", "answer", "no_match", "no_input"]
    intent: str | None = None
    # Slots that it fills.
    fills: tuple[tuple[str, SlotValue], ...] = ()
    # Slots that it may fill, with values that the design cannot tell.
    may_fill: tuple[str, ...] = ()
    text: str | None = None


# What brings about each of these events.
MISSES = {NO_MATCH: Stimulus("no_match"), NO_INPUT: Stimulus("no_input", text="")}


class DueMessage(NamedTuple):
    """A message that is due. With no `message`, it is whatever a call chooses to say."""

    message: Message | None
    values: Mapping[str, SlotValue]
    optional: bool
    # The length of the trail when it was said.
    after: int


class Write(NamedTuple):
    """A slot that an action sets or, with no `held`, clears."""

    slot: str
    held: SlotValue | None
    # The slot held something else before.
    changes: bool
    element: str
    # The length of the trail at that moment.
    after: int


class Called(NamedTuple):
    """A call that an action makes."""

    name: str
    element: str
    after: int


class Problem(NamedTuple):
    """A fault that the design itself leads to."""

    cause: Literal["dead_end", "loop", "silent", "not_emulated"]
    element: str


@define
class Path:
    """One designed path of a turn."""

    state: State
    said: list[DueMessage] = field(factory=list)
    # The messages whose buttons are due.
    offered: list[Message] = field(factory=list)
    # How many messages are due that have no words, such as cards or a transfer.
    cards: int = 0
    # The nodes entered, transitions taken and questions put, as elements.
    trail: list[Element] = field(factory=list)
    writes: list[Write] = field(factory=list)
    called: list[Called] = field(factory=list)
    # Each condition tested, by its owner and number, with the result.
    tests: list[tuple[str, int, bool]] = field(factory=list)
    # The intent that a transition took.
    intent: str | None = None
    missed: bool = False
    problem: Problem | None = None
    # A webhook's result had a say in this path.
    call_dependent: bool = False
    # A call ran that may send words of its own.
    call_may_speak: bool = False
    # An open call ran whose reply was not the goal's mock.
    unscripted: bool = False
    # How many of `said` had gone out by then, beyond that call's reach.
    sent: int = 0
    # The path rests on a guess about an opaque condition.
    guessed: bool = False
    # How many of its answers and mock replies are of another kind than the likeliest.
    unusual: int = 0
    # How many expressions were evaluated.
    effort: int = 0

    @property
    def is_surely_silent(self) -> bool:
        """It says nothing, and no call so far could have spoken or led elsewhere."""
        is_silent = self.problem is not None and self.problem.cause == "silent"
        return is_silent and not (self.call_may_speak or self.state.opened)
