"""One task of the old bot: the ways through it, and the goal that plays one of them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count, pairwise

from attrs import evolve

from botsim_core.api.element import Kind
from botsim_core.api.goal import Goal, UserAct
from botsim_core.api.migration import Input, Rule, Task, Way
from botsim_core.api.suite import Case
from botsim_core.generate.domain import mocks_for
from botsim_core.generate.migration.walk import FoundTask, Walk, facts_of
from botsim_core.generate.migration.ways import Ways, messages_at, wordings
from botsim_core.generate.search_nodes import SearchNode
from botsim_core.text.likeness import Likeness
from botsim_core.text.offers import greeting
from botsim_core.text.replies import says_no
from botsim_core.text.seeds import stable_hash
from botsim_core.text.words import quote

_OPENINGS = 5


class OldTask:
    """Makes the goals of one task, and gathers in `cases` what they are to show."""

    def __init__(self, walk: Walk, found: FoundTask, likeness: Likeness, new_opening: str) -> None:
        self.walk, self.found, self.likeness = walk, found, likeness
        self.index, self.ways = walk.index, Ways(walk, found)
        self.new_opening = new_opening
        self.cases: dict[str, Case] = {}
        self._numbers = count(1)
        alike = defaultdict(list)
        for end in found.ends:
            alike[self._choices(end)].append(end)
        # Each is the ends to which the same answers may lead. The task's main way comes first.
        self.ends = sorted((sorted(own, key=self._rank) for own in alike.values()), key=self._first)
        self._results = [text for ends in self.ends for text in self.ways.way(ends).results]

    @cached_property
    def _said(self) -> tuple[str, ...]:
        """The words with which its questions are put again are the task's own too."""
        ends = (*self.found.ends, *self.found.refusals)
        turns = dict.fromkeys(point for end in ends for point in self.ways.turns(end))
        asking = [point.state for point in turns if point.state.question]
        places = {name for state in asking for q in state.asking for name in (q.id, state.node)}
        routes = {
            t.element for t in self.index.design.transitions if t.event and t.source in places
        }
        retries = (message for message in self.index.messages.values() if message.owner in routes)
        return wordings([*messages_at(turns), *retries])

    def _choices(self, end: SearchNode) -> str:
        facts = sorted((u.source, repr(facts)) for u, facts in facts_of(end).items())
        return repr(([point.path.intent for point in end.trail() if point.path.intent], facts))

    def _first(self, ends: Sequence[SearchNode]) -> tuple[int, ...]:
        return self._rank(ends[0])

    def _rank(self, end: SearchNode) -> tuple[int, ...]:
        """The main way is the longest on which the user agrees and the bot does not refuse."""
        said = wordings(messages_at([end]))
        refuses = any(says_no(text, self.index.language) for text in said)
        is_contrary = self.walk.moves.plausibility.is_contrary
        turns = ((a.path, b.move.stimulus, b.path) for a, b in pairwise(end.trail()) if b.move)
        declines = sum(is_contrary(*turn) for turn in turns)
        unasked = sum(
            bool(b.path.intent) and not self.walk.asks(a) for a, b in pairwise(self.ways.turns(end))
        )
        is_broken = end.path.problem is not None or not (said or end.path.call_may_speak)
        # A way that tells what it has done with the user's values is seldom the exception.
        echoes = len(self.ways.way([end]).echoes)
        others = sum(own.kind == "request" for own in self.ways.inputs(end))
        return unasked, is_broken, others, declines, refuses, -end.depth, -echoes, end.uncertainty

    def add_case(self, name: str, label: str, element: str, reason: str = "") -> str:
        where = str(self.index.place(element))
        self.cases.setdefault(name, Case(id=name, name=label, where=where, reason=reason))
        return name

    def _needs(self, case: str, *others: str) -> None:
        needs = dict.fromkeys(filter(None, (f"task:{self.found.name}", *others)))
        self.cases[case] = evolve(self.cases[case], needs=tuple(needs))

    def add_rule(self, key: str, label: str, element: str) -> str:
        name = f"rule:{self.found.name}/{key.strip()}"
        free = (f"{name} {n}" if n > 1 else name for n in count(1))
        name = next(own for own in free if own not in self.cases)
        return self.add_case(name, f"{label} in {self.found.name}", element)

    def goal(
        self, case: str, ends: Sequence[SearchNode], way: Way, rule: Rule | None = None
    ) -> Goal:
        found, end = self.found, ends[0]
        # A value is missed only on the first way that asks for it, as a later one may end early.
        inputs = []
        for own in way.inputs:
            is_first = own.case and own.case not in self.cases
            if is_first:
                label = own.slot if own.slot in self.index.user_slots else _asked(own)
                self.add_case(
                    own.case, f"{label} in {found.name}", self.ways.element_of(own.slot, end)
                )
                self._needs(own.case, case)
            inputs.append(own if is_first else evolve(own, case=""))
        if rule:
            self._needs(case, *(own.case for own in way.inputs if own.slot == rule.slot))
        named = (f"task:{found.name}", case, *(own.case for own in inputs if own.case))
        others = {i.slot: i for e in reversed(self.ends) for i in self.ways.inputs(e[0])}
        spare = (evolve(i, case="") for s, i in others.items() if all(s != o.slot for o in inputs))
        rivals = dict.fromkeys(text for text in self._results if text not in way.results)
        openings = self._openings(end)
        passed = (element for point in end.trail() for element in point.path.trail)
        intents = (Kind.INTENT.of(point.path.intent) for point in end.trail() if point.path.intent)
        intent = found.request.path.intent if found.request else None
        return Goal(
            id=f"flow-{stable_hash(found.name) % 16**6:06x}-{next(self._numbers)}",
            kind="flow",
            agenda=tuple(UserAct(kind="intent", text=t, intent=intent) for t in openings[0][-1:]),
            mocks=mocks_for(self.walk.planner.solver, end.state),
            case=case,
            task=Task(
                case=f"task:{found.name}",
                name=found.name,
                openings=openings,
                way=evolve(way, inputs=tuple(inputs), rivals=tuple(rivals)),
                rule=rule,
                new_opening=self.new_opening,
                spare=tuple(spare),
                said=self._said,
                covers=tuple(sorted({*passed, *intents})),
                places={name: self.cases[name].where for name in named},
                is_greeting=self.walk.is_greeting(found.name),
            ),
        )

    def _openings(self, end: SearchNode) -> tuple[tuple[str, ...], ...]:
        """The new bot may need the greeting that led to the request, or may be misled by it."""
        request = self.found.request
        before = end.trail()[: request.depth] if request else end.trail()
        greetings = (p for p in before if p.move and self.walk.is_greeting(p.path.intent or ""))
        lead = tuple(point.move.acts[0].text for point in greetings if point.move)
        if request is None or request.move is None:
            return (lead,)
        texts = [act.text for act in request.move.acts] or [self.found.name]
        # A bare word tells a new bot too little, and a long phrase is often an odd one.
        sizes = {text: len(self.likeness.stems(text)) for text in texts}
        texts.sort(key=lambda text: (sizes[text] < 2, sizes[text] > 4))
        rows = [(*lead, text) if n % 2 else (text,) for n, text in enumerate(texts[:_OPENINGS])]
        labels = (self.walk.request(name) for name in self.walk.labels.get(self.found.name, ()))
        rows += ((*lead, move.acts[0].text) for moves in labels for move in moves)
        # Some bots meet any first message with their welcome.
        hello = lead or tuple(filter(None, [greeting(self.index.language)]))
        return tuple(dict.fromkeys([*rows[:1], (*hello, texts[0]), *rows[1:]]))


def _asked(own: Input) -> str:
    return f"the answer to {quote(own.prompts[0], 60)}" if own.prompts else own.slot
