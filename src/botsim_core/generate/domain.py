"""The answers and mock replies that can steer a conversation down a planned branch."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice
from typing import Any

from botsim_core.api.client import Mock
from botsim_core.api.design import Call, Question, Say, Term
from botsim_core.api.ontology import Ontology, Sample
from botsim_core.design.entities import NUMERIC_TYPES
from botsim_core.design.index import Index
from botsim_core.design.operators import ORDERINGS, Parts, as_number, slots_read, subterms
from botsim_core.generate.guesses import hinted_system
from botsim_core.generate.hints import slot_topics
from botsim_core.generate.pattern_values import pattern_values
from botsim_core.generate.slot_uses import SlotUses
from botsim_core.generate.system_values import system_values
from botsim_core.symbolic.solver import Solver, between, boundaries
from botsim_core.symbolic.state import State
from botsim_core.symbolic.switches import CHAIN
from botsim_core.symbolic.unknowns import (
    Fact,
    Unknown,
    is_settled,
    satisfies,
)
from botsim_core.text.patterns import pattern_error
from botsim_core.text.seeds import seeded, stable_hash
from botsim_core.text.words import show

_ARITHMETIC = {"add", "subtract", "multiply", "number", *ORDERINGS}
# Enough different answers for any variation; a long list is not searched to its end.
_OPTIONS = 40
_KINDS = 12
_NONE: Any = object()
# The types of which a mock's text is, where the name of its slot says so.
_SHOWN = ("email", "phone", "zip", "first_name", "last_name", "city", "country", "address", "time")
_ZIPS = range(501, 99_951)


def design_terms(index: Index) -> Iterator[Term]:
    """Yield every condition and value in a design."""
    yield from (term for _, term in index.terms())
    for _, action in index.each_action():
        if isinstance(action, Say):
            yield from action.values.values()


def planned(sample: Sample) -> Any:
    """Return the value that the planner reckons with for an answer, or None if it knows none."""
    if sample.value is not None:
        return sample.value
    return Parts(sample.meaning) if isinstance(sample.meaning, dict) else sample.meaning


class PlannerDomain:
    """Offers the solver a user's answers, and the replies of mocks."""

    def __init__(self, index: Index, ontology: Ontology) -> None:
        self.index = index
        self.ontology = ontology
        self.uses = cache(SlotUses(index).of)
        self._text = cache(self._made_up_text)
        self._answers: dict[Hashable, list[Sample]] = {}
        self.examples = {
            (action.call, slot): value
            for _, action in index.each_action()
            if isinstance(action, Call)
            for slot, value in action.examples.items()
        }
        self._possible: dict[Hashable, Sequence[Any]] = {
            (action.call, (slot,)): values
            for _, action in index.each_action()
            if isinstance(action, Call)
            for slot, values in action.possible.items()
        }

    @cached_property
    def _numeric(self) -> set[str]:
        """The slots that the design calculates with."""
        found = (e for term in design_terms(self.index) for e in subterms(term))
        return {slot for e in found if e.op in _ARITHMETIC for slot in slots_read(e)}

    def controls(self, unknown: Unknown) -> bool:
        if unknown.origin != "user":
            return unknown.origin == "call"
        question = self.index.questions[unknown.source]
        valued = any(planned(sample) is not None for sample in self.ontology.samples(question))
        return len(unknown.path) == 1 and (valued or self._asks_for_zip(question))

    def _asks_for_zip(self, question: Question) -> bool:
        return self.index.vocabulary(question.entity).entity.system == "zip"

    def candidates(self, unknown: Unknown, facts: Sequence[Fact]) -> list[Any]:
        if unknown.origin == "user":
            answers = self.answers(self.index.questions[unknown.source], facts)
            return [sample.text if (v := planned(sample)) is None else v for sample in answers]
        if possible := self._possible.get((unknown.source, unknown.path)):
            return list(possible)
        default = self._default(unknown)
        if isinstance(default, list):
            held = [fact.other for fact in facts if fact.op == "contains" and fact.truth]
            fixed = [fact.other for fact in facts if fact.op == "eq" and fact.truth]
            return [*fixed, [*held, *default], held if default else [*held, "other"], None]
        ordered = any(fact.op in ORDERINGS for fact in facts)
        near = self._suggested(facts)
        values = [*near, default] if ordered else [*_flags(near), default, *near]
        return [*values, "other", 0, None]

    def _default(self, unknown: Unknown) -> Any:
        name = unknown.path[-1]
        example = self.examples.get((unknown.source, unknown.path[0]), _NONE)
        for member in unknown.path[1:]:
            example = example.get(member, _NONE) if isinstance(example, dict) else _NONE
        if example is not _NONE:
            return example
        if unknown.path[0] in self._numeric:
            return 100 + stable_hash(name) % 800
        return self._text(name)

    def _made_up_text(self, name: str) -> str:
        """Make up what a reply holds, by the name of its slot."""
        name, language = name.rpartition(".")[2], self.index.language
        system = hinted_system(slot_topics(name, language))
        found = system_values(system, seeded(name), 1, language) if system in _SHOWN else ()
        return found[0] if found else f"sample {name.replace('_', ' ')}"

    def _suggested(self, facts: Sequence[Fact]) -> list[Any]:
        if len(facts) > CHAIN and is_settled(facts):
            facts = facts[-1:]
        values = [v for v in (*boundaries(facts), *between(facts)) if v is not None]
        for fact in facts:
            other = str(fact.other)
            if fact.op == "matches" and pattern_error(other) is None:
                values += pattern_values(other, seeded(other), 2)
            elif fact.op == "in_entity":
                values += [s.value for s in self.ontology.entities.get(other, ())[:_OPTIONS]]
        # People seldom type a negative number, and not every platform reads one.
        return sorted(values, key=lambda value: (as_number(value) or 0) < 0)

    def answers(self, question: Question, facts: Sequence[Fact]) -> list[Sample]:
        """Return answers that fit `facts`. Those on a boundary come first."""
        key = (question.id, repr(facts))
        if key not in self._answers:
            samples = self.ontology.samples(question)
            if any(planned(sample) is not None for sample in samples):
                near = self.on_boundaries(question, facts)
                fitting = list(islice(self._fitting((*near, *samples), facts), _OPTIONS))
                self._answers[key] = (
                    fitting or list(self._fitting(self._spare(question), facts))[:1]
                )
            elif self._asks_for_zip(question):
                self._answers[key] = self._zip_codes(samples, facts)
            else:
                self._answers[key] = list(samples)
        return self._answers[key]

    def _fitting(self, samples: Iterable[Sample], facts: Sequence[Fact]) -> Iterator[Sample]:
        valued = ((sample, planned(sample)) for sample in samples)
        return (
            s for s, value in valued if value is not None and satisfies(self.index, value, facts)
        )

    def _spare(self, question: Question) -> tuple[Sample, ...]:
        ontology, slot = self.ontology, question.slot
        return (*ontology.alternatives.get(slot, ()), *ontology.absurd.get(slot, ()))

    def kinds(self, question: Question, facts: Sequence[Fact]) -> list[Any]:
        """Return one value of each kind of answer, if the design looks into them."""
        if not self.uses(question.slot).parts - {"whole"}:
            return []
        samples = (*self.ontology.samples(question), *self._spare(question))
        # Each of the team's own values is a kind of its own.
        firsts = {s.kind or s.text: planned(s) for s in reversed([*self._fitting(samples, facts)])}
        order = dict.fromkeys(s.kind or s.text for s in samples)
        return [firsts[kind] for kind in order if kind in firsts][:_KINDS]

    def _zip_codes(self, samples: Sequence[Sample], facts: Sequence[Fact]) -> list[Sample]:
        """A bot may order these as numbers or as text, so those that fit both ways are best."""
        near = (v for v in map(show, self._suggested(facts)) if v.isdecimal() and int(v) in _ZIPS)
        offered = dict.fromkeys([*samples, *(Sample(text=text.zfill(5)) for text in near)])
        fitting = [sample for sample in offered if satisfies(self.index, sample.text, facts)]
        bounds: list[tuple[Any, Fact]] = [(ORDERINGS[f.op], f) for f in facts if f.op in ORDERINGS]
        sure = [s for s in fitting if all(op(s.text, show(f.other)) is f.truth for op, f in bounds)]
        return sure or fitting

    def on_boundaries(self, question: Question, facts: Sequence[Fact]) -> list[Sample]:
        """Return valid answers that the constants in `facts` suggest, and that fit them."""
        vocabulary = self.index.vocabulary(question.entity)
        system = vocabulary.entity.system
        ordered = any(fact.op in ORDERINGS for fact in facts)
        wanted = [f for f in facts if ordered or f.truth or system in NUMERIC_TYPES]
        samples = []
        if any(question.slot in r for r in self.index.overlay.records):
            return []
        texts = [*map(show, self._suggested(wanted))]
        # A code keeps its zeros, though it equals the number without them.
        codes = [f.other for f in facts if f.op == "eq" and f.truth and isinstance(f.other, str)]
        texts = codes[:1] if codes and system in ("digits", "text") else texts
        if system == "email":
            # A condition may name a part of an address. The domain stays a reserved one.
            texts += [f"sam{t}.example.com" if "@" in t else f"{t}@example.com" for t in texts]
        refused = {show(f.other) for f in facts if f.op == "eq" and not f.truth}
        for text in dict.fromkeys(text for text in texts if text not in refused):
            whole_only = system in ("integer", "digits") and not text.lstrip("-").isdigit()
            value = None if whole_only or not text.strip() else vocabulary.value_of(text)
            if value is not None and satisfies(self.index, value, facts):
                write = self.index.language.writers.get("number")
                said = write(Decimal(text)) if write and isinstance(value, float) else text
                samples.append(Sample(text=said, value=value))
        return samples


class PlannerSolver(Solver):
    """Solves with the answers that users can give."""

    def __init__(self, domain: PlannerDomain) -> None:
        super().__init__(domain.index, domain, planning=True)
        self._domain = domain
        terms = (e for term in design_terms(self.index) for e in subterms(term))
        hidden = {slot for term in terms if term.op == "opaque" for slot in slots_read(term)}
        # No plan settles what only an opaque term reads, so a known reply is the best guess.
        self.unread_examples = [(c, s, v) for (c, s), v in domain.examples.items() if s in hidden]

    def kinds(self, unknown: Unknown, facts: Sequence[Fact]) -> Sequence[Any]:
        question = self.index.questions.get(unknown.source) if unknown.origin == "user" else None
        return self._domain.kinds(question, facts) if question else ()

    def is_unusual(self, unknown: Unknown, facts: Sequence[Fact]) -> bool:
        question = self.index.questions[unknown.source]
        if not (firsts := self._domain.ontology.samples(question)) or not firsts[0].kind:
            return False
        return all(
            s.kind not in ("", firsts[0].kind) for s in self._domain.answers(question, facts)
        )


def mocks_for(
    solver: PlannerSolver, state: State, *, known: bool = True
) -> dict[str, tuple[Mock, ...]]:
    """Return the replies that make each call behave as it did on the way to `state`.

    Without `known`, they hold nothing of what the team or a test case gave.
    """
    slots: dict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
    for unknown in sorted(state.facts, key=lambda u: len(u.path)):
        if unknown.origin != "call":
            continue
        holder = slots[unknown.source, unknown.count]
        for name in unknown.path[:-1]:
            if not isinstance(holder.get(name), dict):
                holder[name] = {}
            holder = holder[name]
        value = next(iter(solver.options(unknown, state.facts[unknown])), None)
        holder[unknown.path[-1]] = dict(value) if isinstance(value, Parts) else value
    for call, slot, value in solver.unread_examples if known else ():
        for use in range(len(state.calls.get(call, ()))):
            slots[call, use].setdefault(slot, value)
    for key, own in state.replies.items() if known else ():
        slots[key].update(own.slots)
    # A conversation that leaves its plan gets the team's replies all the same.
    usual = {c: (m,) for c, own in solver.replies.items() for when, m in own[::-1] if when is True}
    return usual | {
        call: tuple(Mock(slots=slots[call, n], error=error) for n, error in enumerate(errors))
        for call, errors in state.calls.items()
    }


def _flags(values: list[Any]) -> list[Any]:
    """A flag that is not true had better be false than anything else."""
    return [value for value in values if show(value).lower() in ("true", "false")]
