"""`BotDesign` and its parts. `docs/reference/design-format.md` says what a turn does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from botsim_core.api.element import Element, Kind
from botsim_core.api.nouns import Nouns
from botsim_core.api.subagent import Subagent, Tool
from botsim_core.api.terms import Expr as Expr
from botsim_core.api.terms import Place as Place
from botsim_core.api.terms import Term as Term

NO_MATCH = "no_match"
"""The event of a message that the bot does not understand."""
NO_INPUT = "no_input"
"""The event of a user who says nothing."""
LOCAL = "$local."
"""A slot with this prefix belongs to one `call` of a dialog, and vanishes on its `return`."""


@frozen(kw_only=True)
class Say:
    """One bot message, worded as any one of `texts`. With no texts it is a card, image or transfer.

    `{name}` in a text stands for `values[name]`, or else for the slot of that name; `{{` and `}}`
    are plain braces. `act` is an open string that policy rules can answer.

    Attributes:
        sends_labels: To press one of the `buttons` is to say its label. Otherwise it has a payload.
        place: Where the words stand, if the export keeps them apart from the parts that send them.
    """

    texts: tuple[str, ...]
    values: Mapping[str, Term] = field(factory=dict)
    buttons: tuple[str, ...] = ()
    sends_labels: bool = True
    optional: bool = False
    act: str = ""
    place: Place | None = field(default=None, eq=False)


@frozen(kw_only=True)
class Assign:
    """Set a slot. None clears it."""

    slot: str
    value: Term = None


@frozen(kw_only=True)
class Call:
    """A webhook or custom code. Emulators look its mock replies up by the name in `call`.

    Attributes:
        sets: Slots that its reply is known, or likely, to set.
        examples: Values that make good mock replies, by slot. A list marks a slot that holds lists.
        possible: By slot, all the values that a reply can hold, the likeliest first. A mock gives
            that slot no other.
        errors: Events that it can raise in place of a reply.
        speaks: It may send messages that the design does not hold.
        open: It may set any slot or go anywhere, so nothing that it could explain is an error.
        retracts: An open call may also withdraw the messages that came before it in the turn.
    """

    call: str
    sets: tuple[str, ...] = ()
    examples: Mapping[str, Any] = field(factory=dict)
    possible: Mapping[str, tuple[Any, ...]] = field(factory=dict)
    errors: tuple[str, ...] = ()
    speaks: bool = False
    open: bool = False
    retracts: bool = True


@frozen(kw_only=True)
class If:
    """Run `then` when the condition holds, and `otherwise` when it does not."""

    condition: Term
    then: tuple[Action, ...] = ()
    otherwise: tuple[Action, ...] = ()


Action: TypeAlias = Say | Assign | Call | If
"""One thing that a node or a transition does."""


@frozen(kw_only=True)
class EntityValue:
    """One entry of a list entity. Users say one of `synonyms`, or `value` if there are none.

    An empty `value` means that the bot stores it in a shape of its own, as with a composite.
    """

    value: str
    synonyms: tuple[str, ...] = ()

    @property
    def wordings(self) -> tuple[str, ...]:
        return self.synonyms or (self.value,)


@frozen(kw_only=True)
class Entity:
    """A kind of value: a list, patterns, or a system type. With none of them it is opaque.

    Attributes:
        system: One of `SYSTEM_TYPES`.
        open: The bot may accept more than is listed.
        learnt: A trained model finds its values, so they are promised only within training phrases.
    """

    id: str
    values: tuple[EntityValue, ...] = ()
    patterns: tuple[str, ...] = ()
    system: str = ""
    open: bool = False
    learnt: bool = False
    place: Place = Place()

    @property
    def element(self) -> Element:
        return Kind.ENTITY.of(self.id)


@frozen(kw_only=True)
class Span:
    """The part of an utterance that is annotated as a slot's value."""

    slot: str
    start: int
    end: int


@frozen(kw_only=True)
class Utterance:
    """A training phrase."""

    text: str
    spans: tuple[Span, ...] = ()


@frozen(kw_only=True)
class Intent:
    """What a user can ask for. `slots` maps each slot that the request can fill to its entity.

    Attributes:
        literal: Its utterances are labels or keywords that the bot takes only as written.
        unscoped: The platform may take it anywhere, though its routes stand only where it is meant.
    """

    id: str
    utterances: tuple[Utterance, ...] = ()
    slots: Mapping[str, str] = field(factory=dict)
    literal: bool = False
    place: Place = Place()
    unscoped: bool = False

    @property
    def element(self) -> Element:
        return Kind.INTENT.of(self.id)


@frozen(kw_only=True)
class Question:
    """A slot that a node asks for while it is empty. `choices` are answers that the bot offers.

    Attributes:
        also_fills: Other slots, with their entities, that the same answer may fill on the way.
        exclusive: No intent is in scope while it is open.
        replies: Sentences in which the bot is promised to take an answer. Each holds `{value}`.
    """

    id: str
    slot: str
    entity: str
    prompt: tuple[Action, ...] = ()
    choices: tuple[str, ...] = ()
    also_fills: Mapping[str, str] = field(factory=dict)
    exclusive: bool = False
    replies: tuple[str, ...] = ()
    place: Place = Place()

    @property
    def element(self) -> Element:
        return Kind.QUESTION.of(self.id)


@frozen(kw_only=True)
class Node:
    """A page, block or step.

    In scope here, in this order, are the transitions whose `source` is the node, one of `shares`,
    or one of `inherits`. Of the last, only those with an intent or an event count.

    Attributes:
        dialog: The flow, skill or topic that it belongs to.
        waits: It is meant to wait for an intent. Stopping at any other node is a dead end.
        final: Waiting here is a designed end of the user's task, as it is at the start node.
        asks_together: All its open questions are put in one turn.
        traced_as: What `Trace.node` says here, where that is not the id.
        implicit: The parser added it to spell out the platform's behaviour. Coverage does not count
            it.
        subagent: A language model holds the conversation here, so the node has no actions, no
            questions and no transitions of its own.
    """

    id: str
    dialog: str = ""
    actions: tuple[Action, ...] = ()
    questions: tuple[Question, ...] = ()
    shares: tuple[str, ...] = ()
    inherits: tuple[str, ...] = ()
    waits: bool = False
    final: bool = False
    asks_together: bool = False
    traced_as: str = ""
    implicit: bool = False
    place: Place = Place()
    subagent: Subagent | None = None

    @property
    def element(self) -> Element:
        return Kind.NODE.of(self.id)


Move: TypeAlias = Literal["goto", "call", "return", "back", "again", "restart", "end", "leave"]


@frozen(kw_only=True)
class Transition:
    """A route or event handler of a node, a question or a named group (`source`).

    After its actions, `move` says where the conversation goes: `goto` the target, or with none,
    nowhere; `call` the target and come back on `return`; `back` to the previous node; `again` into
    the current one; `restart` the called dialog; `end` the conversation; or `leave` for something
    that the design cannot describe.

    Attributes:
        attempt: For `no_match` and `no_input`: only on this miss in a row. None takes any other.
        raises: With `return`: the event raised at the caller.
        forwards_intent: The target's own transitions may take the same intent again.
    """

    id: str
    source: str
    intent: str | None = None
    event: str | None = None
    attempt: int | None = None
    condition: Term = True
    actions: tuple[Action, ...] = ()
    target: str | None = None
    move: Move = "goto"
    raises: str | None = None
    forwards_intent: bool = False
    implicit: bool = False
    place: Place = Place()

    @property
    def element(self) -> Element:
        return Kind.TRANSITION.of(self.id)

    @property
    def stays(self) -> bool:
        return self.move == "goto" and self.target is None


@frozen(kw_only=True)
class DesignWarning:
    """Something in the export that the parser could not represent."""

    message: str
    place: Place = Place()


@frozen(kw_only=True)
class Script:
    """A ready-made goal of a `loose` design: a request, and the answers for each slot, in order.

    Attributes:
        source, seed, split: As in `Probe`.
    """

    intent: str
    text: str
    source: Literal["design", "generated", "real"] = "generated"
    seed: str = ""
    split: Literal["dev", "eval"] | None = None
    answers: Mapping[str, tuple[str, ...]] = field(factory=dict)


@frozen(kw_only=True)
class ObservedReply:
    """A message that came each of the `times` that a conversation began with the texts `after`.

    `texts` are its wordings, with `{?}` for each value.
    """

    after: tuple[str, ...] = ()
    texts: tuple[str, ...]
    times: int


@frozen(kw_only=True)
class BotDesign:
    """A bot's export, described. Ids are unique within each kind, and stable between parses.

    Attributes:
        language: The code of the language in which its messages, phrases and entities are.
        languages: If the export has several, the codes of them all, its default first. A parser
            with the option `language` is then asked for each, and must give the parts the same ids.
        opening: Run once, before the start node is entered.
        greeting: An intent, such as a welcome, whose effects the rest of the conversation needs.
            Users begin with it.
        each_turn: Run on each user message, before any transition is tried.
        small_talk: Messages that may come at any time and mean nothing.
        other_messages: The export's texts for users that no part of the design sends, such as the
            responses that custom code picks. Each has a `place`. Only checks read them.
        unfilled: A regular expression for a placeholder that the platform left in a reply.
        records: The answers that the export's own test cases give: for each case, by slot.
        loose: It only lists, by `Say.act`, what each dialog may say, and promises no order.
        learnt: `botsim explore` wrote it. It holds only what was tried, so what it lacks is no
            fault of the bot, and its `warnings` are what exploring left open.
        tentative: Exploring stopped before it had confirmed the design, so a reply that departs
            from it proves nothing.
        observed: Conversations that a run holds again, to tell a changed message from a rare
            wording.
        tools: What its subagents can call.
        parameters: The slots to which a caller may give values when it opens a conversation.
        prompted: A language model reads users' words by descriptions, and was trained on none of
            the phrases. An emulator cannot test that, and a live bot's miss is only a warning.
        nouns: What the platform calls its parts, for messages.
    """

    name: str
    start: str
    language: str = "en"
    intents: tuple[Intent, ...] = ()
    entities: tuple[Entity, ...] = ()
    nodes: tuple[Node, ...] = ()
    transitions: tuple[Transition, ...] = ()
    warnings: tuple[DesignWarning, ...] = ()
    opening: tuple[Action, ...] = ()
    greeting: str | None = None
    each_turn: tuple[Action, ...] = ()
    small_talk: tuple[str, ...] = ()
    other_messages: tuple[Say, ...] = ()
    unfilled: str = ""
    loose: bool = False
    scripts: tuple[Script, ...] = ()
    records: tuple[Mapping[str, str], ...] = ()
    languages: tuple[str, ...] = field(default=(), eq=False)
    learnt: bool = False
    tentative: bool = False
    observed: tuple[ObservedReply, ...] = ()
    tools: tuple[Tool, ...] = ()
    parameters: tuple[str, ...] = ()
    prompted: bool = False
    nouns: Nouns = field(default=Nouns(), eq=False)


def flatten(actions: Iterable[Action]) -> Iterator[Action]:
    """Yield each action, and those inside both branches of an `If`."""
    for action in actions:
        yield action
        if isinstance(action, If):
            yield from flatten(action.then + action.otherwise)
