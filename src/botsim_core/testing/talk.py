"""Talking to a client as a run does, from a script."""

import asyncio
import inspect
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from aiolimiter import AsyncLimiter

from botsim_core.api.client import BotTurn, Session, Traits
from botsim_core.api.components import Context
from botsim_core.api.design import Expr
from botsim_core.api.errors import TransportError
from botsim_core.api.goal import Goal
from botsim_core.design.index import Index, Message
from botsim_core.testing.subject import Subject, files_of, on_new_loop, require
from botsim_core.text.templates import Template
from botsim_core.text.words import normalise, quote

T = TypeVar("T")

_LONGEST = 5
_goals: dict[str, Goal | None] = {}


class Talk:
    """One client, with messages that its bot understands."""

    def __init__(self, subject: Subject, options: Mapping[str, Any] | None = None) -> None:
        self.subject = subject
        # The client's own time-out must not come before the check's.
        context = Context(
            source=subject.source,
            timeout=2 * subject.timeout + 5,
            parser_options=subject.parser_options,
        )
        self.client = subject.build(context, options)
        self.traits: Traits = getattr(self.client, "traits", None)  # type: ignore[assignment]
        require(
            isinstance(self.traits, Traits),
            "It has no Traits.",
            "Give the client an attribute `traits`, if only `Traits()`.",
        )
        goal = None if subject.texts else _longest_goal(subject)
        self.mocks = goal.mocks if goal and self.traits.takes_mocks else {}
        acts = goal.agenda[:_LONGEST] if goal else ()
        planned = [act.text or ", ".join(a.text for a in act.answers) for act in acts]
        self.script: Sequence[str] = subject.texts or planned or ["hello"]

    @cached_property
    def index(self) -> Index | None:
        return Index(self.subject.design) if self.subject.source else None

    def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """Run `work` on a new event loop, and close the client after it."""

        async def main() -> T:
            self._limiter = AsyncLimiter(1, 1 / self.traits.rate) if self.traits.rate else None
            try:
                return await work()
            finally:
                await self.step(self.client.close)

        return on_new_loop(main())

    async def step(self, method: Callable[..., Any], *args: object) -> Any:
        """Call once, within the client's rate. A run would retry, and so hide the first answer."""
        if self._limiter is not None and getattr(method, "__name__", "") == "send":
            await self._limiter.acquire()
        pending = method(*args)
        require(
            inspect.isawaitable(pending),
            f"{method!r} is not asynchronous.",
            "Define it with `async def`.",
        )
        async with asyncio.timeout(self.subject.timeout):
            return await pending

    def session(self) -> Session:
        return Session(id=f"kit-{uuid.uuid4().hex[:12]}", seed=1, mocks=self.mocks)

    async def open(self) -> Any:
        return await self.step(self.client.open, self.session())

    async def play(self, texts: Sequence[str]) -> list[BotTurn]:
        """Hold one conversation, and return its turns, the opening first."""
        conversation = await self.open()
        try:
            return await self.carry_on(conversation, [await self.start(conversation)], texts)
        finally:
            with suppress(TransportError):
                await self.step(conversation.close)

    async def start(self, conversation: Any) -> BotTurn:
        return _checked(await self.step(conversation.start), "start")

    async def carry_on(
        self, conversation: Any, turns: list[BotTurn], texts: Sequence[str]
    ) -> list[BotTurn]:
        for text in texts:
            if turns[-1].ended or turns[-1].halt:
                break
            turns.append(_checked(await self.step(conversation.send, text), f"send({quote(text)})"))
        return turns

    def difference(self, alone: Sequence[BotTurn], now: Sequence[BotTurn]) -> str:
        """Say how two conversations differ, beyond what the design leaves to chance."""
        for one, other in zip(alone, now, strict=False):
            same = len(one.messages) == len(other.messages) and one.ended == other.ended
            if not same or not all(map(self._alike, one.messages, other.messages)):
                return f"it said {list(other.messages)} in place of {list(one.messages)}"
        return ""

    def _alike(self, one: str, other: str) -> bool:
        if one == other or self.index is None:
            return one == other
        for message in self.index.messages.values():
            first, second = (self._forms(message, text) for text in (one, other))
            if first and second and (first.keys() != second.keys() or first == second):
                return True
        return False

    def _forms(self, message: Message, text: str) -> dict[Template, list[str]]:
        """Return each wording that fits `text`, with the user's own values in it.

        Any other value, such as a booking's number or the time, may rightly be new each time.
        """
        assert self.index is not None
        users = [Expr(op, slot) for op in ("slot", "said") for slot in self.index.user_slots]
        return {
            template: [
                gap
                for name, gap in zip(template.names, gaps, strict=True)
                if message.say.values.get(name, Expr("slot", name)) in users
            ]
            for template in message.templates
            if not template.is_blank and (gaps := template.capture(normalise(text))) is not None
        }


def _checked(turn: Any, call: str) -> BotTurn:
    require(isinstance(turn, BotTurn), f"{call} returned {turn!r:.80}.", "Return a BotTurn.")
    for name in ("messages", "buttons"):
        texts = getattr(turn, name)
        is_list = isinstance(texts, Sequence) and not isinstance(texts, str)
        require(
            is_list and all(isinstance(text, str) for text in texts),
            f"{call} gave {name}={texts!r:.80}.",
            f"Make `{name}` a list of strings, even where there is only one.",
        )
    checked: BotTurn = turn
    return checked


def _longest_goal(subject: Subject) -> Goal | None:
    """Planning takes longer than any check, so it is done once for each export."""
    require(
        subject.source,
        "The kit does not know what to say to this bot.",
        "Pass source=PATH, the export of the bot that it reaches, or texts=[...] in the test.",
    )
    key = repr([subject.parser_options, *map(Path.read_bytes, files_of(subject.export))])
    if key not in _goals:
        with subject.parsed(subject.export, {}) as stages:
            stages.goals()
            plain = (
                goal
                for goal in stages.run.goals()
                if all(act.kind in ("intent", "inform") for act in goal.agenda)
            )
            _goals[key] = max(plain, key=lambda goal: len(goal.agenda[:_LONGEST]), default=None)
    return _goals[key]
