"""Contexts as slots: one counts each context's lifespan down, and others hold its parameters."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from botsim_core import Action, Assign, Expr, If, Term, all_of
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.names import context_slot
from botsim_dialogflow.es.parser.texts import cited, is_set
from botsim_dialogflow.es.schema import IntentFile


def active(contexts: Iterable[str]) -> Term:
    return all_of(is_set(context_slot(context)) for context in contexts)


class Contexts:
    """Keeps track of only those context parameters that some text refers to."""

    def __init__(self, export: Export) -> None:
        self._export = export
        self._kept: dict[str, dict[str, None]] = defaultdict(dict)
        for intent in export.intents.values():
            for _, reference in cited(export, intent):
                if reference.owner in export.contexts:
                    self._kept[reference.owner][reference.name] = None

    def each_turn(self) -> tuple[Action, ...]:
        """A lifespan of 0 is a context's last turn. Its values outlast any slot filling."""
        ticks = []
        for slot in map(context_slot, self._export.contexts):
            left = Expr("slot", slot)
            fewer = Expr("if", Expr("gt", left, 0), Expr("subtract", left, 1), None)
            ticks.append(Assign(slot=slot, value=fewer))
        slots = {slot for intent in self._export.intents.values() for slot in intent.parameters}
        forget: list[Action] = [Assign(slot=slot) for slot in sorted(slots)]
        for context, names in self._kept.items():
            cleared = tuple(Assign(slot=context_slot(context, name)) for name in names)
            forget.append(If(condition=active([context]), otherwise=cleared))
        return (*ticks, If(condition=Expr("answered"), then=tuple(forget)))

    def on_match(self, intent: IntentFile) -> Iterator[Action]:
        """Set an intent's output contexts, and copy its values to every context that is active."""
        if intent.response.reset_contexts:
            yield from (Assign(slot=context_slot(context)) for context in self._export.contexts)
        for context, lifespan in intent.outputs.items():
            yield Assign(slot=context_slot(context), value=lifespan if lifespan > 0 else None)
        for context, names in self._kept.items():
            for name in (name for name in names if name in intent.parameters):
                copy = Assign(slot=context_slot(context, name), value=Expr("slot", name))
                yield If(condition=Expr("and", active([context]), is_set(name)), then=(copy,))
