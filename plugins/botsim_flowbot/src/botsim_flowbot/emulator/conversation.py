"""One conversation, block by block."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from botsim_core import BotTurn, Halt, LiveCall, Session, Trace, TracedCall, quote
from botsim_core.emulation import Mocks
from botsim_flowbot.emulator.memory import Filled, Memory
from botsim_flowbot.emulator.understanding import Meaning, Understanding
from botsim_flowbot.emulator.webhooks import Webhooks
from botsim_flowbot.markup import read_utterance
from botsim_flowbot.records import (
    DEFAULT_FALLBACK,
    PREVIOUS,
    Block,
    Compute,
    End,
    FlowBot,
    Inform,
    Mode,
    Request,
    Skill,
    Step,
    Webhook,
    slots_filled,
)

# What the trace calls the place between skills.
_REST = "$rest"
# A block entered this often in one turn is in a loop, even if slots keep changing.
_MOST_VISITS = 60


class Position(NamedTuple):
    skill: Skill
    block: Block

    @property
    def id(self) -> str:
        return self.skill.id_of(self.block.name)


class Runtime:
    """What all conversations with one bot share."""

    def __init__(self, bot: FlowBot, understanding: Understanding, webhooks: Webhooks) -> None:
        self.bot = bot
        self.understanding = understanding
        self.webhooks = webhooks
        self.positions = {(s.name, block.name): Position(s, block) for s, block in bot.blocks()}
        self.starts = {skill.name: Position(skill, skill.blocks[0]) for skill in bot.enabled}
        self.triggers = {skill.intent: self.starts[skill.name] for skill in reversed(bot.enabled)}
        self._marked = {
            intent.name: {span.slot for u in intent.utterances for span in read_utterance(u).spans}
            for intent in bot.intents
        }

    def own_slots(self, skill: Skill) -> set[str]:
        """Return the slots that a skill's blocks or its intent can fill."""
        return self._marked.get(skill.intent or "", set()).union(*map(slots_filled, skill.blocks))


class EmulatedConversation:
    """Each step of the flow returns the position to enter next, or None to wait for the user."""

    def __init__(self, runtime: Runtime, session: Session) -> None:
        self._runtime = runtime
        self._mocks = Mocks(session.mocks)
        self._random = random.Random(session.seed)
        self._memory = Memory()
        self._at: Position | None = None
        self._misses = 0
        self._rotations: Counter[Sequence[str]] = Counter()
        self._break_points: dict[str, Position] = {}
        self._interrupted: str | None = None
        self._messages: list[str] = []
        self._buttons: Sequence[str] = ()
        self._halt: Halt | None = None
        self._cards = 0
        self._live_calls: list[LiveCall] = []
        self._calls: list[TracedCall] = []

    async def start(self) -> BotTurn:
        return BotTurn(trace=Trace(node=_REST, slots={}))

    async def close(self) -> None:
        """There is nothing to release."""

    async def send(self, text: str) -> BotTurn:
        self._messages, self._buttons, self._halt = [], (), None
        self._cards, self._live_calls, self._calls = 0, [], []
        meaning = self._understand(text)
        passed = await self._run(self._react(meaning))
        trace = Trace(
            intent=meaning.intent,
            missed=meaning.intent is None and not meaning.slots,
            node=self._at.id if self._at else _REST,
            passed=passed,
            slots=self._values(),
            calls=[made.call for made in self._calls],
            call_details=self._calls,
            exact_slots=True,
        )
        return BotTurn(
            messages=self._messages,
            buttons=self._buttons,
            trace=trace,
            halt=self._halt,
            cards=self._cards,
            live_calls=self._live_calls,
        )

    def _values(self) -> dict[str, Any]:
        return {slot: filled.value for slot, filled in self._memory.items()}

    def _open_request(self) -> tuple[Position, Request] | None:
        at = self._at
        if at and isinstance(at.block, Request) and at.block.slot not in self._memory:
            return at, at.block
        return None

    def _understand(self, text: str) -> Meaning:
        understanding = self._runtime.understanding
        if asking := self._open_request():
            at, block = asking
            return understanding.answer(block, text, interruptible=at.skill.interruptible)
        return understanding.request(text)

    def _react(self, meaning: Meaning) -> Position | None:
        asking = self._open_request()
        self._memory.update(meaning.slots)
        if meaning.intent is not None:
            self._interrupted = asking[0].skill.name if asking else None
            if asking:
                self._break_points[asking[0].skill.name] = asking[0]
            return self._runtime.triggers[meaning.intent]
        if asking is None:
            self._fall_back()
            return None
        at, block = asking
        return self._route(at.skill, block) if meaning.slots else self._refuse(at.skill, block)

    def _refuse(self, skill: Skill, block: Request) -> Position | None:
        self._misses += 1
        if self._misses < block.attempts:
            self._say(block.retry or block.prompt, block.mode, block.choices)
        elif block.give_up is not None:
            return self._runtime.positions.get((skill.name, block.give_up))
        else:
            self._fall_back()
            self._leave(skill)
        return None

    def _fall_back(self) -> None:
        self._say(self._runtime.bot.fallback or (DEFAULT_FALLBACK,), "random")

    def _say(self, texts: Sequence[str], mode: Mode, buttons: Sequence[str] = ()) -> None:
        if mode == "random":
            texts = [self._random.choice(texts)]
        elif mode == "rotate":
            self._rotations[texts] += 1
            texts = [texts[(self._rotations[texts] - 1) % len(texts)]]
        self._messages += map(self._memory.message, texts)
        self._buttons = buttons

    async def _run(self, position: Position | None) -> list[str]:
        """Enter blocks until one waits or leads nowhere, and return those entered."""
        passed: list[str] = []
        # The slots at each block's last visit. Meeting them again proves a loop.
        seen: dict[str, dict[str, Filled]] = {}
        while position is not None:
            self._at, self._misses, name = position, 0, position.id
            passed.append(name)
            visits = passed.count(name)
            if visits > _MOST_VISITS or (visits > 2 and seen.get(name) == self._memory):
                self._halt = Halt(
                    cause="loop", detail=f"the block {quote(name)} comes round for ever"
                )
                break
            seen[name] = dict(self._memory)
            if isinstance(position.block, Webhook):
                seen.clear()
            position = await self._enter(*position)
        return passed

    async def _enter(self, skill: Skill, block: Block) -> Position | None:
        memory = self._memory
        match block:
            case End():
                return self._end(skill, block)
            case Webhook():
                return await self._call(skill, block)
            case Inform():
                self._say(block.message, block.mode)
            case Compute():
                for setting in block.set:
                    memory.put(setting.slot, memory.evaluate(setting.value))
                self._clear(block.clear)
            case Request() if block.always_ask or block.slot not in memory:
                self._clear([block.slot])
                self._say(block.prompt, block.mode, block.choices)
                return None
        return self._route(skill, block)

    def _clear(self, slots: Sequence[str] | set[str]) -> None:
        for slot in slots:
            self._memory.pop(slot, None)

    def _route(self, skill: Skill, block: Step) -> Position | None:
        belongs = self._runtime.understanding.belongs
        target = next((r.to for r in block.routes if self._memory.passes(r, belongs)), block.next)
        return self._runtime.positions.get((skill.name, target or ""))

    async def _call(self, skill: Skill, block: Webhook) -> Position | None:
        name = skill.id_of(block.name)
        reply = await self._runtime.webhooks.call(name, block, self._memory, self._mocks.next(name))
        self._live_calls += [reply.live] if reply.live else []
        returned = None if reply.failure else reply.slots
        self._calls.append(TracedCall(call=name, arguments=self._values(), result=returned))
        for result in block.returns:
            self._memory.put(result.slot, Filled(reply.slots.get(result.slot)))
        if not reply.failure:
            if block.speaks:
                self._messages += reply.messages
                self._cards += reply.cards
            return self._route(skill, block)
        if block.on_error is None:
            self._halt = Halt(cause="webhook_failed", detail=f"{name}: {reply.failure}")
        return self._runtime.positions.get((skill.name, block.on_error or ""))

    def _leave(self, skill: Skill) -> None:
        self._at = None
        self._break_points.pop(skill.name, None)
        if not skill.keep_slots:
            self._clear(self._runtime.own_slots(skill))

    def _end(self, skill: Skill, block: End) -> Position | None:
        self._leave(skill)
        if block.clear_slots:
            self._memory.clear()
        target = block.transfer
        if target == PREVIOUS:
            target = self._interrupted
            if target == skill.name or not (block.restart or target in self._break_points):
                return None
            self._interrupted = None
        if target is None:
            return None
        if target not in self._runtime.starts:
            self._at = Position(skill, block)
            return None
        start = self._runtime.starts[target]
        return start if block.restart else self._break_points.get(target, start)
