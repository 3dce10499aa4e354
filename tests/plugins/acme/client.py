"""An emulator. It runs the export itself, never the parser's design, whose slips it would hide."""

import re
from pathlib import Path

from botsim_core import BotsimError, BotTurn, Session, Traits

from .export import Bot, Skill, read_bot


class Emulator:
    # `stand_in`: its way of understanding is not the platform's, so a miss is only a warning.
    traits = Traits(local=True, emulated=True, stand_in=True, verbatim=True, tells_end=True)

    def __init__(self, source: Path | None) -> None:
        if source is None:
            raise BotsimError("The emulator needs the bot's export.")
        self.bot = read_bot(source)

    async def open(self, session: Session) -> "Chat":
        return Chat(self.bot)

    async def close(self) -> None:
        """A live client closes its connections here."""


class Chat:
    """One conversation. Many are open at once, so its state is here and not in the client."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.skill: Skill | None = None

    async def start(self) -> BotTurn:
        return BotTurn()

    async def send(self, text: str) -> BotTurn:
        if self.skill is None:
            skills = {phrase: s for s in self.bot.skills.values() for phrase in s.phrases}
            self.skill = skills.get(find(tuple(skills), text))
        elif value := find(self.skill.values, text):
            reply = self.skill.reply.replace("{" + self.skill.slot + "}", value)
            return BotTurn(messages=[reply], ended=True)
        return BotTurn(messages=[self.skill.question if self.skill else self.bot.fallback])

    async def close(self) -> None:
        """A live client ends the platform's session here."""


def find(choices: tuple[str, ...], text: str) -> str:
    """Return the longest choice that stands in `text` as whole words, or else nothing."""
    found = (c for c in choices if re.search(rf"(?<!\w){re.escape(c)}(?!\w)", text, re.IGNORECASE))
    return max(found, key=len, default="")
