"""Goals, and the user acts that their agendas hold."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from attrs import evolve, field, frozen

from botsim_core.api.client import Mock
from botsim_core.api.migration import Task
from botsim_core.api.recording import Recording

Source: TypeAlias = Literal["design", "generated", "real"]
Split: TypeAlias = Literal["dev", "eval"]
# The kind of an act that says an intent where the design does not take it.
OUT_OF_SCOPE, PRESS = "out_of_scope", "press"
# What is said to a subagent: a request, an example's words, more words while the `aim` has not come
# about, and a no to the question whether to go ahead.
REQUEST, EXAMPLE, FOLLOW_UP, REFUSAL = "request", "example", "follow_up", "refusal"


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

    Attributes:
        cause: The cause of an episode in which it does not.
        did, due, remedy: The finding's words: "The user {did}", "The bot should {due}", and the
            sentences that say how.
        signs: For `stop`: a regular expression that finds, in a reply in lower case, that the bot
            agreed. Such words are enough. With none of them, the bot is judged by what it does
            next.
    """

    hope: Literal["take", "stop", "resume"]
    cause: str
    did: str
    due: str
    remedy: str
    signs: str = ""


@frozen(kw_only=True)
class UserAct:
    """One thing that the user does.

    The oracle knows the kinds `intent`, `inform`, `invalid` (a message that the bot must refuse),
    `out_of_scope` (an intent that the bot must not take here), `press` (a button that it must
    understand), `silence` and `nudge` (a word to let the bot go on). After any other kind, whatever
    the design allows at that point is right.

    Attributes:
        text: The message. If it is empty in an `inform`, the NLG words the answers.
        source: Whose words these are. A bot need not understand all generated wording.
        promised: False where the design promises nothing for this act, so a stumble is only
            `warned`.
        wish: Only the first in a conversation counts.
        node, question: In an agenda: the node, and the open question, for which it was planned.
        aim: Said to a subagent: the element of the tool, node or hand-over that it asks for.
    """

    kind: str
    text: str = ""
    intent: str | None = None
    answers: tuple[Answer, ...] = ()
    source: Source = "design"
    promised: bool = True
    wish: Wish | None = None
    node: str | None = None
    question: str | None = None
    aim: str = ""


@frozen(kw_only=True)
class Probe:
    """An utterance that tests the intent model. `seed` is the phrase that it rewords.

    One that is `only_a_test` is never offered as a training phrase.
    """

    intent: str
    text: str
    source: Source
    seed: str = ""
    split: Split | None = None
    only_a_test: bool = False


@frozen(kw_only=True)
class Goal:
    """A line of `goals.jsonl`: what one simulated user sets out to do.

    Attributes:
        text: The goal in free words, for a user that can read them. Its agenda may then be empty.
        mocks: Replies for the bot's calls, by call and in order of use, for clients that take
            mocks.
        finish: The user goes on to a designed end once the agenda is done.
        worded: Answers come in sentences, not as bare values.
        strict: It tries a value, so no NLG may reword its answers: that would excuse a refusal.
        trapped: The design has no way out of where this goal leads.
        habit, habit_at: The `Habit` that this user has, and the question or node at which it sets
            in.
        varies: The id of the goal of which this is a variant.
        check: The check that asked for it. The core sets this.
        company: Goals that name the same one are played after all others, at once and by
            themselves. They take turns, message by message.
        record: By slot, the answers to give where the agenda has none.
        trial: The slot for which it shows whether the bot takes BotSIM's guess. It is played first.
        learnt: By slot, the kind of value that the bot takes in place of the likeliest, or "" if it
            took no guess at all.
        absurd: The answer that it gives on purpose, and no customer would, in words.
        case: The id of the team's test that it plays, or of the rule that it tries to break.
        language: The code of the language in which it is played. The core sets this.
        logged: For the kind `log`: the real conversation to play again, in place of an agenda.
        subagent: The id of a subagent that it meets, so the bot may answer differently each time.
        aim: The element of that subagent which it is to test: its node, an example, a tool, a
            hand-over or a guard.
        slots, start: As in `Session`, for the clients that take them.
        task: In a migration: what to play against the new bot, in place of the agenda.
        try_of, try_number: For one of several tries: the id of the goal that was planned, and which
            try it is. The core sets these as it plays the goal.
        persona: The manner in which a held user words its acts. With none, it says them as planned.
    """

    id: str
    kind: Literal["flow", "chain", "probe", "log"]
    agenda: tuple[UserAct, ...]
    text: str = ""
    mocks: Mapping[str, tuple[Mock, ...]] = field(factory=dict)
    probe: Probe | None = None
    finish: bool = True
    worded: bool = False
    strict: bool = False
    trapped: bool = False
    habit: str = ""
    habit_at: str = ""
    varies: str = ""
    check: str = ""
    company: str = ""
    record: Mapping[str, str] = field(factory=dict)
    trial: str = ""
    learnt: Mapping[str, str] = field(factory=dict)
    absurd: str = ""
    case: str = ""
    language: str = ""
    logged: Recording | None = None
    subagent: str = ""
    aim: str = ""
    slots: Mapping[str, Any] = field(factory=dict)
    start: str = ""
    task: Task | None = None
    try_of: str = ""
    try_number: int = 1
    persona: str = ""


def nth_try(goal: Goal, number: int) -> Goal:
    """Return one of a goal's tries. The first keeps the goal's id."""
    name = goal.id if number == 1 else f"{goal.id}.try-{number}"
    return evolve(goal, id=name, try_of=goal.id, try_number=number)
