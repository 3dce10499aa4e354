"""A request that names a value by its synonym gets the same outcome."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from attrs import evolve

from botsim_checks.relations.variants import MISHEARD, Change, changes, ending_with, share
from botsim_core import (
    Context,
    Entity,
    Expr,
    Finding,
    Goal,
    GoalMaterial,
    Kind,
    Term,
    Traits,
    UserAct,
    Variant,
    normalise,
    quote,
    words,
)


class Synonyms:
    """Answers already try synonyms, so this puts them in requests, where a model must find them."""

    def __init__(self, context: Context) -> None:
        assert context.design is not None
        self.design = design = context.design
        self.intents = {intent.id: intent for intent in design.intents}
        self.entities = {entity.id: entity for entity in design.entities}

    def goals(self, material: GoalMaterial) -> Iterator[Goal]:
        found = islice(self._requests(material.planned), share(material.planned, 1, 2))
        for number, (goal, act) in enumerate(found, 1):
            yield ending_with(goal, len(goal.agenda) - 1, act, f"synonym-{number}")

    def _requests(self, planned: Sequence[Goal]) -> Iterator[tuple[Goal, UserAct]]:
        """Yield one for each slot of each intent, in words that are no training phrase."""
        trained = {words(u.text) for intent in self.design.intents for u in intent.utterances}
        others = {e.id: _other_wordings(e) for e in self.design.entities if not e.learnt}
        done: set[tuple[str, str]] = set()
        for goal in planned:
            if goal.probe is None or len((act := goal.agenda[-1]).answers) != 1:
                continue
            intent, answer = self.intents[goal.probe.intent], act.answers[0]
            if (key := (intent.id, answer.slot)) in done or act.text.count(answer.text) != 1:
                continue
            wordings = others.get(intent.slots.get(answer.slot, ""), {})
            for synonym in wordings.get(normalise(answer.text), ()):
                if words(text := act.text.replace(answer.text, synonym)) not in trained:
                    done.add(key)
                    yield goal, evolve(act, text=text, answers=(evolve(answer, text=synonym),))
                    break

    def check_variants(self, variants: Sequence[Variant], traits: Traits) -> Iterator[Finding]:
        reported: set[str] = set()
        for change in () if traits.stand_in else changes(variants):
            act = change.variant.goal.agenda[-1]
            answer, intent = act.answers[0], self.intents[act.intent or ""]
            entity = self.entities[intent.slots[answer.slot]]
            if entity.id not in reported and self._went_elsewhere(change, answer.slot):
                reported.add(entity.id)
                yield change.shown_in(
                    Finding.at(
                        entity.place,
                        "synonym_differs",
                        f"In a request for the intent {quote(intent.id)}, the bot does not treat "
                        f"{quote(answer.text)} as the value {quote(str(answer.value))} of the "
                        f"entity {quote(entity.id)}. {change}",
                        f"Look for each synonym of {quote(entity.id)} in requests too, and go on "
                        "with the value that it stands for, not with the user's own word.",
                        entity.element,
                        answer.text,
                    )
                )

    def _went_elsewhere(self, change: Change, slot: str) -> bool:
        """Other words alone prove nothing, and nor does a branch that the slot has no say in."""
        if any(fault.cause in MISHEARD for fault in change.faults):
            return True
        new = set(change.variant.episode.covered) - set(change.variant.original.covered)
        asked = (q for node in self.design.nodes for q in node.questions if q.slot == slot)
        routes = (t for t in self.design.transitions if _reads(t.condition, slot))
        return any(q.element in new for q in asked) or any(
            Kind.TRANSITION.of(route.id) in new for route in routes
        )


def _reads(term: Term, slot: str) -> bool:
    if not isinstance(term, Expr):
        return False
    return term == Expr("slot", slot) or any(_reads(arg, slot) for arg in term.args)


def _other_wordings(entity: Entity) -> dict[str, list[str]]:
    """Return, for each wording, the others of its value. One that two values have is left out."""
    meanings = Counter(w for entry in entity.values for w in set(map(normalise, entry.wordings)))
    result: dict[str, list[str]] = {}
    for entry in (entry for entry in entity.values if entry.value):
        own = [text for text in entry.wordings if meanings[normalise(text)] == 1]
        for text in own:
            result[normalise(text)] = [other for other in own[:8] if words(other) != words(text)]
    return result
