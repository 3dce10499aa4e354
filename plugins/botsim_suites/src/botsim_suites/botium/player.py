"""Playing a convo. As in Botium, the bot's messages queue up, and each #bot takes the next."""

import asyncio
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import frozen

from botsim_core import PlayedTurn, quote
from botsim_suites.botium.asserters import Asserters, Message
from botsim_suites.botium.files import Library
from botsim_suites.botium.matching import Matcher
from botsim_suites.botium.sections import CannotRun, Directive, Section
from botsim_suites.data import decoded
from botsim_suites.scripts.play import Play

# The logic hooks and inputs that can be run.
HOOKS = """PAUSE WAITFORBOT SET_SCRIPTING_MEMORY CLEAR_SCRIPTING_MEMORY SKIP_BOT_UNCONSUMED
    BUTTON""".split()
_LONGEST_PAUSE = 60_000
_RICH = ("BUTTONS", "MEDIA", "CARDS")


class _Mismatch(NamedTuple):
    due: str
    got: str
    # Some message of the export might have been right.
    possible: bool = True


@frozen(eq=False)
class Convo:
    sections: Sequence[Section]
    memory: Mapping[str, str]
    library: Library
    file: str
    name: str

    async def play(self, play: Play) -> None:
        try:
            await _Player(self, play).run()
        except CannotRun as error:
            play.stop(str(error))


class _Player:
    def __init__(self, convo: Convo, play: Play) -> None:
        self.convo = convo
        self.play = play
        self.library = convo.library
        self.matcher = Matcher(convo.library, convo.memory, convo.name)
        self.asserters = Asserters(self.matcher, play.talk.traits)
        self.queue: deque[Message] = deque()

    async def run(self) -> None:
        sections = self.convo.sections
        for name in self.library.custom(everywhere=True):
            self.play.doubt(f"botium.json applies {name} to each step, and BotSIM cannot run that")
        self._hear(self.play.last, opening=True)
        for section in (section for section in sections if section.sender == "begin"):
            await self._hooks(section)
        steps = [section for section in sections if section.sender in ("me", "bot")]
        self._drop_greeting(steps)
        for section, following in zip(steps, [*steps[1:], None], strict=True):
            if section.sender == "me":
                self._check_all_read(section)
                await self._say(section)
            else:
                await self._expect(section, following is not None and following.sender == "bot")
        self._check_all_read(steps[-1])
        for section in (section for section in sections if section.sender == "end"):
            if found := self._asserted(section, Message("", self.play.last)):
                self._fail(section, found)
        if not any(section.sender == "bot" for section in steps):
            self.play.doubt("it has no #bot, so it expects nothing")

    def _hear(self, turn: PlayedTurn, *, opening: bool = False) -> None:
        """A reply with no words is a message too, if it has anything else that can be asserted."""
        reply = turn.reply
        rich = reply.buttons or reply.cards or reply.media or (reply.parse and reply.parse.intent)
        texts = list(reply.messages) or [""] * bool(rich or (turn.trace.intent and not opening))
        self.queue += (Message(text, turn, n == len(texts)) for n, text in enumerate(texts, 1))

    def _drop_greeting(self, steps: Sequence[Section]) -> None:
        """Many of Botium's connectors ask for no greeting, so a convo need not expect one."""
        first = next((step for step in steps if step.sender == "bot"), None)
        if self.queue and first and steps[0].sender == "me":
            memory = dict(self.matcher.memory)
            if not first.text or first.negated or self._worded(first, self.queue[0]):
                self.queue.clear()
            self.matcher.memory = memory

    def _check_all_read(self, section: Section) -> None:
        if self.queue and self.library.setting("SCRIPTING_FORCE_BOT_CONSUMED", False):
            got = f"the bot also said {quote(self.queue[0].text)}"
            self._fail(section, _Mismatch("no message is left unread", got))

    async def _say(self, section: Section) -> None:
        text = section.text
        if isinstance(decoded(text), dict):
            raise CannotRun(f"line {section.line} sends JSON, and a client sends only text")
        if text and self.library.remembers:
            text = self.matcher.filled(text)
        if button := next((hook for hook in section.hooks if hook.name == "BUTTON"), None):
            text = self.matcher.filled(button.args[0]) if button.args else text
        if any(hook.name == "SKIP_BOT_UNCONSUMED" for hook in section.hooks):
            self.queue.clear()
        if text or (text is not None and not section.hooks):
            self._hear(await self.play.say(text))
        await self._hooks(section)

    async def _expect(self, section: Section, bot_follows: bool) -> None:
        last = self.play.last
        only_rich = not section.text and any(a.name.startswith(_RICH) for a in section.asserters)
        if not self.queue and only_rich and (last.reply.buttons or last.reply.cards):
            # The platform sent them as a message of their own, which the client has joined.
            self.queue.append(Message("", last))
        if not self.queue:
            if section.optional:
                return
            if not section.text and last.reply.cards:
                self.play.doubt(
                    f"line {section.line} may be about a card, which BotSIM cannot read"
                )
                return
            due = f"the bot says {quote(section.text)}" if section.text else "a message comes"
            self._fail(section, _Mismatch(due, "no further message came", self._might(section)))
        message = self.queue.popleft()
        if found := self._worded(section, message) or self._asserted(section, message):
            if not (section.optional and bot_follows):
                self._fail(section, found)
            self.queue.appendleft(message)
            return
        if section.text and not section.negated and message.turn is last:
            self.play.confirm()
        if any(hook.name == "SKIP_BOT_UNCONSUMED" for hook in section.hooks):
            self.queue.clear()
        await self._hooks(section)

    def _wanted(self, section: Section, captured: Mapping[str, str]) -> list[str]:
        plain = self.matcher.plain
        wordings = [plain(each) for each in self.library.wordings(plain(section.text or ""))]
        if not self.library.remembers:
            return wordings
        return [self.matcher.filled(wording, captured) for wording in wordings]

    def _worded(self, section: Section, message: Message) -> _Mismatch | None:
        if not section.text:
            return None
        if isinstance(decoded(section.text), dict):
            self.play.doubt(f"line {section.line} expects JSON, which BotSIM does not compare")
            return None
        matcher, text = self.matcher, self.matcher.plain(message.text)
        captured = matcher.captured(text, matcher.plain(section.text))
        wanted = self._wanted(section, captured)
        if any(matcher.match(text, each) for each in wanted) != section.negated:
            matcher.memory |= captured if self.library.remembers else {}
            return None
        either = " or ".join(map(quote, wanted[:3])) + " or the like" * (len(wanted) > 3)
        due = f"the bot {'does not say' if section.negated else 'says'} {either}"
        return _Mismatch(due, f"it said {quote(message.text)}", self._might(section))

    def _might(self, section: Section) -> bool:
        def might_say(wanted: str) -> bool:
            matcher = self.matcher
            return self.play.bot.might_say(
                wanted, lambda t: matcher.match(matcher.plain(t), wanted)
            )

        return not section.text or section.negated or any(map(might_say, self._wanted(section, {})))

    def _asserted(self, section: Section, message: Message) -> _Mismatch | None:
        for directive in section.asserters:
            try:
                result = self.asserters.check(directive, message, len(self.queue))
            except CannotRun as error:
                self.play.doubt(f"{error} (line {section.line})")
                continue
            if not result.holds:
                got = result.got or f"the bot said {quote(message.text)}"
                return _Mismatch(f"{quote(_written(directive))} holds", got)
            if directive.name == "INTENT" and not directive.negated:
                self.play.heard_rightly()
        return None

    def _fail(self, section: Section, found: _Mismatch) -> None:
        where = f"{self.convo.file}:{section.line}"
        self.play.fail(where, found.due, found.got, possible=found.possible)

    async def _hooks(self, section: Section) -> None:
        for hook in section.hooks:
            name, *rest = hook.args or ("",)
            if hook.name == "SET_SCRIPTING_MEMORY" and rest:
                self.matcher.memory[f"${name}"] = self.matcher.filled(rest[0])
            elif hook.name == "CLEAR_SCRIPTING_MEMORY":
                self.matcher.memory.pop(f"${name}", None)
            elif hook.name == "PAUSE":
                if not (name.isdecimal() and float(name) <= _LONGEST_PAUSE):
                    raise CannotRun(f"PAUSE takes up to {_LONGEST_PAUSE} ms (line {section.line})")
                # An emulator has no clock that waiting could move.
                await asyncio.sleep(0 if self.play.talk.traits.emulated else float(name) / 1000)


def _written(directive: Directive) -> str:
    return f"{'!' * directive.negated}{directive.name} {'|'.join(directive.args)}"
