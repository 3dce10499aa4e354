"""Goals, and the user acts that their agendas hold."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from botsim_core.api.client import Mock

Source: TypeAlias = Literal["design", "generated", "real"]
Split: TypeAlias = Literal["dev", "eval"]


@frozen(kw_only=True)
class Answer:
    """A value for a slot: as the user says it, and as the bot must store it (None: any way)."""

    slot: str
    text: str
    value: Any = None


@frozen(kw_only=True)
class Wish:
    """What a user hopes of an act, whatever the design promises. To be let down is a warning.

    The bot should `take` the act's answers and keep them, `stop` the task, or reply and `resume`
    the task where it was.
    """

    hope: Literal["take", "stop", "resume"]
    # The cause of an episode in which it does not.
    cause: str
    # The finding's words: "The user {did}", "The bot should {due}", and the sentences that say how.
    did: str
    due: str
    remedy: str
    # For `stop`: a regular expression that finds, in a reply in lower case, that the bot agreed.
    # Such words are enough. With none of them, the bot is judged by what it does next.
    signs: str = ""


@frozen(kw_only=True)
class UserAct:
    """One thing that the user does.

    The oracle knows the kinds `intent`, `inform`, `invalid` (a message that the bot must refuse),
    `silence` and `nudge` (a word to let the bot go on). After any other kind, whatever the design
    allows at that point is right.
    """

    kind: str
    # Left empty in an `inform`, the NLG words the answers.
    text: str = ""
    intent: str | None = None
    answers: tuple[Answer, ...] = ()
    # Whose words these are. A bot need not understand all generated wording.
    source: Source = "design"
    # False where the design promises nothing for this act, so a stumble is only `warned`.
    promised: bool = True
    # Only the first in a conversation counts.
    wish: Wish | None = None
    # In an agenda: the node, and the open question, for which it was planned.
    node: str | None = None
    question: str | None = None


@frozen(kw_only=True)
class Probe:
    """An utterance that tests the intent model. `seed` is the phrase that it rewords."""

    intent: str
    text: str
    source: Source
    seed: str = ""
    split: Split | None = None


@frozen(kw_only=True)
class Goal:
    """A line of `goals.jsonl`: what one simulated user sets out to do."""

    id: str
    kind: Literal["flow", "chain", "probe"]
    agenda: tuple[UserAct, ...]
    # The goal in free words, for a user that can read them. Its agenda may then be empty.
    text: str = ""
    # Replies for the bot's calls, by call and in order of use, for clients that take mocks.
    mocks: Mapping[str, tuple[Mock, ...]] = field(factory=dict)
    probe: Probe | None = None
    # The user goes on to a designed end once the agenda is done.
    finish: bool = True
    # Answers come in sentences, not as bare values.
    worded: bool = False
    # It tries a value, so no NLG may reword its answers: that would excuse a refusal.
    strict: bool = False
    # The design has no way out of where this goal leads.
    trapped: bool = False
    # The `Habit` that this user has, and the question or node at which it sets in.
    habit: str = ""
    habit_at: str = ""
