"""One test's conversation, in any format, and whether the bot is to blame when it goes wrong."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NoReturn, Protocol

from attrs import field, frozen

from botsim_core import (
    Call,
    Case,
    CaseJudgement,
    Fault,
    Goal,
    Mock,
    PlayedTurn,
    Talk,
    UserAct,
    Ways,
    quote,
)
from botsim_suites.bot import Bot

DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")


class Steps(Protocol):
    """The part of a test that its format decides."""

    async def play(self, play: "Play") -> None: ...


@frozen(kw_only=True)
class Script:
    """A test, as it was read.

    Attributes:
        steps: None if it cannot be run, for the `reason` given.
        content: What it says, without its place, for the digest.
        mocks: The replies that the test itself gives, so that a failure cannot be put down to them.
        plan: Gives the goal with which the simulated user sets out, and with it further mocks.
    """

    name: str
    file: str
    line: int = 1
    language: str = ""
    steps: Steps | None = None
    reason: str = ""
    content: str = ""
    mocks: Mapping[str, tuple[Mock, ...]] = field(factory=dict)
    plan: Callable[[Ways], Goal | None] = lambda ways: None


class _Stop(Exception):
    def __init__(self, judgement: CaseJudgement) -> None:
        self.judgement = judgement


class Play:
    """A format's steps talk through this, and tell it what they make of the replies."""

    def __init__(self, script: Script, case: Case, talk: Talk, bot: Bot) -> None:
        self.script = script
        self.case = case
        self.talk = talk
        self.bot = bot
        self._doubts: list[str] = []
        # The turns before this one went as the test expects.
        self._sure = 0
        # The turns whose intent is the one that the test expects.
        self._heard: set[int] = set()
        # Why a failure from here on may not be the bot's.
        self.excuse = ""

    async def run(self) -> CaseJudgement:
        assert self.script.steps is not None
        try:
            await self.script.steps.play(self)
        except _Stop as stop:
            return stop.judgement
        doubts = (*self._doubts, *self._not_emulated(self.talk.turns))
        return CaseJudgement(case=self.case.id, doubt=next(iter(doubts), ""))

    @property
    def last(self) -> PlayedTurn:
        return self.talk.turns[-1]

    async def say(self, text: str) -> PlayedTurn:
        return await self.talk.say(UserAct(kind="say" if text else "silence", text=text))

    async def request(self, intent: str) -> PlayedTurn:
        """Say one of an intent's training phrases, if possible one with no value in it."""
        known = self.bot.index.intents.get(intent) if self.bot.index else None
        phrases = [u for u in known.utterances if u.text.strip()] if known else []
        if not phrases:
            self.stop(f"the intent {quote(intent)} has no training phrase to say")
        text = min(phrases, key=lambda phrase: bool(phrase.spans)).text
        return await self.talk.say(UserAct(kind="intent", intent=intent, text=text))

    def confirm(self) -> None:
        """Note that the bot has given a reply that the test asks for by its content."""
        self._sure = len(self.talk.turns)

    def heard_rightly(self) -> None:
        """Note that the last message was taken for the intent that the test expects."""
        self._heard.add(len(self.talk.turns) - 1)

    def reads_slots(self, names: Iterable[str]) -> None:
        """Note that a failure is about these slots, whose values a mock may have made up."""
        index, traits = self.bot.index, self.talk.traits
        actions = index.each_action() if index and traits.takes_mocks else ()
        wanted = {name.partition(".")[0] for name in names} - (index.user_slots if index else set())
        calls = {a.call for _, a in actions if isinstance(a, Call) and wanted.intersection(a.sets)}
        if calls and calls.isdisjoint({*self.script.mocks, *traits.live_calls}):
            self.excuse = f"the reply of the call {quote(min(calls))} was made up"

    def doubt(self, reason: str) -> None:
        """Go on, though the test can no longer pass."""
        self._doubts.append(reason)

    def stop(self, reason: str) -> NoReturn:
        raise _Stop(CaseJudgement(case=self.case.id, doubt=reason))

    def fail(self, where: str, due: str, got: str = "", *, possible: bool = True) -> NoReturn:
        """End the test, as `due` is not so. Unless `possible`, no message of the export fits it."""
        turn = self.last
        said = "at the start" if turn.said is None else f"after {quote(turn.said)}"
        reply = " ".join(turn.reply.messages)
        got = got or (f"the bot said {quote(reply)}" if reply else "the bot said nothing")
        told = f"{said} it expects that {due}, but {got}"
        if (
            self.talk.traits.stand_in
            and DATE.search(reply)
            and {*DATE.findall(due)} - {*DATE.findall(reply)}
        ):
            self.excuse = "BotSIM's emulator may read a date otherwise"
        if excuse := next(self._excuses(possible), ""):
            self.stop(f"{excuse}, and {told}")
        fault = Fault(
            cause="test_failed",
            severity="error",
            element=self.case.id,
            # A step may stand in a partial convo, and the test is still the one that includes it.
            where=where if where.startswith(f"{self.script.file}:") else self.case.where,
            line=turn.line,
            said=turn.said or "",
            observed=reply,
            advice=(
                f"The test {quote(self.case.name)} failed: {told}.",
                "Fix the bot or, if it is right, change the test.",
            ),
        )
        raise _Stop(CaseJudgement(case=self.case.id, fault=fault))

    def _excuses(self, possible: bool) -> Iterator[str]:
        """Yield what BotSIM's own stand-ins may have done to the turns that led here."""
        turns, traits = self.talk.turns, self.talk.traits
        first = min(self._sure, len(turns) - 1)
        yield from self._not_emulated(turns[first:])
        yield from filter(None, [self.excuse])
        for number, turn in enumerate(turns[first:], first):
            for call in (call for call in turn.mocked if call not in self.script.mocks):
                if possible or call in self.bot.speaking_calls:
                    yield f"the reply of the call {quote(call)} was made up"
            unsure = number not in self._heard and self.bot.is_guess(turn)
            if possible and traits.stand_in and turn.said and unsure:
                yield f"BotSIM's own intent model may have misread {quote(turn.said, 60)}"

    def _not_emulated(self, turns: Iterable[PlayedTurn]) -> Iterator[str]:
        for reply in (turn.reply for turn in turns):
            halted = reply.halt and reply.halt.cause == "not_emulated" and reply.halt.detail
            if what := halted or reply.omitted:
                yield f"the emulator lacks a part of the bot ({what})"


def unrunnable(name: str, file: str, reason: str, line: int = 1) -> Script:
    return Script(name=name, file=file, line=line, reason=reason, content=reason)


def plain_goal(mocks: Mapping[str, Sequence[Mock]]) -> Goal:
    own = {call: tuple(replies) for call, replies in mocks.items()}
    return Goal(id="", kind="flow", agenda=(), mocks=own)
