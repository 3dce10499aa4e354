"""The tasks of a design, each with the ways from its request to its end."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from attrs import define, field

from botsim_core.api.design import Question
from botsim_core.generate.moves import Move
from botsim_core.generate.plans import Planner
from botsim_core.generate.search_nodes import Expander, SearchNode
from botsim_core.symbolic.unknowns import Facts, Unknown
from botsim_core.text.offers import greeting
from botsim_core.text.replies import is_asking, is_closing, sentences_of
from botsim_core.text.words import words

# The turns of one way, and the turns that are walked for one task.
_DEPTH, _TURNS = 40, 400
_BRANCH_LIMIT = 50


@define
class FoundTask:
    """One task.

    Attributes:
        request: The turn that asks for it. With none, the bot begins it unasked.
        ends: Where its ways end.
        refusals: The turns after which an answer is asked for again, because of what it was.
        is_cut: Some of its ways were too long or too many to follow.
    """

    name: str
    request: SearchNode | None
    ends: list[SearchNode] = field(factory=list)
    refusals: list[SearchNode] = field(factory=list)
    is_cut: bool = False


def facts_of(point: SearchNode) -> dict[Unknown, Facts]:
    """Return what the user's answers must be like, to come to this point."""
    return {u: facts for u, facts in point.state.facts.items() if u.origin == "user" and u.path}


class Walk:
    """Follows users who ask for one thing and answer what they are asked.

    It takes each branch once, and not each combination of branches.
    """

    def __init__(self, planner: Planner) -> None:
        self.planner = planner
        self.index, self.moves = planner.index, planner.moves
        self.yes_no = planner.moves.plausibility.yes_no
        self.tasks: dict[str, FoundTask] = {}
        # The turns that could have gone another way, whatever the user had said.
        self.uncertain: set[SearchNode] = set()
        # The intents that are requests for a task.
        self.requests: set[str] = set()
        # By task, the labels that ask for it too.
        self.labels: dict[str, list[str]] = defaultdict(list)
        self._first_questions: set[str] = set()
        self._seen: dict[str, set[Hashable]] = defaultdict(set)
        self._turns: dict[str, int] = defaultdict(int)
        for point in planner.search.beginnings:
            if point.parent:
                self._task(point.path.intent or "", point).ends.append(point)
                self.requests.add(point.path.intent or "")
            self._begin(point)

    def is_greeting(self, name: str) -> bool:
        hello, intent = greeting(self.index.language), self.index.intents.get(name)
        said = (words(utterance.text) for utterance in intent.utterances) if intent else ()
        return name == self.index.design.greeting or (bool(hello) and hello in said)

    def _task(self, name: str, request: SearchNode | None) -> FoundTask:
        return self.tasks.setdefault(name, FoundTask(name, request))

    def follow(self, point: SearchNode, move: Move | None) -> list[SearchNode]:
        """Return where a move may lead while no call fails, the likeliest place first."""
        expander = Expander(self.planner.search.executor, self.moves, 0, _BRANCH_LIMIT)
        points = [
            p for p in expander.follow(point, move) if not any(map(any, p.state.calls.values()))
        ]
        for one in points:
            others = (facts_of(other) for other in points if other is not one)
            if one.path.guessed or any(_go_together(facts_of(one), other) for other in others):
                self.uncertain.add(one)
        return sorted(points, key=lambda one: one.rank)

    def _begin(self, point: SearchNode) -> None:
        """Start a task for each request that is taken here, and look behind greetings for more."""
        state = point.state
        if not point.goes_on or point.depth > _DEPTH:
            return
        scope = self.index.intents_at(self.index.nodes[state.node], state.question)
        names = [n for n in scope if n not in self.requests and not self.yes_no.is_reply(n)]
        firsts = {n: self.follow(point, move) for n in names for move in self.request(n)}
        self.requests.update(name for name, points in firsts.items() if points)
        self._first_questions.update(
            q.id for own in firsts.values() for p in own for q in p.state.asking
        )
        self._drop_labels(firsts)
        for name, points in firsts.items():
            for first in points:
                if self.is_greeting(name) and not first.state.question:
                    self._task(name, first).ends.append(first)
                elif not self.is_greeting(name):
                    self._walk(self._task(name, first), first)
        for first in (p for name in filter(self.is_greeting, firsts) for p in firsts[name][:1]):
            self._begin(first)
        if state.question:
            self._begin_by_answer(point, state.question)
        elif self.asks(point):
            # An offer that comes unasked, to which the user says yes or no.
            for first in self._replies(point):
                self._walk(self._task(state.node, None), first)

    def _drop_labels(self, firsts: dict[str, list[SearchNode]]) -> None:
        """A menu's label that does just what an intent does is one more way to ask for that."""
        outcomes = {
            name: [(p.place, [due.message for due in p.path.said]) for p in points]
            for name, points in firsts.items()
        }
        trained = [name for name in firsts if not self.index.intents[name].literal]
        for label in [name for name in firsts if name not in trained and firsts[name]]:
            if twin := next((name for name in trained if outcomes[name] == outcomes[label]), None):
                self.labels[twin].append(label)
                del firsts[label]

    def _begin_by_answer(self, point: SearchNode, question: Question) -> None:
        """A menu's choices are requests, which a bot with no menu takes in words."""
        following = self.follow(point, self.moves.answer(point.state, point.depth))
        entity = self.index.vocabulary(question.entity).entity
        is_menu = len(following) > 2 and bool(question.choices or entity.values)
        for first in following:
            facts = [f for u, f in facts_of(first).items() if u.source == question.id]
            if is_menu and facts:
                for sample in self.moves.domain.answers(question, facts[-1])[:1]:
                    self._walk(self._task(sample.text, first), first)
            elif self._leads_to_requests(first):
                if self._is_new("", first):
                    self._begin(first)
            else:
                self._walk(self._task(self._unasked(point), None), first)

    def _leads_to_requests(self, point: SearchNode) -> bool:
        """The questions so far are put to every user, who may then ask for something."""
        while point.goes_on and point.state.question and not self._is_again(point):
            following = self.follow(point, self.moves.answer(point.state, point.depth))
            if len(following) > 2 and point.state.question.choices:
                return True
            if not following or point.depth > _DEPTH:
                return False
            point = following[0]
        is_waiting = point.goes_on and not point.state.question
        return is_waiting and any(not self.yes_no.is_reply(n) for n in self.own_intents(point))

    def _unasked(self, point: SearchNode) -> str:
        node = self.index.nodes[point.state.node]
        return node.dialog or node.id

    def request(self, name: str) -> list[Move]:
        """Return the move with the fewest values in it, so that the bot has to ask for them."""
        return self.moves.requests(name, None)[:1]

    def _walk(self, task: FoundTask, point: SearchNode) -> None:
        self._turns[task.name] += 1
        if point.depth > _DEPTH or self._turns[task.name] > _TURNS:
            task.is_cut = True
            return
        if point.path.problem and not point.path.call_may_speak:
            # Where the old bot is broken, it promises nothing.
            task.is_cut |= point.path.problem.cause == "not_emulated"
            return
        if self._is_again(point):
            (task.refusals if self.refused(point) else task.ends).append(point)
            return
        question = point.state.question
        is_other = question and question.id in self._first_questions
        if (
            is_other
            and point in self.uncertain
            and task.request
            and point.depth > task.request.depth
        ):
            # A call's reply has sent the user on to another task.
            task.ends.append(point)
            return
        following: Sequence[SearchNode] = ()
        is_open = point.goes_on and not self.is_closing(point)
        is_asked = is_open and (point.state.question is not None or self.asks(point))
        if is_open:
            if point.state.question:
                following = self.follow(point, self.moves.answer(point.state, point.depth))
                task.is_cut |= not following
            else:
                following = self._replies(point)
        if not (is_asked and (following or point.state.question)):
            task.ends.append(point)
        new = [one for one in following if self._is_new(task.name, one)]
        onward = [one for one in following if not self._is_again(one)]
        if onward and not {*new} & {*onward} and is_asked:
            new.append(onward[0])
        for one in new:
            self._walk(task, one)

    def _replies(self, point: SearchNode) -> list[SearchNode]:
        """Return the turns that go on from here by an intent that is no request of its own."""
        moves = (move for name in self.own_intents(point) for move in self.request(name))
        return [one for move in moves for one in self.follow(point, move)]

    def own_intents(self, point: SearchNode) -> Iterator[str]:
        state, handlers = point.state, self.index.handlers
        node = self.index.nodes[state.node]
        sources = (*([state.question.id] if state.question else ()), node.id, *node.shares)
        names = (
            name for source in sources if source in handlers for name in handlers[source].intents
        )
        at_rest = node.id == self.index.design.start and not (state.question or self.asks(point))
        own = (name for name in dict.fromkeys(names) if name not in self.requests)
        return (name for name in own if not (at_rest and self.yes_no.is_reply(name)))

    def _is_new(self, task: str, point: SearchNode) -> bool:
        known = {(u.source, facts[-1:]) for u, facts in facts_of(point).items()}
        targets = {*point.targets(), *map(repr, known)}
        is_new = not targets <= self._seen[task]
        self._seen[task] |= targets
        return is_new

    def _is_again(self, point: SearchNode) -> bool:
        """The bot waits where it has waited before, or for a slot that it has had."""
        earlier, question = point.trail()[:-1], point.state.question
        if question:
            return any(p.state.question and p.state.question.slot == question.slot for p in earlier)
        if point.state.node == self.index.design.start:
            # Some bots wait only there, and their slots tell which intents may follow.
            return any(p.path.intent and p.path.intent == point.path.intent for p in earlier)
        return any(not p.state.question and p.state.node == point.state.node for p in earlier)

    def refused(self, point: SearchNode) -> Unknown | None:
        """Return the answer that is asked for again, if this turn has found fault with it."""
        question, before = point.state.question, facts_of(point.parent) if point.parent else {}
        changed = (u for u, facts in facts_of(point).items() if facts != before.get(u))
        return next((u for u in changed if question and u.path[0] == question.slot), None)

    def _last_sentences(self, point: SearchNode) -> list[str]:
        message = point.path.said[-1].message if point.path.said else None
        texts = (" ".join(template.parts) for template in message.templates) if message else ()
        return [sentence for text in texts for sentence in sentences_of(text)]

    def is_closing(self, point: SearchNode) -> bool:
        question, language = point.state.question, self.index.language
        if question and self.index.vocabulary(question.entity).entity.system == "text":
            # As in "Is there anything else that the mechanic should know?"
            return False
        return any(is_closing(text, language) for text in self._last_sentences(point))

    def asks(self, point: SearchNode) -> bool:
        asking = (is_asking(text, self.index.language) for text in self._last_sentences(point))
        return any(asking) and not self.is_closing(point)


def _go_together(one: dict[Unknown, Facts], other: dict[Unknown, Facts]) -> bool:
    """No test of an answer comes out one way in the one, and the other way in the other."""
    return not any(
        fact._replace(truth=not fact.truth) in other.get(unknown, ())
        for unknown, facts in one.items()
        for fact in facts
    )
