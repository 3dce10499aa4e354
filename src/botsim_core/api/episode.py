"""A judged conversation: one line of `episodes.jsonl`."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from attrs import field, frozen

from botsim_core.api.finding import Line, Severity
from botsim_core.api.goal import Goal, Probe, Wish
from botsim_core.api.llm import ModelFailure, Tokens
from botsim_core.api.log_figures import Change

Outcome: TypeAlias = Literal["passed", "failed", "warned", "inconclusive", "error"]
OUTCOMES: tuple[Outcome, ...] = ("passed", "failed", "warned", "inconclusive", "error")
CONCLUSIVE = OUTCOMES[:3]
INTENT_CAUSES = ("intent_missed", "intent_confused")
ENTITY_CAUSES = ("entity_missed", "entity_wrong")
# The `Fault.subject` of a missing button, and what stands before the name of a missing call.
BUTTONS, CALL = "buttons", "call "
# Why a subagent's part stays untested though no turn was lost: the bot did not do what was asked
# for, or the trace does not tell.
NOT_SHOWN, NOT_TRACED = "not_shown", "not_traced"
# The reasons to doubt a fault that the core tells apart. `oracle/doubts.py` has their words.
Doubt: TypeAlias = Literal[
    "custom_code",
    "estimate",
    "generated",
    "harmless",
    "made_up",
    "mocked_route",
    "mocked_value",
    "prompted",
    "unpromised",
    "unset",
    "untrained",
]
# Why the run itself lost a conversation, and the words with which its `detail` then begins.
Loss: TypeAlias = Literal["not_tried", "cut_off", "worker_died"]
LOSSES: dict[Loss, str] = {
    "not_tried": "not tried, as the bot was down: ",
    "cut_off": "the run was cut off during this conversation",
    "worker_died": "a worker died during this conversation: ",
}


@frozen(kw_only=True)
class Fault:
    """One thing that the bot did wrong. Those alike in cause, element and subject share a root.

    Attributes:
        element: The part of the design to mend, as in `Finding.element`. A check may leave it to
            the core.
        subject: The intent that was taken in place of the right one, or the slot that is at fault.
        said, value: What the user had just said, and the value in it that is at issue.
        expected, observed: What the design promises, and what came.
        doubt: Why it is only a warning, in words.
        doubt_kind: The same as a name, where the core acts on it. A check leaves it out.
        analytics_only: That doubt is about BotSIM's own stand-in or wording, so this counts in the
            metrics and the suggestions, and makes no finding.
        designed: The design itself leads to it, so the bot did as it was told.
        unseen: No message shows it. The bot or the call `subject` broke down, or by the trace an
            action did not set or clear the slot, or make the call, `subject`.
        suspects: Every element that could be the cause: those that the turn should have passed.
        line: The line of the transcript at which the failing turn begins.
        advice: The finding's message and suggestion, where the check knows more than the cause
            says.
        wish: What the user hoped of `said`. If a later message showed that it was in vain, `value`
            is that.
        check: The name of the plugin's check that found it. The core sets this.
        where: The finding's place, if that is not the element's place in the export.
        opinion: The language model whose opinion it is. `observed` then quotes its line.
    """

    cause: str
    severity: Severity
    element: str = ""
    subject: str = ""
    said: str = ""
    value: str = ""
    expected: str = ""
    observed: str = ""
    doubt: str = ""
    doubt_kind: Doubt | None = None
    analytics_only: bool = False
    designed: bool = False
    unseen: bool = False
    suspects: tuple[str, ...] = ()
    line: int = 0
    advice: tuple[str, ...] = ()
    wish: Wish | None = None
    check: str = ""
    where: str = ""
    opinion: str = ""


@frozen(kw_only=True)
class Unjudged:
    """A turn that proves nothing: its reply was lost or not understood, or it had no fit answer.

    Attributes:
        cause, detail: As an episode's cause, with its detail.
        ways: The elements of each way that the turn should have gone. They are untested, unless
            other conversations passed all of one way.
        slot: The slot that was asked for.
        expected, observed: The designed message that did not come, and the unknown one that did.
        denies: The one denies what the other says, which no other conversation makes good.
    """

    cause: str
    detail: str = ""
    ways: tuple[tuple[str, ...], ...] = ()
    slot: str = ""
    expected: str = ""
    observed: str = ""
    denies: bool = False


@frozen(kw_only=True)
class Episode:
    """The outcome of one goal, whose id it has.

    Attributes:
        habit: The habit that the user showed.
        intent: The intent that the goal is about: a probe's, or else the first that the user asks
            for. A fault is charged to the request that was in force when it came.
        taken: For a probe that was judged: the intent that the bot took, or "" for none.
        accepted: For a trial that came to its answer: whether the bot took that.
        detail: Why it is inconclusive, or what the transport said.
        covered: The nodes, transitions, questions and intents that the conversation certainly
            passed.
        unjudged: The first turn that proves nothing.
        answered_calls, refused_calls: The real webhooks that answered, and those that refused the
            call with a 4xx.
        entities: The entity of each valid answer that the user gave.
        completed: The conversation came to a designed end or rest, whatever went wrong on the way.
        turns, seconds: The user's messages, and the time spent waiting for replies to them.
        retries: Requests that were made again, after a failed connect or a 429.
        undelivered: It was lost before the bot got any of it, so it may be played again.
        gateway: It crashed at a gateway, as every conversation does while a bot is down.
        loss: Why the run lost it, unless that was the client's doing. `detail` has the words.
        language: The code of the language in which it was played.
        case: As in its goal.
        cases: By id, the team's rules and tests that judged it: "", or why one could not.
        source, change: For a real conversation: its place in the logs and, if it was played again,
            where it now goes differently.
        try_of, try_number: As in its goal.
        tokens: What language models cost in it.
        model_failure: Why a model could not do its part, whatever the outcome.
        refused_turns: The messages of a model's user that left the goal, and so were not sent.
    """

    id: str
    outcome: Outcome
    cause: str | None
    transcript: tuple[Line, ...]
    kind: str = "flow"
    habit: str = ""
    intent: str | None = None
    probe: Probe | None = None
    taken: str | None = None
    accepted: bool | None = None
    faults: tuple[Fault, ...] = ()
    detail: str = ""
    covered: tuple[str, ...] = ()
    unjudged: Unjudged | None = None
    answered_calls: tuple[str, ...] = ()
    refused_calls: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    completed: bool = False
    turns: int = 0
    seconds: float = 0.0
    retries: int = 0
    undelivered: bool = False
    gateway: bool = False
    loss: Loss | None = None
    language: str = ""
    case: str = ""
    cases: Mapping[str, str] = field(factory=dict, hash=False)
    source: str = ""
    change: Change | None = None
    try_of: str = ""
    try_number: int = 1
    tokens: Tokens | None = field(default=None, eq=False)
    model_failure: ModelFailure | None = None
    refused_turns: int = 0

    @property
    def crashed(self) -> bool:
        """The bot broke down before it could reply."""
        return any(fault.cause == "crash" and fault.unseen for fault in self.faults)

    @property
    def answered(self) -> bool:
        """Some reply came, even if it had no words."""
        cut = self.outcome == "error" or self.crashed
        return not cut or self.turns > 1 or any(line.speaker == "bot" for line in self.transcript)


@frozen(kw_only=True)
class Reproduction:
    """A line of `reproductions.jsonl`: the shortest known way to one finding.

    Attributes:
        tries, failures: The repeats that came to a verdict, and those of them that failed the same
            way.
    """

    finding: str
    goal: Goal
    episode: Episode
    tries: int = 0
    failures: int = 0
