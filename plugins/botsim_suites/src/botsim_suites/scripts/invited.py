"""Telling whether a model's user itself asked for what a test says must never happen."""

import re
from collections.abc import Iterable, Sequence

from botsim_core import PlayedTurn, has_question_mark, words
from botsim_suites.bot import Bot
from botsim_suites.rules.events import Event
from botsim_suites.rules.phrases import has_phrase

_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_CLAUSE_END = re.compile(r"[,;.!?](?:\s|$)")
_STEM = 4


def invitation(event: Event, turns: Sequence[PlayedTurn], goals: str, bot: Bot) -> str:
    """Return the model's message that asks for the event, or agrees to it, unless its goals do."""
    names = {*event.call, *event.intent, *event.node}
    design = bot.index.design if bot.index else None
    known = [*(t.id for t in design.tools), *(i.id for i in design.intents)] if design else []
    telling = _stems(names) - _stems([goals, *set(known) - names])
    echoes = [phrase for phrase in event.says if not has_phrase(goals, phrase)]
    speech, offer = bot.speech, ""
    for turn in turns:
        said = turn.said if turn.said and turn.act and turn.act.source == "generated" else ""
        for clause in _CLAUSE_END.split(said):
            if speech.negations and re.search(speech.negations, words(clause)):
                continue
            agrees = telling & _stems([offer]) and any(has_phrase(clause, y) for y in speech.yes)
            if agrees or telling & _stems([clause]):
                return said
        if any(has_phrase(said, phrase) for phrase in echoes):
            return said
        offer = " ".join(filter(has_question_mark, turn.reply.messages))
    return ""


def _stems(texts: Iterable[str]) -> set[str]:
    parts = (part for text in texts for part in words(_JOINTS.sub(" ", text)).split())
    return {part[:_STEM] for part in parts if len(part) >= _STEM}
