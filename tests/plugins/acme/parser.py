"""What an export promises. BotSIM plans its users, and judges the replies, by this."""

from pathlib import Path

import botsim_core as botsim
from botsim_core import Entity, Expr, Intent, Node, Place, Question, Say, Transition

from .export import read_bot


class ExportParser:
    def parse(self, source: Path) -> botsim.BotDesign:
        bot = read_bot(source)
        place = Place(file=source.name, element="fallback")
        sorry = (Say(texts=(bot.fallback,)),)
        intents, entities, nodes = [], [], [Node(id="$start", place=place)]
        routes = [
            Transition(id="$miss", source="$start", event="no_match", actions=sorry, place=place)
        ]
        # Ids come from the export's own names, so they are the same on every parse.
        for name, skill in bot.skills.items():
            place = Place(file=source.name, element=f"skill {name}")
            phrases = tuple(botsim.Utterance(text=text) for text in skill.phrases)
            values = tuple(botsim.EntityValue(value=value) for value in skill.values)
            ask = (Say(texts=(skill.question,)),)
            field = Question(id=f"{name}/?", slot=skill.slot, entity=name, prompt=ask, place=place)
            intents.append(Intent(id=name, utterances=phrases, place=place))
            entities.append(Entity(id=name, values=values, place=place))
            nodes.append(Node(id=name, dialog=name, questions=(field,), place=place))
            routes += [
                Transition(id=f"{name}/in", source="$start", intent=name, target=name, place=place),
                Transition(
                    id=f"{name}/reply",
                    source=name,
                    condition=Expr("answered"),
                    actions=(Say(texts=(skill.reply,)),),
                    move="end",
                    place=place,
                ),
            ]
        return botsim.BotDesign(
            name=bot.name,
            start="$start",
            intents=tuple(intents),
            entities=tuple(entities),
            nodes=tuple(nodes),
            transitions=tuple(routes),
        )
