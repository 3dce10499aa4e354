"""Turning the original's files into a `loose` design."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import evolve

from botsim_core import (
    NO_MATCH,
    Assign,
    BotDesign,
    BotsimError,
    DesignWarning,
    Entity,
    Expr,
    Intent,
    Node,
    Nouns,
    Question,
    Say,
    Term,
    Transition,
    Utterance,
    quote,
)
from botsim_original.act_names import CRASH, FALLBACK, MENU, OPENER, SUCCESS
from botsim_original.parser.acts import Dialog, Request, read_dialogs
from botsim_original.parser.layout import Layout, find_layout
from botsim_original.parser.scripts import Scripts
from botsim_original.parser.values import Values

_START = "(start)"
_SHARED = (MENU, FALLBACK)
_WORD_BREAK = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")
_NOUNS = Nouns(node="step")


class OriginalParser:
    """Reads a test's folder."""

    # An act map leaves these open, so lint cannot find them.
    replaces = ("no_retry", "dead_end", "loop")

    def __init__(self, language: str = "en") -> None:
        self.language = language

    def parse(self, source: Path) -> BotDesign:
        if (layout := find_layout(source)) is None:
            raise BotsimError(
                f"{source} has no dialog_act_map.revised.json or dialog_act_map.json. Give the "
                "folder that holds it, or that holds conf/."
            )
        return evolve(_Builder(layout).design(), language=self.language)


def _as(act: str, says: Iterable[Say]) -> tuple[Say, ...]:
    return tuple(evolve(say, act=act) for say in {say.texts: say for say in says}.values())


def _way(source: str, target: str, condition: Term = True, *actions: Assign) -> Transition:
    name = f"{source} > {target}"
    return Transition(
        id=name, source=source, target=target, condition=condition, actions=actions, implicit=True
    )


class _Builder:
    """In each dialog, any question or the success may follow the opening, and any answer."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.dialogs = [dialog for dialog in read_dialogs(layout) if any(dialog.acts.values())]
        self.values = Values(layout)
        self.scripts = Scripts(layout, self.dialogs, self.values)
        self.entities: dict[str, Entity] = {}
        self.nodes: list[Node] = []
        self.ways: list[Transition] = []
        self.warnings: list[DesignWarning] = []

    def design(self) -> BotDesign:
        menu, fallback = (
            _as(act, (say for dialog in self.dialogs for say in dialog.acts.get(act, ())))
            for act in _SHARED
        )
        place = evolve(self.dialogs[0].place, element="request_intent")
        self.nodes.append(Node(id=_START, actions=menu, place=place))
        self._refuse(_START, fallback)
        for dialog in self.dialogs:
            self._add(dialog)
        scripts = self.scripts.read()
        spoken = {script.intent for script in scripts}
        intents = tuple(self._intents(spoken))
        return BotDesign(
            name=self.layout.root.resolve().name,
            nouns=_NOUNS,
            start=_START,
            intents=intents,
            entities=tuple(self.entities.values()),
            nodes=tuple(self.nodes),
            transitions=tuple(self.ways),
            warnings=(*self.warnings, *self.scripts.warnings),
            loose=True,
            scripts=scripts,
        )

    def _intents(self, spoken: set[str]) -> Iterator[Intent]:
        """Where the folder has utterances, a dialog without any is one that others lead to."""
        phrases = self.scripts.phrases
        by_name = not spoken and not any(phrases.values())
        for dialog in self.dialogs:
            texts = [_WORD_BREAK.sub(" ", dialog.name)] if by_name else phrases[dialog.name]
            if by_name or not (texts or dialog.name in spoken):
                fate = "its name is said in their place" if by_name else "it is not asked for"
                message = (
                    f"The dialog {quote(dialog.name)} has no utterances in goals_dir, so {fate}."
                )
                self.warnings.append(DesignWarning(message=message, place=dialog.place))
            yield Intent(
                id=dialog.name,
                utterances=tuple(Utterance(text=text) for text in texts),
                literal=by_name,
                place=self.scripts.place(dialog),
            )

    def _add(self, dialog: Dialog) -> None:
        name, acts, place = dialog.name, dialog.acts, dialog.place
        named = (OPENER, SUCCESS, CRASH, *_SHARED)
        others = [a for a in acts if a not in named and not a.startswith(("request_", "NER_error"))]
        says = (
            *_as(OPENER, acts.get(OPENER, ())),
            *_as("small_talk", (say for act in others for say in acts[act])),
            *_as(CRASH, acts.get(CRASH, ())),
        )
        hub, end = f"{name}/(next)", f"{name}/(success)"
        self.nodes.append(Node(id=name, dialog=name, actions=says, place=place))
        self.nodes.append(Node(id=hub, dialog=name, implicit=True, place=place))
        self.ways.append(Transition(id=name, source=_START, intent=name, target=name, place=place))
        self.ways.append(_way(name, hub))
        retries = (say for act in acts if act.startswith("NER_error") for say in acts[act])
        self._refuse(hub, _as("retry", retries))
        for request in dialog.requests():
            self._ask(dialog, request, hub)
        self.ways.append(_way(hub, end))
        success = _as(SUCCESS, acts.get(SUCCESS, ()))
        place = evolve(place, element=f"{name}.{SUCCESS}")
        self.nodes.append(Node(id=end, dialog=name, actions=success, final=True, place=place))
        if not success:
            message = (
                f"The dialog {quote(name)} has no {SUCCESS}, so no conversation can prove that it "
                "works."
            )
            self.warnings.append(DesignWarning(message=message, place=place))

    def _ask(self, dialog: Dialog, request: Request, hub: str) -> None:
        entity = self.values.entity(dialog.name, request)
        if self.entities.get(entity.id, entity) != entity:
            entity = evolve(entity, id=f"{dialog.name}/{request.slot}")
        self.entities[entity.id] = entity
        node = f"{dialog.name}/{request.slot}"
        place = evolve(dialog.place, element=f"{dialog.name}.request_{request.key}")
        question = Question(
            id=f"{node}?",
            slot=request.slot,
            entity=entity.id,
            prompt=request.prompts,
            replies=self.values.sentences(request),
            place=place,
        )
        self.nodes.append(Node(id=node, dialog=dialog.name, questions=(question,), place=place))
        self.ways.append(_way(hub, node, Expr("opaque", f"the bot asks for {request.slot}")))
        self.ways.append(_way(node, hub, Expr("answered"), Assign(slot=request.slot)))
        if not (entity.values or entity.patterns or entity.system):
            message = f"No answer is known for {quote(request.slot)}. List some in the ontology."
            self.warnings.append(DesignWarning(message=message, place=place))

    def _refuse(self, source: str, says: tuple[Say, ...]) -> None:
        way = Transition(id=f"{source} refuses", source=source, event=NO_MATCH, implicit=True)
        self.ways += [evolve(way, actions=says)] if says else []
