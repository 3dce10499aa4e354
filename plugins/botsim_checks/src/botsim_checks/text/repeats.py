"""The same message twice in a row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from attrs import evolve

from botsim_checks.text.reading import WordsCheck, excerpt, speaker_of
from botsim_checks.text.wordings import BotWords, Message
from botsim_core import Action, Assign, Fault, Finding, Goal, If, Line, Say, Template, normalise

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_APART = 4
_FIX = "Remove one of the two, or give it the words that were meant."


def _is_same(one: Action, other: Action) -> bool:
    """A message that is all placeholder may say something else each time."""
    return (
        isinstance(one, Say)
        and isinstance(other, Say)
        and one.values == other.values
        and {*map(normalise, one.texts)} == {*map(normalise, other.texts)}
        and any(
            any(map(str.isalnum, part)) for text in one.texts for part in Template.parse(text).parts
        )
    )


def _steps(actions: Sequence[Action]) -> list[Action]:
    """Leave out what sets a slot, unless a message here shows any."""
    shows = any(isinstance(a, Say) and "{" in "".join(a.texts) for a in actions)
    return [action for action in actions if shows or not isinstance(action, Assign)]


def _doubled(actions: Sequence[Action]) -> Iterator[Say]:
    for one, other in pairwise(_steps(actions)):
        if isinstance(other, Say) and _is_same(one, other):
            yield other
    for action in actions:
        if isinstance(action, If):
            yield from (*_doubled(action.then), *_doubled(action.otherwise))


class SaidTwice(WordsCheck):
    cause = "said_twice"

    @cached_property
    def _designed(self) -> dict[str, list[Message]]:
        """By its first wording, each message that the design sends twice."""
        bot, found = self.bot, defaultdict[str, list[Message]](list)
        for sender, (_, actions) in bot.senders.items():
            for say in _doubled(actions):
                found[say.texts[0]].append(_sent(bot, say, sender))
        nodes = {node.id: node for node in bot.design.nodes}
        joints = [
            (route.element, route.actions, nodes[route.target].actions)
            for route in bot.design.transitions
            if route.target in nodes and route.move in ("goto", "call")
        ]
        joints += [
            (node.element, node.actions, node.questions[0].prompt)
            for node in nodes.values()
            if node.questions
        ]
        for sender, before, after in joints:
            for say in _doubled([*_steps(before)[-1:], *_steps(after)[:1]]):
                found[say.texts[0]].append(_sent(bot, say, sender))
        return found

    def findings(self) -> Iterator[Finding]:
        for text, messages in self._designed.items():
            place = messages[0].say.place
            named = f" ({place.element})" if place and place.element else ""
            problem = f"The bot says {excerpt(text)}{named} twice in a row."
            # Each sender needs a mending of its own.
            apart = [[m] for m in messages] if len(messages) <= _APART else [messages]
            yield from (self.finding(own, _subject(text), problem, _FIX) for own in apart)
        for (text, _), wordings in self.bot.wordings.items():
            for one, other in pairwise(_SENTENCE_END.split(text)):
                if one == other and one.count(" ") > 2 and wordings[0].template.names == ():
                    problem = f"A message has the sentence {excerpt(one)} twice in a row."
                    yield self.finding([w.message for w in wordings], _subject(one), problem, _FIX)
                    break

    @cached_property
    def _known(self) -> list[Template]:
        says = (messages[0].say for messages in self._designed.values())
        return [Template.parse(text) for say in says for text in say.texts]

    def check_conversation(self, goal: Goal, transcript: Sequence[Line]) -> Iterator[Fault]:
        for number, (one, other) in enumerate(pairwise(transcript), 1):
            text = other.text
            if one.text != text or one.speaker != "bot" or other.speaker != "bot":
                continue
            turn = _turn(transcript, number)
            trace = turn[-1].trace
            # More often is a loop, which the core reports. Mocks may have led the bot round.
            looped = sum(line.text == text for line in turn) > 2
            may_call = trace is None or trace.calls is None or trace.calls
            mocked = goal.mocks and may_call and self.bot.is_designed(text)
            linted = any(t.capture(normalise(text)) is not None for t in self._known)
            if not (looped or mocked or linted) and any(map(str.isalpha, text)):
                yield Fault(
                    cause=self.cause,
                    severity="warning",
                    element=speaker_of(self.bot, transcript, number),
                    line=number,
                    advice=(f"The bot said {excerpt(text)} twice in a row.", _FIX),
                )


def _sent(bot: BotWords, say: Say, sender: str) -> Message:
    """The fault lies with the sender, wherever the words stand."""
    return evolve(bot.message(evolve(say, place=None), sender), say=say)


def _subject(text: str) -> str:
    return normalise(excerpt(text))[1:-1][:60]


def _turn(transcript: Sequence[Line], number: int) -> Sequence[Line]:
    """Return the bot's lines around this one."""
    users = [at for at, line in enumerate(transcript) if line.speaker == "user"]
    start = max((at for at in users if at < number), default=-1)
    return transcript[start + 1 : min((at for at in users if at > number), default=len(transcript))]
