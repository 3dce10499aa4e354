"""Intents as nodes and transitions.

ES has no pages. A conversation stands at the intent that it last matched, and from there every
intent is in scope whose input contexts are active.
"""

from collections.abc import Iterator
from functools import partial

from attrs import evolve

from botsim_core import (
    NO_MATCH,
    Assign,
    BotDesign,
    Call,
    DesignWarning,
    Expr,
    Intent,
    Located,
    Node,
    Nouns,
    Place,
    Question,
    Term,
    Transition,
    quote,
)
from botsim_dialogflow.es.export import WELCOME, Export
from botsim_dialogflow.es.names import MOCK_LIFESPAN, asking_node, context_slot, outcome
from botsim_dialogflow.es.parser.contexts import Contexts, active
from botsim_dialogflow.es.parser.texts import Texts
from botsim_dialogflow.es.phrases import examples
from botsim_dialogflow.es.references import REFERENCE
from botsim_dialogflow.es.schema import IntentFile
from botsim_dialogflow.shared.entities import Entities

_START = "(start)"
_EVERYWHERE = "(agent)"
_NOUNS = Nouns(
    node="response",
    transition="path",
    slot="parameter",
    entity="entity type",
    dialog="intent",
    marks={"#": "context"},
)


def describe(export: Export, welcome: bool) -> BotDesign:
    graph = _Graph(export)
    # Of two fallback intents that could answer, the one with more input contexts does.
    intents = sorted(export.intents.values(), key=lambda i: i.fallback_intent * -len(i.needs))
    return BotDesign(
        name=export.agent.display_name or export.root.resolve().name,
        nouns=_NOUNS,
        start=_START,
        language=export.language,
        languages=export.languages,
        intents=tuple(graph.requests.values()),
        entities=Entities(export.entities).all(export.entities_used()),
        nodes=(
            Node(id=_START, inherits=(_EVERYWHERE,), implicit=True, place=Place(file="agent.json")),
            *(node for intent in export.intents.values() for node in graph.nodes(intent)),
        ),
        transitions=(
            *(transition for intent in intents for transition in graph.transitions(intent)),
            *graph.context_setters(),
        ),
        warnings=tuple(_warnings(export)),
        greeting=_greeting(export) if welcome else None,
        each_turn=graph.contexts.each_turn(),
        other_messages=tuple(
            say
            for i in export.intents.values()
            for say in Texts(export, i).others(partial(place, i))
        ),
        unfilled=REFERENCE,
    )


def _greeting(export: Export) -> str | None:
    """Return the welcome intent, if a user can say it and it does more than talk."""
    for intent in export.intents.values() if export.greeter is None else ():
        welcomes = any(event.endswith(WELCOME) for event in intent.event_names) and not intent.needs
        acts = intent.webhook_used or any(intent.outputs.values()) or _asks(intent)
        if welcomes and acts and intent.phrases and not intent.fallback_intent:
            return intent.name
    return None


def place(intent: IntentFile, part: Located | None = None, name: str = "") -> Place:
    element = f"intent {intent.name}, {name}" if name else f"intent {intent.name}"
    return Place(file=intent.file, line=part.line if part else None, element=element)


class _Graph:
    def __init__(self, export: Export) -> None:
        self.export = export
        self.contexts = Contexts(export)
        intents = export.intents.values()
        self._wordings = {i.name: _wordings(i) for i in intents}
        self._rivals = {i.name: self._with_more_contexts(i) for i in intents}
        self.requests: dict[str, Intent] = {
            i.name: evolve(examples(i, place(i)), unscoped=bool(self._rivals[i.name]))
            for i in intents
            if not i.fallback_intent and (i.phrases or not i.event_names)
        }
        self._followups = {i.name: outcome(e, i.needs) for i in intents if (e := _followup(i))}
        # The sets of input contexts that only a webhook can make active.
        output = {c for i in intents for c, lifespan in i.outputs.items() if lifespan > 0}
        spoken = (i for i in intents if i.phrases or i.fallback_intent)
        lacking = ([c for c in i.needs if c not in output] for i in spoken)
        self._by_webhook = {outcome("", contexts): contexts for contexts in lacking if contexts}

    def nodes(self, intent: IntentFile) -> Iterator[Node]:
        texts = Texts(self.export, intent)
        yield Node(
            id=intent.name,
            actions=(*self.contexts.on_match(intent), *self._calls(intent), *texts.replies()),
            inherits=(_EVERYWHERE,),
            final=True,
            place=place(intent, intent.response),
        )
        if _asks(intent):
            yield Node(
                id=asking_node(intent.name),
                questions=tuple(self._questions(intent, texts)),
                implicit=True,
                place=place(intent, intent.response),
            )

    def _calls(self, intent: IntentFile) -> Iterator[Call]:
        """A webhook may set contexts and raise any event. Chains of events are not followed."""
        if intent.webhook_used:
            last = intent.name in self._followups or intent.end_interaction
            outcomes = dict.fromkeys(() if last else (*self._followups.values(), *self._by_webhook))
            yield Call(call=intent.name, errors=tuple(outcomes), speaks=True, open=True)

    def _questions(self, intent: IntentFile, texts: Texts) -> Iterator[Question]:
        call = Call(call=asking_node(intent.name), speaks=True, open=True)
        calls = (call,) if intent.webhook_for_slot_filling else ()
        # Each turn of slot filling is a match of the intent.
        contexts = tuple(self.contexts.on_match(intent))
        entities = {slot: p.entity for slot, p in intent.parameters.items() if p.required}
        for slot, entity in entities.items():
            parameter = intent.parameters[slot]
            yield Question(
                id=f"{intent.name}/{slot}",
                slot=slot,
                entity=entity,
                prompt=(*contexts, *calls, texts.prompt(parameter)),
                also_fills={s: e for s, e in entities.items() if e not in (entity, "sys.any")},
                exclusive=True,
                place=place(intent, parameter, f"parameter {parameter.name}"),
            )

    def transitions(self, intent: IntentFile) -> Iterator[Transition]:
        name, where = intent.name, place(intent)
        target = asking_node(name) if _asks(intent) else name
        presets = tuple(Texts(self.export, intent).presets())
        if intent.fallback_intent or name in self.requests:
            yield Transition(
                id=name,
                source=_EVERYWHERE,
                intent=None if intent.fallback_intent else name,
                event=NO_MATCH if intent.fallback_intent else None,
                condition=self._eligible(intent),
                actions=presets,
                target=target,
                place=where,
            )
        if intent is self.export.greeter:
            yield Transition(
                id=f"{name}/{WELCOME}", source=_START, actions=presets, target=target, place=where
            )
        if name in self._followups:
            yield Transition(
                id=f"{name}/event",
                source=_EVERYWHERE,
                event=self._followups[name],
                actions=(
                    *_activate(intent.needs),
                    *(Assign(slot=slot) for slot in intent.parameters),
                    *presets,
                ),
                target=target,
                place=where,
            )
        if _asks(intent):
            yield Transition(
                id=f"{name}/filled",
                source=target,
                condition=Expr("answered"),
                target=name,
                implicit=True,
                place=where,
            )
        if intent.end_interaction:
            yield Transition(id=f"{name}/end", source=name, move="end", implicit=True, place=where)

    def _eligible(self, intent: IntentFile) -> Term:
        """An intent is promised nothing while one with more contexts shares a phrase with it."""
        rivals = [Expr("not", active(other.needs)) for other in self._rivals[intent.name]]
        return Expr("and", active(intent.needs), *rivals) if rivals else active(intent.needs)

    def _with_more_contexts(self, intent: IntentFile) -> list[IntentFile]:
        own, needs = self._wordings[intent.name], set(intent.needs)
        return [
            other
            for other in self.export.intents.values()
            if not own.isdisjoint(self._wordings[other.name]) and needs < set(other.needs)
        ]

    def context_setters(self) -> Iterator[Transition]:
        if any(intent.webhook_used for intent in self.export.intents.values()):
            for event, contexts in self._by_webhook.items():
                actions = _activate(contexts)
                yield Transition(
                    id=event, source=_EVERYWHERE, event=event, actions=actions, implicit=True
                )


def _asks(intent: IntentFile) -> bool:
    return any(parameter.required for parameter in intent.parameters.values())


def _followup(intent: IntentFile) -> str | None:
    """Return the event by which a webhook or a caller, not an integration, reaches an intent."""
    return next((event for event in intent.event_names if not event.endswith(WELCOME)), None)


def _activate(contexts: list[str]) -> tuple[Assign, ...]:
    return tuple(Assign(slot=context_slot(context), value=MOCK_LIFESPAN) for context in contexts)


def _wordings(intent: IntentFile) -> set[str]:
    phrases = () if intent.fallback_intent else intent.phrases
    return {p.text.strip(" .?!").casefold() for p in phrases}


def _warnings(export: Export) -> Iterator[DesignWarning]:
    for intent in export.ignored:
        message = f"The intent {quote(intent.name)} has the priority Ignore, so it is not tested."
        yield DesignWarning(message=message, place=place(intent))
    for intent in export.intents.values():
        if any(phrase.is_template for phrase in intent.user_says):
            message = "Training phrases in the retired template mode are left out."
            yield DesignWarning(message=message, place=place(intent))
        for conditional in (m for m in export.messages(intent) if m.condition):
            message = "A conditional response is left out."
            yield DesignWarning(message=message, place=place(intent, conditional))
    for path in sorted(export.root.glob("customSmalltalkResponses*.json")):
        message = "Built-in small talk is not tested."
        yield DesignWarning(message=message, place=Place(file=path.name))
