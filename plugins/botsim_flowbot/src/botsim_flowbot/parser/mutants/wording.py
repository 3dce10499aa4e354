"""Faults in what the bot says."""

from collections.abc import Iterator, Sequence

from botsim_core import Mutant, wrong_messages
from botsim_flowbot.markup import citations
from botsim_flowbot.parser.mutants.site import Site, replaced, without
from botsim_flowbot.records import Block, FlowBot, Inform, Request, Skill

_STRAY = "Something went wrong on our side."


def wording_mutants(site: Site, skill: Skill, block: Block, bot: FlowBot) -> Iterator[Mutant]:
    if isinstance(block, Inform):
        yield from _texts(site, "message", block.message, bot)
        yield from _messages(site, block)
    elif isinstance(block, Request):
        yield from _texts(site, "prompt", block.prompt, bot)
        retrying = site.at(elements=[f"transition:{skill.id_of(block.name)}/retry"])
        if block.retry and block.attempts > 1:
            yield from _texts(retrying, "retry", block.retry, bot)
            effect = "the prompt stands in for the retry"
            yield retrying.changed("retry_removed", effect, {"retry": None}, "wrong_message")
        for position, choice in enumerate(block.choices):
            effect, rest = f"{choice!r} is not offered", without(block.choices, position)
            yield retrying.changed("choice_removed", effect, {"choices": rest}, "wrong_message")


def fallback_mutants(root: Site, bot: FlowBot) -> Iterator[Mutant]:
    # A question that gives up says the fallback too.
    site = root.at(elements=["transition:fallback"])
    effect = "the fallback has other words"
    yield site.changed("fallback_replaced", effect, {"fallback": _STRAY}, "wrong_message", "crash")
    effect = "any message is taken for the nearest intent"
    lax = site.at(elements=(f"intent:{intent.name}" for intent in bot.intents))
    yield lax.changed("fallback_disabled", effect, {"threshold": 0}, "intent_confused")


def _texts(site: Site, key: str, texts: Sequence[str], bot: FlowBot) -> Iterator[Mutant]:
    slots = [slot.name for slot in bot.slots]
    for position, text in enumerate(texts):
        cited = {
            str(citation): citation.slot for citation in citations(text) if str(citation) in text
        }
        for operator, wrong, causes in wrong_messages(text, cited, slots, other=_STRAY):
            if key == "message" or operator != "message_negated":
                changes = {key: replaced(texts, position, wrong)}
                which = f"{key} {position + 1}" if len(texts) > 1 else key
                name = operator.replace("message", key)
                yield site.changed(name, f"its {which} is {wrong!r}", changes, *causes)


def _messages(site: Site, block: Inform) -> Iterator[Mutant]:
    for position, text in enumerate(block.message if block.mode == "all" else ()):
        rest = without(block.message, position)
        changes = {"message": rest} if rest else {"type": "compute", "message": None, "mode": None}
        effect = f"{text!r} is not said"
        yield site.changed("message_removed", effect, changes, "wrong_message", "silent")
