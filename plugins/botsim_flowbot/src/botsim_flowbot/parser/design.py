"""Describing a bot as a `BotDesign`."""

from botsim_core import (
    NO_MATCH,
    SYSTEM_TYPES,
    BotDesign,
    DesignWarning,
    Entity,
    EntityValue,
    Intent,
    Node,
    Nouns,
    Place,
    Transition,
    Utterance,
    quote,
)
from botsim_flowbot.markup import read_utterance
from botsim_flowbot.parser.blocks import TRIGGERS, SkillGraph
from botsim_flowbot.parser.terms import messages
from botsim_flowbot.parser.transfers import REST, Transfers
from botsim_flowbot.records import DEFAULT_FALLBACK, SYSTEM_PREFIX, FlowBot, FlowIntent, Step

_NOUNS = Nouns(
    node="block",
    transition="route",
    dialog="skill",
    places=("route to", "next", "retry", "give_up", "on_error", "transfer", "fallback"),
)


def describe(bot: FlowBot, file: str) -> BotDesign:
    """Skills that are switched off are left out, with the intents that only they use."""
    transfers = Transfers(bot)
    fallback = Transition(
        id="fallback",
        source=REST,
        event=NO_MATCH,
        actions=messages(bot.fallback or (DEFAULT_FALLBACK,), "random"),
        implicit=not bot.fallback,
        place=Place(file=file, element="fallback"),
    )
    place = Place(file=file, element="between skills")
    nodes = [Node(id=REST, shares=(TRIGGERS,), waits=True, implicit=True, place=place)]
    transitions = [fallback]
    entity_of = {slot.name: slot.entity for slot in bot.slots}
    for skill in bot.enabled:
        graph = SkillGraph(skill, file, entity_of, transfers, fallback.actions)
        nodes += graph.nodes()
        transitions += graph.transitions()
    unused = {s.intent for s in bot.skills} - {s.intent for s in bot.enabled}
    intents = [_intent(i, file, entity_of) for i in bot.intents if i.name not in unused]
    wanted = {q.entity for node in nodes for q in node.questions}
    wanted.update(e for node in nodes for q in node.questions for e in q.also_fills.values())
    wanted.update(entity for intent in intents for entity in intent.slots.values())
    return BotDesign(
        name=bot.name,
        nouns=_NOUNS,
        start=REST,
        language=bot.language,
        intents=tuple(intents),
        entities=_entities(bot, file, wanted),
        nodes=tuple(nodes),
        transitions=tuple(transitions),
        warnings=tuple(
            DesignWarning(
                message=f"The skill {quote(skill.name)} is switched off, so it is not tested.",
                place=Place(file=file, element=f"skill {skill.name}", line=skill.line),
            )
            for skill in bot.skills
            if not skill.enabled
        ),
        unfilled=r"\{[^{}]+\}",
    )


def _intent(intent: FlowIntent, file: str, entity_of: dict[str, str]) -> Intent:
    phrases = [read_utterance(marked) for marked in intent.utterances]
    keywords = [Utterance(text=text) for text in (*intent.keywords, *intent.includes)]
    return Intent(
        id=intent.name,
        utterances=(*phrases, *keywords),
        slots={span.slot: entity_of[span.slot] for phrase in phrases for span in phrase.spans},
        literal=not phrases,
        place=Place(file=file, element=f"intent {intent.name}", line=intent.line),
    )


def _entities(bot: FlowBot, file: str, wanted: set[str]) -> tuple[Entity, ...]:
    """Return the bot's own entities, and the system types that it asks for or tests against."""
    routes = (r for _, block in bot.blocks() if isinstance(block, Step) for r in block.routes)
    wanted = wanted | {str(route.value) for route in routes if route.test.endswith("in_entity")}
    entities = {}
    for kind in sorted(SYSTEM_TYPES):
        if (name := SYSTEM_PREFIX + kind) in wanted:
            line = next((slot.line for slot in bot.slots if slot.entity == name), None)
            place = Place(file=file, element=f"entity {name}", line=line)
            entities[name] = Entity(id=name, system=kind, place=place)
    for entity in bot.entities:
        listed = [
            EntityValue(value=v.value, synonyms=(v.value, *v.synonyms)) for v in entity.values
        ]
        entities[entity.name] = Entity(
            id=entity.name,
            values=tuple(listed),
            patterns=entity.patterns,
            place=Place(file=file, element=f"entity {entity.name}", line=entity.line),
        )
    return tuple(entities.values())
