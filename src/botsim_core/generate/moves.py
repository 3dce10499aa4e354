"""What a planned user can do at a point in the conversation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from botsim_core.api.design import NO_INPUT, NO_MATCH, Intent, Question, Utterance
from botsim_core.api.goal import Answer, UserAct
from botsim_core.api.ontology import Ontology, Sample
from botsim_core.design.index import Index
from botsim_core.design.operators import slots_read
from botsim_core.generate.domain import PlannerDomain, PlannerSolver, design_terms, planned
from botsim_core.generate.plausibility import Plausibility
from botsim_core.generate.team_mocks import team_mocks
from botsim_core.generate.values import NONSENSE
from botsim_core.symbolic.state import State, Stimulus
from botsim_core.symbolic.unknowns import SlotValue, Unknown
from botsim_core.text.words import words

# Phrases that fill different slots take different ways, but an intent can have very many.
_SIGNATURES = 12
_SUBSTITUTES = 25


class Move(NamedTuple):
    """A stimulus, and the acts that give it. Answers that are `open` are chosen later."""

    stimulus: Stimulus
    acts: tuple[UserAct, ...] = ()
    open: tuple[Unknown, ...] = ()


def phrase_act(index: Index, intent: Intent, utterance: Utterance) -> UserAct:
    """Return the act of saying a training phrase."""
    answers = []
    for span in utterance.spans:
        text = utterance.text[span.start : span.end].strip()
        value = index.vocabulary(intent.slots.get(span.slot, "")).value_of(text)
        answers.append(Answer(slot=span.slot, text=text, value=value))
    return UserAct(kind="intent", intent=intent.id, text=utterance.text, answers=tuple(answers))


class Moves:
    """Lists moves. An intent's moves are made once and shared."""

    def __init__(self, index: Index, ontology: Ontology) -> None:
        self.index = index
        self.ontology = ontology
        self.domain = PlannerDomain(index, ontology)
        self.plausibility = Plausibility(index, self.domain)
        self.solver = PlannerSolver(self.domain)
        self.solver.replies = team_mocks(index, self.domain)
        # By intent, and by the entity of the question that is open.
        self._requests: dict[tuple[str, str | None], list[Move]] = {}

    @cached_property
    def _tested(self) -> set[str]:
        return {slot for term in design_terms(self.index) for slot in slots_read(term)}

    def answer(self, state: State, depth: int) -> Move | None:
        """Answer the open questions, with values that later conditions will pin down."""
        if not state.asking or not all(self.ontology.samples(q) for q in state.asking):
            return None
        unknowns = tuple(Unknown("user", q.id, depth, (q.slot,), True) for q in state.asking)
        fills = tuple((unknown.path[0], SlotValue(unknown, "user")) for unknown in unknowns)
        return Move(Stimulus("answer", fills=fills), open=unknowns)

    def fixed_answer(self, state: State, depth: int, sample: Sample) -> Move | None:
        """Answer the first open question with `sample`."""
        move, slot = self.answer(state, depth), state.asking[0].slot
        if move is None:
            return None
        fills = ((slot, SlotValue(planned(sample), "user", sample.text)), *move.stimulus.fills[1:])
        answer = Answer(slot=slot, text=sample.text, value=sample.value)
        act = UserAct(kind="inform", answers=(answer,))
        return Move(Stimulus("answer", fills=fills), (act,), move.open[1:])

    def misses(self, state: State) -> Iterator[Move]:
        """Say nonsense, or nothing, for as long as the design has an answer to it."""
        node, question = self.index.nodes[state.node], state.question
        scope = self.index.scope(node, question)
        for event in (NO_MATCH, NO_INPUT):
            handlers = [t for h in scope for t in h.events.get(event, ())]
            made = state.misses[1] if state.misses[0] == event else 0
            if made > max((t.attempt or 0 for t in handlers), default=0) and not any(
                t.condition is not True for t in handlers
            ):
                continue
            if event == NO_INPUT and handlers:
                yield Move(Stimulus("no_input", text=""), (UserAct(kind="silence"),))
            elif event == NO_MATCH and (question or handlers) and self.nonsense(question):
                yield self.refusal(*self.nonsense(question))

    def nonsense(self, question: Question | None) -> Sequence[str]:
        """Return words that the bot must refuse. It may rightly pick a value out of a message."""
        if question is None:
            return NONSENSE
        vocabulary = self.index.vocabulary(question.entity)
        entity = vocabulary.entity
        if entity.system == "text" or not (entity.system or entity.values or entity.patterns):
            return ()
        if not vocabulary.patterns:
            return NONSENSE
        if any(vocabulary.may_occur_in(text) for text in NONSENSE):
            return ()
        return [text for text in NONSENSE if not any(map(vocabulary.matches_whole, text.split()))]

    def refusal(self, *texts: str) -> Move:
        return Move(Stimulus("no_match"), tuple(UserAct(kind="invalid", text=t) for t in texts))

    def requests(self, intent_id: str, question: Question | None) -> list[Move]:
        """Say an intent. At a question, phrases that could pass for an answer are left out."""
        key = intent_id, question.entity if question else None
        if key not in self._requests:
            if question is not None:
                self._requests[key] = self._no_answers(self.requests(intent_id, None), question)
            else:
                intent = self.index.intents.get(intent_id)
                self._requests[key] = self._group(intent) if intent else []
        return self._requests[key]

    def _no_answers(self, moves: list[Move], question: Question) -> list[Move]:
        vocabulary, language = self.index.vocabulary(question.entity), self.index.language
        result = []
        for move in moves:
            acts = tuple(a for a in move.acts[:20] if not vocabulary.may_occur_in(a.text, language))
            result.append(move._replace(acts=acts or move.acts))
        return result

    def _group(self, intent: Intent) -> list[Move]:
        """Group phrases by the slots that they fill, plain ones first."""
        phrases = [u for u in intent.utterances if u.text.strip()]
        own = [u for u in phrases if len(self.index.phrase_owners[words(u.text)]) == 1]
        acts = [phrase_act(self.index, intent, utterance) for utterance in own or phrases]
        groups: dict[str, list[UserAct]] = defaultdict(list)
        for act in sorted(acts, key=lambda act: len(act.answers)):
            if self._signature(act) in groups or len(groups) < _SIGNATURES:
                groups[self._signature(act)].append(act)
        for act in self._substitutes(intent, acts):
            groups.setdefault(self._signature(act), [act])
        return [self._request(intent, group) for group in groups.values()]

    def _signature(self, act: UserAct) -> str:
        return repr(sorted((a.slot, repr(self._planned(a))) for a in act.answers))

    def _planned(self, answer: Answer) -> object:
        return answer.value if answer.slot in self._tested else None

    def _request(self, intent: Intent, acts: list[UserAct]) -> Move:
        def is_plain(act: UserAct) -> bool:
            """No value hides in it unannotated, to fill a slot behind the plan's back."""
            marked = {answer.slot for answer in act.answers}
            rest = act.text
            for answer in act.answers:
                rest = rest.replace(answer.text, " ")
            vocabularies = [
                self.index.vocabulary(e) for s, e in intent.slots.items() if s not in marked
            ]
            return not any(v.closed and v.may_occur_in(rest) for v in vocabularies)

        fills = tuple((a.slot, SlotValue(self._planned(a), "user")) for a in acts[0].answers)
        plain = self.plausibility.plain(intent.id, [act for act in acts if is_plain(act)])
        return Move(Stimulus("intent", intent.id, fills), tuple(plain or acts))

    def _substitutes(self, intent: Intent, acts: list[UserAct]) -> Iterator[UserAct]:
        """Put each listed value in a phrase, for slots that conditions test."""
        for slot, entity in intent.slots.items():
            holders = [act for act in acts if any(a.slot == slot for a in act.answers)]
            vocabulary = self.index.vocabulary(entity)
            listed = vocabulary.closed or any(entry.value for entry in vocabulary.entity.values)
            if slot not in self._tested or not holders or not listed:
                continue
            act = min(holders, key=lambda act: len(act.answers))
            old = next(answer for answer in act.answers if answer.slot == slot)
            for sample in self.ontology.entities.get(entity, ())[:_SUBSTITUTES]:
                new = Answer(slot=slot, text=sample.text, value=sample.value)
                yield evolve(
                    act,
                    text=act.text.replace(old.text, new.text, 1),
                    answers=tuple(new if answer is old else answer for answer in act.answers),
                    source="generated",
                )
