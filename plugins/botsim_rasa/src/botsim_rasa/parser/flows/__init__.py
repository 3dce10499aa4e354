"""Rasa Pro's flows as a design."""

from collections import defaultdict
from collections.abc import Iterator

from attrs import evolve

from botsim_core import (
    Action,
    Assign,
    BotDesign,
    DesignWarning,
    Graph,
    Index,
    Nouns,
    Transition,
    quote,
)
from botsim_rasa import names
from botsim_rasa.parser.dialogue import START
from botsim_rasa.parser.flows.answers import Answers
from botsim_rasa.parser.flows.conditions import value_term
from botsim_rasa.parser.flows.openings import Openings
from botsim_rasa.parser.flows.outline import Outline, closure
from botsim_rasa.parser.flows.repair import ASIDES, STARTS, Repair
from botsim_rasa.parser.flows.stack import Stack
from botsim_rasa.parser.flows.steps import Steps
from botsim_rasa.project import Project
from botsim_rasa.project.assistant import DEFAULTS, Assistant

# In a project that has stories too, the bot stays with the flows once one has begun.
_WITH_FLOWS = "(no flow)"
_NOUNS = Nouns(
    node="step",
    transition="branch",
    dialog="flow",
    call="action",
    places=("story", "rule", "form", "response", "action"),
)


def describe_flows(project: Project, assistant: Assistant, stories: BotDesign | None) -> BotDesign:
    """`stories` is the design of the project's rules and stories, if it has any."""
    outline, answers = Outline(assistant), Answers(project, assistant)
    chats = "IntentlessPolicy" in project.pipeline.policies
    stack = Stack(outline, has_policy_for_chitchat=chats)
    openings = Openings(project, outline)
    repair = Repair(outline, stack, answers, openings, _WITH_FLOWS if stories else START)
    steps, parts = Steps(outline, stack, answers, repair), repair.parts
    repair.add_beginnings()
    for flow in outline.flows:
        if flow.id not in (names.COLLECT, names.VALIDATE):
            repair.add_frame(flow)
            steps.add(flow)
    begun = {transition.target for transition in parts.transitions}
    for flow in assistant.own:
        if flow.is_pattern and flow.id not in (*begun, names.COLLECT, names.VALIDATE):
            repair.add_unraised(flow)
    greets = any(
        step.kind != "action" or assistant.is_custom(step.subject)
        for step in assistant.flows[names.SESSION].steps.values()
    )
    design = BotDesign(
        name=project.name,
        nouns=_NOUNS,
        start=START,
        language=project.pipeline.language,
        intents=tuple(parts.intents.values()),
        entities=tuple(answers.entities.values()),
        nodes=(evolve(parts.nodes[0], implicit=True), *parts.nodes[1:]),
        transitions=tuple(parts.transitions),
        warnings=(*(stories or project).warnings, *_unread(project, assistant)),
        opening=tuple(_opening(steps)),
        greeting=names.SESSION if greets and names.SESSION in parts.intents else None,
        each_turn=tuple(_each_turn(project, steps)),
        other_messages=tuple(steps.responses.unsent()),
        records=tuple(answers.records()),
        prompted=True,
    )
    return _without_idle_defaults(_joined(design, stories) if stories else design)


def _opening(steps: Steps) -> Iterator[Action]:
    for name, slot in steps.assistant.slots.items():
        if slot.initial is not None:
            yield Assign(slot=name, value=value_term(slot.initial))
    if steps.assistant.is_custom(names.SESSION_START):
        yield steps.results.call(names.SESSION_START)


def _each_turn(project: Project, steps: Steps) -> Iterator[Action]:
    for action in dict.fromkeys(mapping.action for mapping in project.domain.mappings):
        if steps.assistant.is_custom(action):
            yield steps.results.call(action, speaks=False)


def _unread(project: Project, assistant: Assistant) -> Iterator[DesignWarning]:
    config = project.files.config
    if config.get("additional_languages"):
        message = "Only the bot's default language is tested, and no `translation`."
        yield DesignWarning(message=message, place=config.place_of("additional_languages"))
    for flow in assistant.own:
        if flow.id == names.VALIDATE:
            message = (
                f"The project's own flow {quote(flow.id)} is not read. BotSIM uses Rasa's default "
                "in its place."
            )
            yield DesignWarning(message=message, place=flow.place)


def _joined(flows: BotDesign, stories: BotDesign) -> BotDesign:
    """A conversation may begin with either. An intent that starts a flow is that flow's."""
    own = {u.text for intent in flows.intents for u in intent.utterances}
    routed = {route.intent for route in stories.transitions}
    taken = {intent.id for intent in flows.intents}
    kept = [
        intent
        for intent in stories.intents
        if intent.id not in taken
        and (intent.id in routed or own.isdisjoint(u.text for u in intent.utterances))
    ]
    lost = {intent.id for intent in stories.intents} - {intent.id for intent in kept}
    nodes = (
        evolve(node, inherits=(*node.inherits, STARTS, ASIDES)) if node.id == START else node
        for node in stories.nodes
    )
    # A slot of a flow may have the name of one of Rasa's entities.
    clashing = {entity.id for entity in stories.entities}
    renamed = {e.id: f"{e.id} (slot)" if e.id in clashing else e.id for e in flows.entities}
    asking = (
        evolve(n, questions=tuple(evolve(q, entity=renamed[q.entity]) for q in n.questions))
        for n in flows.nodes
    )
    unsent = {say.place for say in stories.other_messages}
    return evolve(
        flows,
        intents=(*flows.intents, *kept),
        entities=(*(evolve(e, id=renamed[e.id]) for e in flows.entities), *stories.entities),
        nodes=(*nodes, *asking),
        transitions=(*(t for t in stories.transitions if t.intent not in lost), *flows.transitions),
        other_messages=tuple(say for say in flows.other_messages if say.place in unsent),
    )


def _without_idle_defaults(design: BotDesign) -> BotDesign:
    """Leave out what Rasa brings itself and nothing leads to."""
    reachable = Graph(Index(design)).reachable
    onward: dict[str, list[Transition]] = defaultdict(list)
    for route in design.transitions:
        if not (route.intent or route.event):
            onward[route.source].append(route)
    # A flow of the project's that nothing starts stays whole, so that only that is told of it.
    idle = [n.id for n in design.nodes if not (n.implicit or n.element in reachable)]
    behind = set(closure(idle, lambda name: [t.target for t in onward[name] if t.target]))
    behind -= {n.id for n in design.nodes if n.element in reachable}
    nodes = tuple(n for n in design.nodes if n.element in reachable or n.id in behind)
    gone = {n.id for n in design.nodes} - {n.id for n in nodes}
    transitions = tuple(
        t
        for t in design.transitions
        if t.element in reachable
        or not (t.implicit or t.source in gone)
        or (t.source in behind and t in onward[t.source])
    )
    emptied = {t.source for t in design.transitions} - {t.source for t in transitions}
    nodes = tuple(
        evolve(n, inherits=tuple(g for g in n.inherits if g not in emptied)) for n in nodes
    )
    asked = {q.entity for node in nodes for q in node.questions}
    heard = {t.intent for t in transitions}
    intents = tuple(i for i in design.intents if i.id in heard or not i.unscoped or not i.literal)
    entities = (e for e in design.entities if e.id in asked or e.place.file != DEFAULTS)
    return evolve(
        design, nodes=nodes, transitions=transitions, intents=intents, entities=tuple(entities)
    )
