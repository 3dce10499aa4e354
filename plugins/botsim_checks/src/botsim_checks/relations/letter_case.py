"""The same words in another letter case get the same outcome."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice

from attrs import evolve

from botsim_checks.relations.variants import MISHEARD, changes, ending_with, share
from botsim_core import (
    Context,
    Finding,
    Goal,
    GoalMaterial,
    Kind,
    Traits,
    UserAct,
    Variant,
    counted,
    normalise,
    quote,
    words,
)

_CAUSE = "case_sensitive"


class LetterCase:
    """Says requests in capitals or with none, and listed values in lower case, as users do."""

    def __init__(self, context: Context) -> None:
        assert context.design is not None
        self.design = design = context.design
        self.intents = {intent.id: intent for intent in design.intents}
        self.entities = {entity.id: entity for entity in design.entities}
        self.asks_for = {q.id: q.entity for node in design.nodes for q in node.questions}

    def goals(self, material: GoalMaterial) -> Iterator[Goal]:
        planned, numbers = material.planned, count(1)
        for found, least in ((self._requests(planned), 2), (self._answers(planned), 1)):
            for goal, at, act in islice(found, share(planned, 1, least)):
                yield ending_with(goal, at, act, f"case-{next(numbers)}")

    def _requests(self, planned: Sequence[Goal]) -> Iterator[tuple[Goal, int, UserAct]]:
        """A label is taken only as written, and a phrase of two intents may go to either."""
        owners = Counter(
            phrase for i in self.design.intents for phrase in {words(u.text) for u in i.utterances}
        )
        done: set[str] = set()
        for goal in planned:
            probe = goal.probe
            if probe is None or probe.intent in done or self.intents[probe.intent].literal:
                continue
            act = goal.agenda[-1]
            cases = (str.lower, str.upper) if len(done) % 2 else (str.upper, str.lower)
            texts = (case(act.text) for case in cases)
            # Some letters do not come back from a change of case, such as the Turkish dotless i.
            text = next((t for t in texts if t != act.text and words(t) == words(act.text)), None)
            if text and not act.answers and owners[words(text)] == 1:
                done.add(probe.intent)
                yield goal, len(goal.agenda) - 1, evolve(act, text=text)

    def _answers(self, planned: Sequence[Goal]) -> Iterator[tuple[Goal, int, UserAct]]:
        """Capitals may be what tells a code such as "IN" or "US" from a word, so those stay."""
        listed = {
            entity.id: {w for v in entity.values for w in v.wordings if w.istitle() and len(w) > 2}
            for entity in self.design.entities
            if not entity.learnt
        }
        for goal in (goal for goal in planned if goal.strict):
            for at, act in enumerate(goal.agenda):
                entity = self.asks_for.get(act.question or "", "")
                if act.kind != "inform" or len(act.answers) != 1 or act.answers[0].value is None:
                    continue
                text = act.answers[0].text
                if text in listed.get(entity, ()) and normalise(text) == normalise(text.lower()):
                    del listed[entity]
                    answer = evolve(act.answers[0], text=text.lower())
                    yield goal, at, evolve(act, answers=(answer,))

    def check_variants(self, variants: Sequence[Variant], traits: Traits) -> Iterator[Finding]:
        missed = []
        for change in () if traits.stand_in else changes(variants):
            for fault in change.faults:
                if fault.cause in MISHEARD:
                    missed.append(change)
                elif fault.cause == "entity_missed":
                    entity = self.entities[
                        self.asks_for[change.variant.goal.agenda[-1].question or ""]
                    ]
                    yield change.shown_in(
                        Finding.at(
                            entity.place,
                            _CAUSE,
                            f"The bot takes a value of the entity {quote(entity.id)} only with its "
                            f"capitals. {change}",
                            f"Compare answers with the values of {quote(entity.id)} in one letter "
                            "case.",
                            entity.element,
                            fault.value,
                            explains=(fault.cause,),
                        )
                    )
        if missed:
            first, *others = (self.intents[c.variant.goal.agenda[-1].intent or ""] for c in missed)
            more = f" The same goes for {counted(len(others), 'other intent')}." if others else ""
            finding = Finding.at(
                first.place,
                _CAUSE,
                f"Letter case decides whether the bot takes the intent {quote(first.id)}. "
                f"{missed[0]}{more}",
                "Put each message into lower case before it is matched, or in the model's "
                "pipeline.",
                first.element,
                also=tuple(Kind.INTENT.of(intent.id) for intent in others),
            )
            # One change mends all intents, whichever of them a run happens to try.
            yield missed[0].shown_in(evolve(finding, key="requests", count=len(missed)))
