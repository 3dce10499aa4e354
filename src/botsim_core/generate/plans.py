"""Which conversations a run needs: every route, boundary, value, retry and chain of intents."""

import random
from collections.abc import Hashable, Iterator, Mapping
from itertools import pairwise
from typing import Literal

from attrs import evolve, field, frozen

from botsim_core.api.design import Question
from botsim_core.api.element import Element, Kind
from botsim_core.api.goal import Goal
from botsim_core.api.ontology import Ontology, Sample
from botsim_core.api.settings import GoalSettings
from botsim_core.design.graph import Graph
from botsim_core.design.operators import ORDERINGS
from botsim_core.generate.agendas import Drawing
from botsim_core.generate.completion import PlanCompleter
from botsim_core.generate.domain import mocks_for
from botsim_core.generate.moves import Move, Moves
from botsim_core.generate.ontology import KNOWN
from botsim_core.generate.search import Search
from botsim_core.generate.search_nodes import Expander, SearchNode, Target
from botsim_core.generate.values import sample_of
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.unknowns import Unknown
from botsim_core.text.words import normalise

# Of a pattern or a system type, a few values show as much as many.
_GENERATED_VALUES = 3
_MORE_TRIES = 3


@frozen(eq=False)
class Plan:
    """A conversation whose phrases and free values are still to be drawn."""

    end: SearchNode
    kind: Literal["flow", "chain", "probe"] = "flow"
    finish: bool = True
    trapped: bool = False
    worded: bool = False
    strict: bool = False
    trial: str = ""
    # Its mock replies are all made up.
    made_up: bool = False
    pinned: Mapping[Unknown, Sample] = field(factory=dict)


class Planner:
    """Searches a design once, and makes plans and goals from what it found."""

    # The phrases and values that must be tried, however many there are.
    texts: frozenset[str] = frozenset()

    def __init__(self, graph: Graph, ontology: Ontology, settings: GoalSettings) -> None:
        self.index = graph.index
        self.ontology = ontology
        self.settings = settings
        self.moves = Moves(self.index, ontology)
        self.domain, self.solver = self.moves.domain, self.moves.solver
        self.search = Search(graph, SymbolicExecutor(self.index, solver=self.solver), self.moves)
        self.search.explore()
        self.completer = PlanCompleter(self.search)

    def plans(self) -> list[Plan]:
        """Return the flow and chain plans, those that cover most first."""
        routes = self.routes()
        return [*routes, *self._boundaries(routes), *self._values(), *self.chains()]

    def questions_met(self) -> Mapping[str, SearchNode]:
        """Return the best point for each question that the plans may come to."""
        return self.search.asked

    def through(self, place: str) -> Plan | None:
        """Return a plan that passes a question and answers it, or that passes the start node."""
        if point := self.search.asked.get(place):
            return next(self.after(point, self.moves.answer(point.state, point.depth)), None)
        start = self.index.design.start
        point = self.search.best.get(Kind.NODE.of(start)) if place == start else None
        return Plan(point, finish=False) if point and point.goes_on else None

    def finished(self, point: SearchNode) -> Plan:
        """Return a plan that goes on from a point to an end."""
        end, trapped = self.completer.complete(point)
        # With no known answer the user still tries to finish, so that the episode says why not.
        question = end.state.question
        finish = trapped or question is None or not self.ontology.samples(question)
        return Plan(end, finish=finish, trapped=trapped)

    def routes(self) -> list[Plan]:
        """Deep points go first, since the way to them covers the shallow ones."""
        wanted: dict[SearchNode, list[Target]] = {}
        for target, point in self.search.best.items():
            wanted.setdefault(point, []).append(target)
        passed: set[SearchNode] = set()
        plans = []
        for point in sorted(wanted, key=lambda point: -point.depth):
            if point not in passed:
                plan = self.finished(point)
                passed.update(plan.end.trail())
                if plan.end.depth or plan.end.path.said or plan.end.state.ended:
                    plans.append(plan)
        covered: set[Target] = set()
        novel, repeated = [], []
        for plan in sorted(plans, key=lambda plan: (plan.end.uncertainty, -plan.end.depth)):
            points = plan.end.trail()
            targets = {target for point in points for target in point.targets()}
            parts = {target for target in targets - covered if isinstance(target, Element)}
            if parts:
                novel.append(plan)
            elif not targets <= covered:
                repeated.append(plan)
            covered |= targets
        # Other phrases, values and replies may make a guess come true where the first ones did not.
        guesses = [plan for plan in novel if plan.end.uncertainty]
        unlike = [evolve(plan, made_up=True) for plan in guesses]
        return novel + repeated + guesses * (_MORE_TRIES - 1) + unlike

    def _boundaries(self, plans: list[Plan]) -> Iterator[Plan]:
        """Try each side of each numeric bound that an answer meets."""
        tried: set[Hashable] = set()
        for plan in plans:
            for unknown, facts in plan.end.state.facts.items():
                if unknown.origin != "user" or not any(f.op in ORDERINGS for f in facts):
                    continue
                question = self.index.questions[unknown.source]
                for number, sample in enumerate(self.domain.on_boundaries(question, facts)):
                    key = (question.id, sample.text, repr(facts))
                    if key not in tried and number and not sample.text.startswith("-"):
                        yield evolve(plan, pinned={unknown: sample}, strict=True)
                    tried.add(key)

    def _values(self) -> Iterator[Plan]:
        """At each question, try each value and choice, answers that just miss, and a sentence."""
        synonyms_tried: set[str] = set()
        for name, point in self.search.asked.items():
            question = self.index.questions[name]
            samples = self._samples_to_try(question, question.entity not in synonyms_tried)
            synonyms_tried.add(question.entity)
            moves = [self.moves.fixed_answer(point.state, point.depth, s) for s in samples]
            moves += map(self.moves.refusal, self.ontology.near_misses.get(question.entity, ()))
            for move in moves:
                yield from (evolve(plan, strict=True) for plan in self.after(point, move))
            is_bare = self.index.vocabulary(question.entity).entity.system in ("text", "boolean")
            # A learnt design cannot tell what else a sentence may rightly be taken for.
            if not (is_bare or self.index.design.learnt):
                for plan in self.after(point, self.moves.answer(point.state, point.depth)):
                    yield evolve(plan, worded=True)

    def is_teams(self, question: Question) -> bool:
        """A team that names the values to give wants no others given."""
        overlay = self.index.overlay
        named = not overlay.values.keys().isdisjoint((question.slot, question.entity))
        return named or any(question.slot in record for record in overlay.records)

    def _samples_to_try(self, question: Question, synonyms: bool) -> list[Sample]:
        vocabulary = self.index.vocabulary(question.entity)
        cap = self.settings.values_per_question
        samples = self.ontology.samples(question)
        listed = len(vocabulary.entity.values)
        if self.is_teams(question):
            chosen = samples[:cap]
        elif listed:
            chosen = samples[: min(listed, cap) + (cap if synonyms else 0)]
        else:
            chosen = samples[: min(_GENERATED_VALUES, cap)]
        if samples and samples[0].kind in KNOWN:
            # Among the first values that are made up is one that a careless bot spoils.
            others = self.ontology.alternatives.get(question.slot, ())
            chosen += tuple(sample for sample in others if sample.kind not in KNOWN)[:2]
        offered = [sample_of(vocabulary, c, self.index.language) for c in question.choices]
        # A wording listed under two values is always tried, however long the list.
        clashes = [s for s in samples if len(vocabulary.meanings.get(normalise(s.text), ())) > 1]
        listed_now = samples if self.texts else ()
        due = [s for s in listed_now if not self.texts.isdisjoint((s.text, normalise(s.text)))]
        return list({s.text: s for s in (*offered, *chosen, *clashes[:cap], *due)}.values())

    def after(self, point: SearchNode, move: Move | None) -> Iterator[Plan]:
        """Yield a plan that makes a move at a point and goes on to an end, if there is one."""
        following = list(Expander(self.search.executor, self.moves, 0, 1).follow(point, move))
        if following:
            yield self.finished(min(following, key=lambda s: s.rank))

    def chains(self) -> Iterator[Plan]:
        """Do one task after another in one conversation, where left-over slots can do harm."""
        firsts = [
            point
            for intent in self.index.intents
            if (point := self.search.best.get(Kind.INTENT.of(intent)))
            and point.parent in self.search.beginnings
        ]
        made = 0
        pairs = [*pairwise([*firsts, *firsts[:1]]), *zip(firsts, firsts, strict=True)]
        for first, second in pairs:
            if made == self.settings.chains:
                return
            end = self.finished(first).end
            if not end.goes_on or end.state.asking:
                continue
            move = self.moves.requests(second.path.intent or "", None)[0]
            for plan in self.after(end, move):
                made += 1
                yield evolve(plan, kind="chain")

    def goal(self, plan: Plan, name: str, rng: random.Random, *, fresh: bool = False) -> Goal:
        """Draw a plan's phrases and values. A `fresh` variation does not keep to boundaries."""
        drawing = Drawing(self.moves, plan.end.trail(), rng, plan.pinned, fresh=fresh)
        agenda = drawing.agenda()
        absurd = (
            sample.kind
            for act in agenda
            for answer in act.answers
            for sample in self.ontology.absurd.get(answer.slot, ())
            if sample.text == answer.text
        )
        return Goal(
            id=name,
            kind=plan.kind,
            agenda=agenda,
            mocks=mocks_for(self.solver, plan.end.state, known=not plan.made_up),
            finish=plan.finish,
            worded=plan.worded,
            strict=plan.strict and not fresh,
            trapped=plan.trapped,
            record=drawing.record,
            trial=plan.trial,
            absurd=next(absurd, ""),
            subagent=plan.end.state.node if plan.end.state.node in self.index.subagents else "",
        )
