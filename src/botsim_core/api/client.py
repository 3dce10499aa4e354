"""What a client does: it opens conversations with a bot, and carries messages both ways."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

from attrs import field, frozen


@frozen(kw_only=True)
class TracedCall:
    """One call of a webhook, an action or a tool."""

    # Its name in the design.
    call: str
    arguments: Mapping[str, Any] = field(factory=dict)
    # What it returned, as plain data. None if it failed, or the platform does not tell.
    result: Any = None


@frozen(kw_only=True)
class Trace:
    """What the platform tells of a turn, by the design's ids. None means that it does not tell."""

    # The intent that this turn took. None with `missed` False: it took none, as with an answer.
    intent: str | None = None
    # The message matched no intent and gave no value.
    missed: bool | None = None
    # Where the bot now waits: a node's id, or its `traced_as`.
    node: str | None = None
    # The nodes that this turn entered, in order, named as `node` is. Implicit ones do not count.
    passed: Sequence[str] | None = None
    # The calls that this turn made, by their names in the design.
    calls: Sequence[str] | None = None
    # All slots that hold a value. Names that begin with `$` may be left out, `LOCAL` ones
    # all together.
    slots: Mapping[str, Any] | None = None
    # The design's actions say just how the platform keeps `slots`, so each can be checked by them.
    exact_slots: bool = False
    # The turn's calls with their arguments and results, as far as the platform tells those.
    call_details: Sequence[TracedCall] = ()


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
    """

    # Its name in the design.
    call: str
    result: Literal["answered", "refused", "broke"] = "answered"
    # What went wrong, to follow the call's name, as in "answered HTTP 500". It holds no secret.
    detail: str = ""
    # The messages in its reply, whether or not the user got to read them.
    texts: Sequence[str] = ()


@frozen(kw_only=True)
class BotTurn:
    """All that the bot sent in reply to one message."""

    messages: Sequence[str] = ()
    buttons: Sequence[str] = ()
    ended: bool = False
    trace: Trace | None = None
    halt: Halt | None = None
    # What an emulator skipped in this turn. The rest is judged, but the episode cannot pass.
    omitted: str = ""
    # How many messages came that have no words, such as cards, images or a transfer.
    cards: int = 0
    # The turn's calls to real webhooks, as far as the client can see them.
    live_calls: Sequence[LiveCall] = ()


@frozen(kw_only=True)
class Traits:
    """A client's limits, and how far its evidence can be trusted."""

    # Conversations at once, and messages a second, over the whole run.
    concurrency: int | None = None
    rate: float | None = None
    # The most characters that one message may have.
    max_text: int | None = None
    # A conversation has no effect beyond this machine, so it may be run again.
    local: bool = False
    # It runs the export in place of the platform.
    emulated: bool = False
    # Intents and entities come from stand-in models, so a miss is only an estimate.
    stand_in: bool = False
    # The bot says only the texts of its export, so other words are a fault even with no trace.
    verbatim: bool = False
    # It answers the bot's calls from `Session.mocks`, all but `live_calls`.
    takes_mocks: bool = False
    live_calls: frozenset[str] = frozenset()
    # `start` returns the bot's opening words. Otherwise they may come with the first reply.
    greets: bool = False
    # `BotTurn.ended` and `BotTurn.buttons` are always right.
    tells_end: bool = False
    tells_buttons: bool = False
    # `send("")` tells the bot that the user kept silent.
    takes_silence: bool = False


@frozen(kw_only=True)
class Mock:
    """A made-up reply to a `Call`: the slots that it sets, or the event that it raises."""

    slots: Mapping[str, Any] = field(factory=dict)
    error: str | None = None


@frozen(kw_only=True)
class Session:
    """One conversation to open. `id` is never used twice; `seed` is the same on every rerun."""

    id: str
    seed: int = 0
    # Replies for the bot's calls, by call and in order of use. The last one repeats.
    mocks: Mapping[str, Sequence[Mock]] = field(factory=dict)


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
    """Is built outside any event loop, so it makes its connections in the first `open`."""

    @property
    def traits(self) -> Traits: ...

    async def open(self, session: Session) -> Conversation: ...

    async def close(self) -> None:
        """Release everything. An `open` after this, on a new event loop, must work again."""
        ...
