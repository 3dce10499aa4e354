"""Telling a changed message from a rare wording, where the design was learnt from the bot.

Exploring heard a message after the same words on each of n visits. If those words now fail to bring
it k times in a row, and the bot is as it was, the chance of both is at most p^n * (1 - p)^k for
whatever share p the message has. So k is chosen to make that tiny for the worst p.
"""

import asyncio
import re
from collections.abc import Callable, Sequence
from itertools import count

from attrs import evolve
from rapidfuzz import fuzz

from botsim_core.api.design import ObservedReply
from botsim_core.api.episode import Episode, Fault, Unjudged
from botsim_core.api.errors import TransportError
from botsim_core.design.index import Index, Message
from botsim_core.simulate.transport import Channel
from botsim_core.text.english.wording import CALENDAR_WORDS
from botsim_core.text.markup import without_markup
from botsim_core.text.templates import Template
from botsim_core.text.words import normalise, quote, words

_BY_CHANCE, _MOST_TRIES = 1e-5, 50
# Out of 100, how alike two texts are that differ only in their values.
_ALIKE = 70
# A sound bot greets by the hour, and tells when nobody is there. Both lists are model-written.
_OF_THE_HOUR = re.compile(
    r"\b(?:morning|afternoon|evening|holidays?|open|closed|o(?:n|ff)line|busy|(?:un)?available"
    r"|morgen|tag|abend|bonjour|bonsoir|d[ií]as?|tardes?|noches|noite|buongiorno|buonasera"
    r"|goede\w+|dzień|wieczór|утро|день|вечер|günaydın|akşamlar)\b"
    r"|おはよう|こんにちは|こんばんは|[早晚]上好|下午好|صباح|مساء"
)
_DAYS = re.compile(rf"{CALENDAR_WORDS}|\b(?:today|tomorrow|yesterday|\w*night|day|week\w*)\b")


class Rechecker:
    """Holds each of the design's `observed` conversations again at most once in a run."""

    def __init__(self, index: Index) -> None:
        self.index = index
        # What the bot now says in place of a message. It is nothing if the message still comes.
        self._instead: dict[ObservedReply, Sequence[str]] = {}
        self._busy: dict[ObservedReply, asyncio.Event] = {}

    async def judged(self, episode: Episode, channel: Callable[[int], Channel]) -> Episode:
        """Fail an episode that met unknown words, if those have replaced a message for good.

        `channel` opens a conversation, in which the bot has another seed for each number.
        """
        turn, design = episode.unjudged, self.index.design
        if episode.outcome != "inconclusive" or not design.observed or design.tentative:
            return episode
        if not (turn and turn.expected and turn.observed) or _may_be_live(turn):
            return episode
        due = Template.parse(turn.expected).parts
        known = (o for o in design.observed if any(Template.parse(t).parts == due for t in o.texts))
        if (observed := next(known, None)) is None or (message := self._message(turn)) is None:
            return episode
        instead = await self._once(observed, message, channel)
        # Other words than the episode met may only show that a date has passed.
        if not any(fuzz.ratio(text, turn.observed) >= _ALIKE for text in instead):
            return episode
        fault = _fault(episode, turn, message, observed)
        faults = tuple(sorted((*episode.faults, fault), key=lambda fault: fault.line))
        return evolve(
            episode, outcome="failed", cause=fault.cause, detail="", faults=faults, unjudged=None
        )

    def _message(self, turn: Unjudged) -> Message | None:
        """Several parts may have the same words, and the one that was due is to blame."""
        passed = {element for way in turn.ways for element in way}
        messages = self.index.messages.values()
        same = (m for m in messages if any(t.source == turn.expected for t in m.templates))
        return min(same, key=lambda message: message.owner not in passed, default=None)

    async def _once(
        self, observed: ObservedReply, message: Message, channel: Callable[[int], Channel]
    ) -> Sequence[str]:
        while busy := self._busy.get(observed):
            await busy.wait()
        if observed not in self._instead:
            self._busy[observed] = asyncio.Event()
            try:
                self._instead[observed] = await _said_instead(observed, message, channel)
            except TransportError:
                return ()
            finally:
                self._busy.pop(observed).set()
        return self._instead[observed]


def tries_for(times: int) -> int:
    """Return how often a message must stay away that has come `times` times in a row."""
    chances = ((k, (times / (times + k)) ** times * (k / (times + k)) ** k) for k in count(3))
    return next(k for k, chance in chances if chance <= _BY_CHANCE or k > _MOST_TRIES)


async def _said_instead(
    observed: ObservedReply, message: Message, channel: Callable[[int], Channel]
) -> list[str]:
    templates = (*map(Template.parse, observed.texts), *message.templates)
    if observed.times < 1 or (tries := tries_for(observed.times)) > _MOST_TRIES:
        return []
    heard: list[str] = []
    for number in range(tries):
        texts = await _last_reply(channel(number), observed.after)
        if any(t.capture(normalise(text)) is not None for t in templates for text in texts):
            return []
        heard += texts
    return list(dict.fromkeys(heard))


async def _last_reply(channel: Channel, said: Sequence[str]) -> list[str]:
    try:
        turn = await channel.start()
        for text in said:
            if turn.ended or turn.halt:
                return []
            turn = await channel.send(text)
    finally:
        await channel.close()
    return [without_markup(text) for text in turn.messages]


def _may_be_live(turn: Unjudged) -> bool:
    """Other figures, or words of the hour, may come of the bot's data or of its clock."""
    old, new = (set(words(text).split()) for text in (turn.expected, turn.observed))
    gone, come = " ".join(old - new), " ".join(new - old)
    if _OF_THE_HOUR.search(f"{gone} {come}") or (_DAYS.search(gone) and _DAYS.search(come)):
        return True
    # A figure may take a word along, as in "1 seat" and "2 seats".
    others = max(sum(not re.search(r"\d", word) for word in own.split()) for own in (gone, come))
    return bool(re.search(r"\d", gone) and re.search(r"\d", come)) and others <= 1


def _fault(episode: Episode, turn: Unjudged, message: Message, observed: ObservedReply) -> Fault:
    lines = episode.transcript
    replies = (n for n, line in enumerate(lines) if line.speaker == "bot")
    at = max(replies, key=lambda n: fuzz.ratio(lines[n].text, turn.observed))
    begins = max((n for n in range(at) if lines[n].speaker == "user"), default=None)
    told = (
        f"The bot said {quote(lines[at].text)}, where the design has {quote(turn.expected)}. That "
        f"is no rare wording: the same conversation brought the old words {observed.times} times "
        f"out of {observed.times} in exploring, and in none of {tries_for(observed.times)} now."
    )
    return Fault(
        cause="wrong_message",
        severity="error",
        element=message.owner,
        said="" if begins is None else lines[begins].text,
        expected=turn.expected,
        observed=lines[at].text,
        suspects=(message.owner,),
        line=begins or 0,
        advice=(told, "Fix the message or, if the change is meant, put it into the design."),
    )
