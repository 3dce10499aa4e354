"""Checks of what a `BotDesign` does not hold: addresses, slots, keywords and idle settings."""

import re
from collections.abc import Iterator

from botsim_core import Finding, Place, name_hint, quote
from botsim_flowbot.markup import citations, read_utterance
from botsim_flowbot.records import (
    Block,
    Compute,
    End,
    FlowBot,
    Inform,
    Request,
    Skill,
    Step,
    Webhook,
    slots_filled,
)


def lint(bot: FlowBot, file: str) -> Iterator[Finding]:
    marked = (read_utterance(phrase) for intent in bot.intents for phrase in intent.utterances)
    filled = {span.slot for phrase in marked for span in phrase.spans}
    yield from _unused_slots(bot, file, filled)
    filled.update(slot for _, block in bot.blocks() for slot in slots_filled(block))
    for skill, block in bot.blocks():
        if isinstance(block, Webhook):
            yield from _empty_arguments(skill, block, file, filled)
        yield from _idle_settings(skill, block, file)
    yield from _greedy_keywords(bot, file)


def _where(skill: Skill, block: Block, file: str) -> Place:
    return Place(file=file, element=f"skill {skill.name}, block {block.name}", line=block.line)


def _empty_arguments(
    skill: Skill, block: Webhook, file: str, filled: set[str]
) -> Iterator[Finding]:
    """No conversation shows this, since a mock's reply does not depend on the address."""
    for slot in dict.fromkeys(citation.slot for citation in citations(block.url)):
        if slot not in filled:
            yield Finding.at(
                _where(skill, block, file),
                "unfilled_placeholder",
                f"The webhook's address cites the slot {quote(slot)}, which nothing fills.",
                f"Fill it first, or correct its name. {name_hint(slot, filled)}",
                f"node:{skill.id_of(block.name)}",
                slot,
                also=(f"slot:{slot}",),
                error=True,
            )


def _idle_settings(skill: Skill, block: Block, file: str) -> Iterator[Finding]:
    match block:
        case Request(retry=[_, *_], attempts=1):
            key, reason = "retry", "the block asks only once"
        case Webhook(mock_messages=[_, *_], speaks=False):
            key, reason = "mock_messages", "speaks is false"
        case End(restart=True, transfer=None):
            key, reason = "restart", "the block has no transfer"
        case _:
            return
    yield Finding.at(
        _where(skill, block, file),
        "idle_setting",
        f"The setting `{key}` has no effect, as {reason}.",
        f"Change that, or remove `{key}`.",
        f"node:{skill.id_of(block.name)}",
        key,
    )


def _slots_read(block: Block) -> set[str]:
    routes = block.routes if isinstance(block, Step) else ()
    texts = [str(route.value) for route in routes]
    match block:
        case Request():
            texts += (*block.prompt, *block.retry)
        case Inform():
            texts += block.message
        case Compute():
            texts += (str(setting.value) for setting in block.set)
        case Webhook():
            texts.append(block.url)
    return {route.slot for route in routes} | {c.slot for text in texts for c in citations(text)}


def _unused_slots(bot: FlowBot, file: str, marked: set[str]) -> Iterator[Finding]:
    """A skill that is switched off still needs its slots. One that is read has its own finding."""
    blocks = [block for skill in bot.skills for block in skill.blocks]
    used = marked.union(*map(slots_filled, blocks), *map(_slots_read, blocks))
    for slot in bot.slots:
        if slot.name not in used:
            yield Finding.at(
                Place(file=file, element=f"slot {slot.name}", line=slot.line),
                "unused_slot",
                f"No block and no training phrase uses the slot {quote(slot.name)}.",
                "Ask for it in a request block, or remove it.",
                f"slot:{slot.name}",
            )


def _greedy_keywords(bot: FlowBot, file: str) -> Iterator[Finding]:
    """An included keyword outranks the classifier, so it takes other intents' paraphrases."""
    used = {skill.intent for skill in bot.enabled}
    intents = [intent for intent in bot.intents if intent.name in used]
    phrases = [(i.name, read_utterance(marked).text) for i in intents for marked in i.utterances]
    for intent in intents:
        for keyword in intent.includes:
            within = re.compile(rf"(?<!\w){re.escape(keyword)}(?!\w)", re.IGNORECASE)
            rivals = (pair for pair in phrases if pair[0] != intent.name and within.search(pair[1]))
            if rival := next(rivals, None):
                yield Finding.at(
                    Place(file=file, element=f"intent {intent.name}", line=intent.line),
                    "greedy_keyword",
                    f"The keyword {quote(keyword)} is also in {quote(rival[1])}, a phrase of the "
                    f"intent {quote(rival[0])}. Messages like that one start {quote(intent.name)}.",
                    "Make the keyword longer, or move it from includes to keywords.",
                    f"intent:{intent.name}",
                    keyword,
                )
