"""What a client does: it opens conversations with a bot, and carries messages both ways."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

from attrs import field, frozen

# The client of a platform whose bots cannot be run here.
NO_CLIENT = "none"


@frozen(kw_only=True)
class TracedCall:
    """One call of a webhook, an action or a tool.

    Attributes:
        call: Its name in the design.
        result: What it returned, as plain data. None if it failed, or the platform does not tell.
        node: The subagent that called it, if the platform tells that.
    """

    call: str
    arguments: Mapping[str, Any] = field(factory=dict)
    result: Any = None
    node: str | None = None


@frozen(kw_only=True)
class Trace:
    """What the platform tells of a turn, by the design's ids. None means that it does not tell.

    Attributes:
        intent: The intent that this turn took. None with `missed` False: it took none, as with an
            answer.
        missed: The message matched no intent and gave no value.
        node: Where the bot now waits: a node's id, or its `traced_as`.
        passed: The nodes that this turn entered, in order, named as `node` is. Implicit ones do not
            count.
        calls: The calls that this turn made, by their names in the design.
        slots: All slots that hold a value. Names that begin with `$` may be left out, `LOCAL` ones
            all together.
        exact_slots: The design's actions say just how the platform keeps `slots`, so each can be
            checked by them.
        call_details: The turn's calls with their arguments and results, as far as the platform
            tells those.
        partial: `calls` has only some of the turn's calls, so one that it lacks may have been made.
        proposed: The calls that a subagent has asked the user to confirm, and not yet made.
        escalated: A subagent has handed the user over to a person.
    """

    intent: str | None = None
    missed: bool | None = None
    node: str | None = None
    passed: Sequence[str] | None = None
    calls: Sequence[str] | None = None
    slots: Mapping[str, Any] | None = None
    exact_slots: bool = False
    call_details: Sequence[TracedCall] = ()
    partial: bool = False
    proposed: Sequence[TracedCall] = ()
    escalated: bool = False


@frozen(kw_only=True)
class Halt:
    """Why the bot broke off a turn, where the client can see that."""

    cause: Literal["loop", "webhook_failed", "not_emulated", "silent"]
    detail: str = ""


@frozen(kw_only=True)
class LiveCall:
    """A call that went to the bot's own webhook or code, and not to a mock.

    `broke` is a crash, a 5xx, no answer in time or a reply that cannot be read. It is an error even
    if a handler hides it. `refused` is a 4xx, which may be the right reply to a made-up value.

    Attributes:
        call: Its name in the design.
        detail: What went wrong, to follow the call's name, as in "answered HTTP 500". It holds no
            secret.
        texts: The messages in its reply, whether or not the user got to read them.
        status: The HTTP status of the reply, if one came and the client saw it. It is for the
            emulator's own use, and no verdict rests on it.
    """

    call: str
    result: Literal["answered", "refused", "broke"] = "answered"
    detail: str = ""
    texts: Sequence[str] = ()
    status: int | None = field(default=None, eq=False)


@frozen(kw_only=True)
class Parse:
    """What the platform's own language model made of a message. None: it does not tell.

    Attributes:
        intent: By the platform's name for it, whatever the dialog then did. "" if there was none.
        confidence: From 0 to 1.
        entities: The name and the value of each.
    """

    intent: str | None = None
    confidence: float | None = None
    entities: Sequence[tuple[str, Any]] | None = None


@frozen(kw_only=True)
class BotTurn:
    """All that the bot sent in reply to one message.

    Attributes:
        omitted: What an emulator skipped in this turn. The rest is judged, but the episode cannot
            pass.
        cards: How many messages came that have no words, such as cards, images or a transfer.
        live_calls: The turn's calls to real webhooks, as far as the client can see them.
        parse, media, data: For a team's tests, where the client has them: how the message was
            understood, the addresses of the reply's images and files, and the reply as plain data.
        unfinished: The client only guessed that the turn is over. Its conversation then has the
            method `more`, which waits `Context.timeout` for a further message. That returns the
            whole turn so far, or None if nothing came.
    """

    messages: Sequence[str] = ()
    buttons: Sequence[str] = ()
    ended: bool = False
    trace: Trace | None = None
    halt: Halt | None = None
    omitted: str = ""
    cards: int = 0
    live_calls: Sequence[LiveCall] = ()
    parse: Parse | None = field(default=None, eq=False)
    media: Sequence[str] | None = field(default=None, eq=False)
    data: Any = field(default=None, eq=False, repr=False)
    unfinished: bool = field(default=False, eq=False)


@frozen(kw_only=True)
class Traits:
    """A client's limits, and how far its evidence can be trusted.

    Attributes:
        concurrency, rate: Conversations at once, and messages a second, over the whole run.
        max_text: The most characters that one message may have, unless a subagent takes it.
        local: A conversation has no effect beyond this machine, so it may be run again.
        emulated: It runs the export in place of the platform.
        stand_in: Intents and entities come from stand-in models, so a miss is only an estimate.
        verbatim: The bot says only the texts of its export, so other words are a fault even with no
            trace.
        takes_mocks, live_calls: It answers the bot's calls from `Session.mocks`, all but
            `live_calls`.
        greets: `start` returns the bot's opening words. Otherwise they may come with the first
            reply.
        tells_end, tells_buttons: `BotTurn.ended` and `BotTurn.buttons` are always right.
        tells_calls: A turn whose trace lists no call made none, even if it has no trace.
        takes_silence: `send("")` tells the bot that the user kept silent.
        takes_language: It tells the bot the language of each conversation, which it has from
            `Session.language` or from the parser's option `language`.
        takes_slots, takes_start: It opens a conversation with `Session.slots`, and at
            `Session.start`.
        simulates_calls: The platform makes up the results of the bot's tools, and runs none.
    """

    concurrency: int | None = None
    rate: float | None = None
    max_text: int | None = None
    local: bool = False
    emulated: bool = False
    stand_in: bool = False
    verbatim: bool = False
    takes_mocks: bool = False
    live_calls: frozenset[str] = frozenset()
    greets: bool = False
    tells_end: bool = False
    tells_buttons: bool = False
    tells_calls: bool = False
    takes_silence: bool = False
    takes_language: bool = False
    takes_slots: bool = False
    takes_start: bool = False
    simulates_calls: bool = False


@frozen(kw_only=True)
class Mock:
    """A made-up reply to a `Call`: the slots that it sets, or the event that it raises.

    For a subagent's tool, `slots` are its result.
    """

    slots: Mapping[str, Any] = field(factory=dict)
    error: str | None = None


@frozen(kw_only=True)
class Session:
    """One conversation to open. `id` is never used twice; `seed` is the same on every rerun.

    Attributes:
        mocks: Replies for the bot's calls, by call and in order of use. The last one repeats.
        language: The code of the language that the user speaks, as the design has it.
        slots: Values for the design's `parameters`, with which to begin.
        start: The subagent at which to begin, in place of the design's start.
    """

    id: str
    seed: int = 0
    mocks: Mapping[str, Sequence[Mock]] = field(factory=dict)
    language: str = ""
    slots: Mapping[str, Any] = field(factory=dict)
    start: str = ""


class Conversation(Protocol):
    """One user's talk with the bot. A failure to reach it is a `TransportError`."""

    async def start(self) -> BotTurn:
        """Return what the bot says unasked, which is often nothing."""
        ...

    async def send(self, text: str) -> BotTurn: ...

    async def close(self) -> None:
        """Release the conversation. This is called however it ended, a time-out included."""
        ...


class Client(Protocol):
    """Talks to a bot. It is built outside any event loop, so it connects in the first `open`."""

    @property
    def traits(self) -> Traits: ...

    async def open(self, session: Session) -> Conversation: ...

    async def close(self) -> None:
        """Release everything. An `open` after this, on a new event loop, must work again."""
        ...
