"""Conditions and references that do not fit the values which a parameter can have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from botsim_core import Finding, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.cx.parser.terms import parameter_slot
from botsim_dialogflow.cx.syntax import (
    Constant,
    Hole,
    Operation,
    Reference,
    Tree,
    parse_condition,
    parse_text,
    subtrees,
)
from botsim_dialogflow.shared.entity_types import MENTION, system_type

# The system types whose value is an object with an amount and a unit.
_MEASURES = ("sys.age", "sys.duration", "sys.temperature", "sys.unit-")
_PLAIN = frozenset("text number integer ordinal digits phone zip email url color city".split())
_ORDERS = ("<", "<=", ">", ">=")


def value_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    kinds = _entity_types(export, parts)
    for part in parts:
        trees = [parse_condition(text) for text in part.conditions]
        texts = (text for message in part.fulfillment.every_message() for text in message.wordings)
        trees += [p.tree for text in texts for p in parse_text(text) if isinstance(p, Hole)]
        for tree in dict.fromkeys(inner for whole in trees for inner in subtrees(whole)):
            yield from _of_tree(export, part, tree, kinds)


def _entity_types(export: Export, parts: Sequence[Part]) -> dict[str, str]:
    """Return the type of each parameter that has only one, and to which no preset gives a value."""
    kinds: dict[str, set[str]] = defaultdict(set)
    for field in (field for _, page in export.sheets() for field in page.form.parameters):
        kinds[parameter_slot(field.display_name)].add("" if field.is_list else field.entity)
    for parameter in (p for intent in export.intents.values() for p in intent.parameters):
        kinds[slot_name(parameter.id)].add("" if parameter.is_list else parameter.entity)
    for preset in (p for part in parts for p in part.fulfillment.set_parameter_actions):
        if preset.value is not None:
            kinds[parameter_slot(preset.parameter)].add("")
    return {name: min(own) for name, own in kinds.items() if len(own) == 1}


def _of_tree(export: Export, part: Part, tree: Tree, kinds: dict[str, str]) -> Iterator[Finding]:
    match tree:
        case Reference("session", (name, "original" | "resolved" as member)):
            if _is_plain(export, kinds.get(slot_name(name), "")):
                yield part.site.finding(
                    "wrong_scope",
                    f"It reads {tree.written}, but only an intent's parameter has .{member}.",
                    f"Write $session.params.{name}.",
                    slot_name(name),
                    explains=("slot_never_set", "unfilled_placeholder"),
                )
        case Operation(sign, (Reference("session", (name,), ()) as left, Constant(number))):
            kind = kinds.get(slot_name(name), "")
            if isinstance(number, bool) or not isinstance(number, int | float):
                return
            if kind.startswith(_MEASURES):
                problem, fix = "an amount with a unit", f"Compare {left.written}.amount."
            elif kind == "sys.any" and sign in _ORDERS:
                problem, fix = 'a text, by which "10" comes before "9"', "Give it @sys.number."
            else:
                return
            message = f"A condition compares {quote(name)} with a number, but @{kind} is {problem}."
            yield part.site.finding("bad_condition", message, fix, name)


def _is_plain(export: Export, kind: str) -> bool:
    """Tell whether the values of an entity type have no members."""
    if own := export.entities.get(kind):
        return not any(MENTION.search(entry.value) for entry in own.entities)
    return system_type(kind) in _PLAIN
