"""The checks that every parser's design must pass."""

from collections import Counter

from botsim_core.design.model import BotDesign
from botsim_core.errors import BotsimError
from botsim_core.serial import name_hint


def check_design(design: BotDesign, where: str) -> BotDesign:
    """Refuse a design that cannot be walked. References that dangle are for lint to report."""
    nodes = [node.id for node in design.nodes]
    questions = [question.id for node in design.nodes for question in node.questions]
    for kind, ids in {
        "intent": [intent.id for intent in design.intents],
        "entity": [entity.id for entity in design.entities],
        "node or question": nodes + questions,
        "transition": [transition.id for transition in design.transitions],
    }.items():
        if twice := [name for name, count in Counter(ids).items() if count > 1]:
            raise BotsimError(f"{where}: more than one {kind} has the id {twice[0]!r}.")
    if design.start not in nodes:
        hint = name_hint(design.start, nodes)
        raise BotsimError(f"{where}: the start node {design.start!r} does not exist. {hint}")
    return design
