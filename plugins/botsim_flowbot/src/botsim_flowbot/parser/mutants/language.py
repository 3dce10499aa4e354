"""Faults in what the bot understands."""

from collections.abc import Iterator

from botsim_core import Mutant, wrong_patterns
from botsim_flowbot.parser.mutants.site import Site, questions_for, replaced, without
from botsim_flowbot.records import FlowBot, FlowEntity

_MISHEARD = ("intent_missed", "intent_confused")


def entity_mutants(root: Site, bot: FlowBot) -> Iterator[Mutant]:
    questions = {slot.name: questions_for(bot, {slot.name}) for slot in bot.slots}
    for position, slot in enumerate(bot.slots):
        if questions[slot.name] and slot.entity != "sys.text":
            elements = (f"entity:{slot.entity}", *questions[slot.name])
            site = root.item("slots", position, f"slot {slot.name}", *elements)
            yield site.changed(
                "check_removed", "it takes any text", {"entity": None}, "entity_wrong"
            )
    for position, entity in enumerate(bot.entities):
        asking = (q for s in bot.slots if s.entity == entity.name for q in questions[s.name])
        label, element = f"entity {entity.name}", f"entity:{entity.name}"
        site = root.item("entities", position, label, element, *asking)
        yield from _values(site, entity)
        for number, pattern in enumerate(entity.patterns):
            for operator, wrong, causes in wrong_patterns(pattern):
                changes = {"patterns": replaced(entity.patterns, number, wrong)}
                yield site.changed(operator, f"{pattern} is {wrong}", changes, *causes)


def _values(site: Site, entity: FlowEntity) -> Iterator[Mutant]:
    for position, entry in enumerate(entity.values):
        rest = without(site.mapping["values"], position)
        effect = f"{entry.value!r} is not listed"
        yield site.changed("value_removed", effect, {"values": rest}, "entity_missed")
        here = site.item("values", position, f"value {entry.value}")
        for number, synonym in enumerate(entry.synonyms):
            others = without(entry.synonyms, number)
            effect = f"{synonym!r} is no synonym"
            yield here.changed("synonym_removed", effect, {"synonyms": others}, "entity_missed")
            if rest:
                stolen = {"value": rest[0]["value"], "synonyms": [synonym]}
                values = [stolen, *site.mapping["values"]]
                effect = f"{synonym!r} stands for {stolen['value']}"
                yield site.changed("synonym_moved", effect, {"values": values}, "entity_wrong")


def intent_mutants(root: Site, bot: FlowBot) -> Iterator[Mutant]:
    """Keywords are rules, so only the mutants of `utterances` are left to a classifier's luck."""
    used = {skill.intent for skill in bot.enabled}
    for position, intent in enumerate(bot.intents):
        if intent.name not in used:
            continue
        site = root.item("intents", position, f"intent {intent.name}", f"intent:{intent.name}")
        for key in ("utterances", "keywords", "includes"):
            texts, learnt = getattr(intent, key), key == "utterances"
            for number, text in enumerate(texts):
                operator = "phrase_removed" if learnt else "keyword_removed"
                changes = {key: without(texts, number)}
                yield site.changed(
                    operator, f"{text!r} is gone", changes, *_MISHEARD, phrases=learnt
                )
        thieves = (n for n, i in enumerate(bot.intents) if i.name in used and i is not intent)
        if intent.utterances and (thief := next(thieves, None)) is not None:
            phrase, *rest = intent.utterances
            intents = list(root.mapping["intents"])
            intents[position] = {**intents[position], "utterances": rest}
            stolen = [*bot.intents[thief].utterances, phrase]
            intents[thief] = {**intents[thief], "utterances": stolen}
            effect = f"{phrase!r} trains {bot.intents[thief].name}, not {intent.name}"
            both = (*site.elements, f"intent:{bot.intents[thief].name}")
            yield root.at(elements=both).changed(
                "phrase_moved", effect, {"intents": intents}, "intent_confused", phrases=True
            )
