"""The tasks, values and rules of the old bot, and a goal that puts each to the test."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from attrs import evolve

from botsim_core.api.design import Question
from botsim_core.api.element import Kind
from botsim_core.api.goal import Goal
from botsim_core.api.migration import Input, Rule, Way
from botsim_core.design.operators import ORDERINGS, as_number
from botsim_core.generate.migration.task import OldTask
from botsim_core.generate.migration.walk import facts_of
from botsim_core.generate.migration.ways import messages_at, wordings
from botsim_core.generate.search_nodes import SearchNode
from botsim_core.generate.values import NONSENSE
from botsim_core.text.replies import says_no
from botsim_core.text.words import quote, show

_LISTED, _MISSES = 12, 5


class TaskGoals:
    """The goals of one task. The task's `cases` are whole once `goals` has been read."""

    def __init__(self, task: OldTask) -> None:
        self.task, self.found, self.ends = task, task.found, task.ends
        self.index, self.walk, self.ways = task.index, task.walk, task.ways

    def goals(self) -> Iterator[Goal]:
        found, name = self.found, self.found.name
        first = found.request or next(iter(found.ends), None)
        routes = self.index.own_transitions(first.path.trail) if first else []
        place = routes[0].element if routes else Kind.NODE.of(self.index.design.start)
        if found.is_cut:
            why = "BotSIM knows no answer to one of its questions, or it has too many paths"
            whole = "/rest" if self.ends else ""
            self.task.add_case(
                f"task:{name}{whole}", f"the rest of {name}" if whole else name, place, why
            )
        if not self.ends or not (main := self.ways.way(self.ends[0])):
            return
        # A request that only leads to a menu is no task, since a new bot may need no menu.
        does_nothing = not main.ends_in_code or self.walk.is_closing(self.ends[0][0])
        if not (main.inputs or main.results or self.walk.is_greeting(name)) and does_nothing:
            return
        self.task.add_case(f"task:{name}", name, place)
        yield self.task.goal(f"task:{name}", self.ends[0], main)
        outcomes = set()
        for number, ends in enumerate(self.ends):
            # Several replies at one place may all lead to the same.
            outcome = ends[0].parent, wordings(messages_at(ends))
            if number and outcome not in outcomes:
                yield from self._branch(ends, self.ends[:number])
            outcomes.add(outcome)
        yield from self._refusals()
        yield from self._stops(main)
        seen: set[str] = set()
        for ends in self.ends:
            yield from self._edges(ends)
            asked = (q for point in self.ways.turns(ends[0])[:-1] for q in point.state.asking)
            for question in (q for q in asked if q.slot not in seen):
                seen.add(question.slot)
                yield from self._limits(question, ends)

    def _is_certain(self, end: SearchNode) -> bool:
        return self.walk.uncertain.isdisjoint(end.trail()) and not end.state.opened

    def _branch(
        self, ends: Sequence[SearchNode], earlier: Sequence[Sequence[SearchNode]]
    ) -> Iterator[Goal]:
        """Hold a way against the earlier one from which it parts last."""

        def shared(others: Sequence[SearchNode]) -> int:
            pairs = zip(ends[0].trail(), others[0].trail(), strict=False)
            return len(list(takewhile(lambda pair: pair[0] is pair[1], pairs)))

        others = max(earlier, key=shared)
        way, contrast = self.ways.way(ends), self.ways.way(others)
        theirs = {own.slot: own.texts[:1] for own in contrast.inputs}
        parting = [
            own for own in way.inputs if own.texts[:1] != theirs.get(own.slot, own.texts[:1])
        ]
        parting += [own for own in way.inputs if own.slot not in theirs and own.kind == "request"]
        if not parting or not parting[0].texts:
            return
        fork, slot, text = shared(others), parting[0].slot, parting[0].texts[0]
        here, there = (self._outcome(own, fork) for own in (ends, others))
        marks, rivals = [t for t in here if t not in there], [t for t in there if t not in here]
        values = self.task.likeness.stems(" ".join((text, *theirs.get(slot, ()))))
        own, other = (
            self.task.likeness.stems(" ".join(texts)) - values for texts in (marks, rivals)
        )
        denials = ({says_no(t, self.index.language) for t in texts} for texts in (marks, rivals))
        if own == other and next(denials) == next(denials):
            # The two differ in their wording alone.
            return
        rule = Rule(
            kind="branches",
            slot=slot,
            text=text,
            said=marks[0] if marks else "",
            contrast=evolve(contrast, marks=tuple(rivals)),
            is_certain=self._is_certain(ends[0]) and self._is_certain(others[0]),
        )
        turn = ends[0].trail()[min(fork, ends[0].depth)]
        label = f"what follows {_given(parting[0], self.index.user_slots)}"
        case = self.task.add_rule(
            f"{slot} {self._condition(turn)}", label, self._parting(turn, others[0])
        )
        yield self.task.goal(case, ends, evolve(way, marks=tuple(marks)), rule)

    def _outcome(self, ends: Sequence[SearchNode], fork: int) -> tuple[str, ...]:
        """A remark on the way is mere wording. What is asked, and what is said last, is not."""
        asked = (
            m for m in messages_at(ends[0].trail()[fork:]) if m.owner.startswith(Kind.QUESTION)
        )
        offers = (p for p in ends[0].trail()[fork:-1] if not p.state.question)
        return (*self.ways.way(ends).results, *wordings([*asked, *messages_at(offers)]))

    def _parting(self, turn: SearchNode, other: SearchNode) -> str:
        """Return the first part of the old design that only the one way passes."""
        theirs = {element for point in other.trail() for element in point.path.trail}
        routes = [route.element for route in self.index.own_transitions(turn.path.trail)]
        own = (element for element in routes if element not in theirs)
        return next(own, routes[-1] if routes else Kind.NODE.of(turn.state.node))

    def _condition(self, turn: SearchNode) -> str:
        before = facts_of(turn.parent) if turn.parent else {}
        facts = (f for u, own in facts_of(turn).items() for f in own if f not in before.get(u, ()))
        told = [f"{'' if f.truth else 'not '}{f.op} {show(f.other)}" for f in facts]
        return turn.path.intent or " ".join(told[-1:])

    def _through(self, point: SearchNode | None) -> Sequence[SearchNode]:
        return next((ends for ends in self.ends if point in ends[0].trail()), self.ends[0])

    def _refusals(self) -> Iterator[Goal]:
        seen: Counter[str] = Counter()
        for turn in self.found.refusals:
            unknown, ends = self.walk.refused(turn), self._through(turn.parent)
            assert unknown is not None
            question = self.index.questions[unknown.source]
            key = f"refuses {question.slot} {self._condition(turn)}"
            seen[key] += 1
            way, said = self.ways.way(ends), wordings(messages_at([turn]))
            if seen[key] > 1 or all(own.slot != question.slot for own in way.inputs):
                continue
            for text in self.ways.texts(question, facts_of(turn)[unknown])[:1]:
                label = f"the refusal of {quote(text)} for {question.slot}"
                rule = Rule(
                    kind="refuses",
                    slot=question.slot,
                    text=text,
                    said=said[0] if said else "",
                    is_certain=self._is_certain(turn),
                )
                yield self.task.goal(
                    self.task.add_rule(key, label, self._parting(turn, ends[0])), ends, way, rule
                )

    def _stops(self, main: Way) -> Iterator[Goal]:
        point = next((p for p in self.ways.turns(self.ends[0][0])[:-1] if p.state.question), None)
        if point is None or point.state.question is None:
            return
        question = point.state.question
        for name in self.walk.own_intents(point):
            for move in self.walk.moves.requests(name, question)[:1]:
                turns = [] if move.stimulus.fills else self.walk.follow(point, move)
                if (
                    not turns
                    or self.walk.yes_no.is_reply(name)
                    or any(_goes_on(t, point) for t in turns)
                ):
                    continue
                cancels = set(self.index.language.cancel)
                text = min(
                    (act.text for act in move.acts), key=lambda t: not cancels & {*t.split()}
                )
                said = wordings(messages_at(turns))
                if set(said) & set(main.results) or self.walk.asks(turns[0]):
                    continue
                rule = Rule(kind="stops", slot="", text=text, said=said[0] if said else "")
                where = self._parting(turns[0], self.ends[0][0])
                case = self.task.add_rule(f"stops on {name}", f"stopping on {quote(text)}", where)
                yield self.task.goal(case, self.ends[0], main, rule)

    def _edges(self, ends: Sequence[SearchNode]) -> Iterator[Goal]:
        """A way is played with the answer at one of its limits. These goals give the others."""
        way, domain = self.ways.way(ends), self.walk.moves.domain
        for unknown, facts in facts_of(ends[0]).items():
            own = next((own for own in way.inputs if own.slot == unknown.path[0]), None)
            question = self.index.questions.get(unknown.source)
            numbers = (
                [(as_number(s.value), s.text) for s in domain.answers(question, facts)]
                if question
                else []
            )
            for limit in (as_number(fact.other) for fact in facts if fact.op in ORDERINGS):
                near = [
                    (abs(n - limit), text)
                    for n, text in numbers
                    if n is not None and limit is not None
                ]
                distance, text = min(near, default=(2, ""))
                key = f"allows {unknown.path[0]} {text}"
                if (
                    own is None
                    or distance > 1
                    or text in own.texts[:1]
                    or f"rule:{self.found.name}/{key}" in self.task.cases
                ):
                    continue
                inputs = (evolve(i, texts=(text,), case="") if i is own else i for i in way.inputs)
                said = way.results[0] if way.results else ""
                rule = Rule(
                    kind="allows", slot=own.slot, text=text, said=said, is_certain=own.is_certain
                )
                where = self.ways.element_of(own.slot, ends[0])
                case = self.task.add_rule(key, f"the limit of {quote(text)} for {own.slot}", where)
                yield self.task.goal(case, ends, evolve(way, inputs=tuple(inputs)), rule)

    def _limits(self, question: Question, ends: Sequence[SearchNode]) -> Iterator[Goal]:
        """Try what the question's list or pattern leaves out, and each value of a short list."""
        vocabulary, way = self.index.vocabulary(question.entity), self.ways.way(ends)
        entity, slot = vocabulary.entity, question.slot
        own = next((own for own in way.inputs if own.slot == slot), None)
        # The values of a learnt entity are mere examples, with their typos.
        if own is None or own.kind == "yes_no" or entity.learnt:
            return
        element = entity.element if entity.place.file else question.element
        if vocabulary.closed:
            misses = self.walk.moves.ontology.near_misses.get(entity.id, ())
            texts = misses[:_MISSES] if vocabulary.patterns else NONSENSE[:1]
            what = "of the wrong form" if vocabulary.patterns else "that is not listed"
            label = f"the refusal of a value {what} for {slot}"
            case = self.task.add_rule(f"refuses other {slot}", label, element) if texts else ""
            for text in dict.fromkeys(texts):
                rule = Rule(kind="refuses", slot=slot, text=text, is_certain=own.is_certain)
                yield self.task.goal(case, ends, way, rule)
        facts = [f for u, f in facts_of(ends[0]).items() if u.source == question.id]
        fitting = {
            s.text for s in self.walk.moves.domain.answers(question, facts[0] if facts else ())
        }
        rows = (entry.wordings for entry in entity.values[:_LISTED] if not vocabulary.patterns)
        listed = [
            row for row in rows if row[0] != own.texts[0] and (not facts or row[0] in fitting)
        ]
        case = (
            self.task.add_rule(f"takes each {slot}", f"each listed {slot}", element)
            if listed
            else ""
        )
        for row in listed:
            given = evolve(own, texts=row[:2], is_promised=True)
            inputs = tuple(given if each is own else each for each in way.inputs)
            rule = Rule(kind="takes", slot=slot, text=row[0])
            yield self.task.goal(case, ends, evolve(way, inputs=inputs), rule)


def _goes_on(turn: SearchNode, point: SearchNode) -> bool:
    """The task is not called off if its question was answered, or stays open."""
    question = point.state.question
    return bool(turn.state.question or (question and question.slot in turn.state.slots))


def _given(own: Input, slots: frozenset[str]) -> str:
    text = quote(own.texts[0], 60)
    if own.slot in slots:
        return f"{text} for {own.slot}"
    return f"{text} to {quote(own.prompts[0], 60)}" if own.prompts else text
