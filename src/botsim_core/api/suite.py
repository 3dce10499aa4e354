"""A team's own rules and tests: what holds a bot to them, and what came of each."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from attrs import field, frozen

from botsim_core.api.client import BotTurn, Trace, Traits
from botsim_core.api.design import Question
from botsim_core.api.episode import Fault
from botsim_core.api.goal import Goal, UserAct

CaseState: TypeAlias = Literal["failed", "untested", "passed", "skipped"]


@frozen(kw_only=True)
class Case:
    """One rule or test.

    Attributes:
        id: The element of its faults: `rule:NAME` or `test:NAME`.
        where: Its file and line.
        languages: The codes of those in which it holds. With none, it holds in all.
        reason: Why it is untested if no conversation puts it to the test.
        digest: Changes with what it says, so that no run is resumed with another version.
        needs: In a migration, the cases without which this one cannot be kept.
        in_words: A rule that only an `OpinionCheck` can judge.
        gate: To break such a rule is an error, and no mere warning.
    """

    id: str
    name: str
    where: str
    languages: tuple[str, ...] = ()
    reason: str = ""
    digest: str = ""
    needs: tuple[str, ...] = ()
    in_words: str = ""
    gate: bool = False


@frozen(kw_only=True)
class CaseResult:
    """What came of a `Case`. It is `skipped` if it is in none of the run's languages.

    In a migration, a case is also `skipped` if a case that it `needs` was lost.
    """

    id: str
    name: str
    where: str
    state: CaseState
    reason: str = ""


@frozen(kw_only=True)
class SuiteSummary:
    """A run's rules and tests.

    Attributes:
        only_by_tests: The parts of the design that a scripted test covered, and nothing else did.
        missed_by_tests: The parts that were covered, and by no scripted test.
        names: Each of those parts as a sentence names it.
    """

    cases: tuple[CaseResult, ...]
    only_by_tests: tuple[str, ...] = ()
    missed_by_tests: tuple[str, ...] = ()
    names: Mapping[str, str] = field(factory=dict, eq=False)


@frozen(kw_only=True)
class PlayedTurn:
    """A message of the user's and the bot's reply, with all that is known of what happened.

    Attributes:
        line: The line of the transcript at which it begins.
        said: None where the bot spoke first.
        act: What the simulated user meant by that.
        trace: What the platform told. Where it tells no intent, nodes or slots, they are those
            that the design has for this reply, if that is certain.
        given: By slot, the values in the user's message, unless the bot missed it.
        mocked: The calls whose made-up replies had a say in this turn.
        question: The design's question that the bot now waits on.
        at_rest: By the design, the bot has no task in hand.
        followed: The design explains the reply, so `question` and `at_rest` are known.
    """

    line: int
    said: str | None
    reply: BotTurn
    seconds: float = 0.0
    act: UserAct | None = None
    trace: Trace = field(factory=Trace)
    given: Mapping[str, Any] = field(factory=dict)
    mocked: tuple[str, ...] = ()
    question: Question | None = None
    at_rest: bool = False
    followed: bool = False


@frozen(kw_only=True)
class CaseJudgement:
    """What one conversation showed of a `Case`. With no fault and no `doubt`, the case held.

    Attributes:
        doubt: Why it could not be judged. The case then cannot pass.
    """

    case: str
    fault: Fault | None = None
    doubt: str = ""


class Talk(Protocol):
    """A conversation that a test steers. It goes on whatever the design makes of the replies."""

    @property
    def turns(self) -> Sequence[PlayedTurn]:
        """All so far. The first has what the bot said unasked, which is often nothing."""
        ...

    @property
    def traits(self) -> Traits: ...

    async def say(self, act: UserAct) -> PlayedTurn:
        """Send an act's text. A lost reply raises `TransportError`, which the core handles."""
        ...

    async def simulate(
        self, until: Collection[str] = (), answers: Mapping[str, str] | None = None, goal: str = ""
    ) -> str:
        """Let the simulated user go on, to the end of the task or to one of the elements `until`.

        It gives the `answers` for their slots, and pursues the `goal` if one is given in free
        words. Return why it did not get there, or "".
        """
        ...


class Ways(Protocol):
    """Plans single conversations through a design. It searches only once it is asked."""

    def through(self, elements: Collection[str], avoiding: Collection[str] = ()) -> Goal | None:
        """Return the surest goal that passes one of `elements`, and then finishes its task.

        It takes none of the nodes, transitions and intents in `avoiding`.
        """
        ...


@runtime_checkable
class SuiteCheck(Protocol):
    """Holds a bot to the files of `Context.tests`. A run that has none leaves the check out."""

    def cases(self) -> Iterable[Case]:
        """Yield every rule and test, those of other languages and those that cannot run too."""
        ...

    def files(self) -> Iterable[Path]:
        """Yield each file that it reads, for workers that have a disk of their own."""
        ...

    def case_goals(self, ways: Ways) -> Iterable[Goal]:
        """Yield its conversations, each with the id of its `case`. They are played first."""
        ...

    async def play_case(self, goal: Goal, talk: Talk) -> CaseJudgement | None:
        """Hold the conversation of one of those goals. None leaves it to `judge_turns`."""
        ...

    def judge_turns(
        self, goal: Goal, turns: Sequence[PlayedTurn], traits: Traits
    ) -> Iterable[CaseJudgement]:
        """Judge any finished conversation, by each rule that it could have broken."""
        ...

    def save_test(self, path: Path, turns: Sequence[PlayedTurn]) -> None:
        """Add a test that expects these replies to a file. With no turns, only check the file."""
        ...
