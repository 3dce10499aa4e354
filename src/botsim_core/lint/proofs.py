"""Conversations that prove a dead end or a loop, which only then is an error.

The symbolic executor plays them. The search goes on from each place once, and takes each branch a
few times. It can miss a proof, but finds none that rests on a guess in the same turn.
"""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile
from typing import Any

from botsim_core.api.design import Assign, Call, Expr, Node, Term, Transition
from botsim_core.api.element import Kind
from botsim_core.api.errors import BotsimError
from botsim_core.design.index import Branch, Step
from botsim_core.design.operators import slot_of, subterms
from botsim_core.lint.conditions import Case
from botsim_core.lint.domain import SlotDomain
from botsim_core.lint.sources import SlotSources, is_internal, value_key
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.solver import Solver
from botsim_core.symbolic.state import MISSES, Path, State, Stimulus
from botsim_core.symbolic.turn import Turn
from botsim_core.symbolic.unknowns import SlotValue, Unknown

# The steps and expressions to evaluate: a base, and more for each node and transition.
_BASE, _PER_PART = 20_000, 100
_BRANCH_LIMIT = 3
# A test costs as much as there are facts and choices before it, so both have a limit.
_MAX_FACTS, _MAX_CHOICES = 200, 400
_OUTSIDE = SlotValue(Unknown("call", "", 0), "call")


class Proofs:
    """Searches as it is made. Each proof is the answers that decide the last turn."""

    def __init__(self, sources: SlotSources, never_taken: Container[str]) -> None:
        self.sources, self.index = sources, sources.index
        self._never_taken = never_taken
        # By node.
        self.dead_ends: dict[str, Case] = {}
        # By each transition of a loop: all of its transitions, and the proof.
        self._loops: dict[str, list[tuple[set[str], Case]]] = {}
        self._solver = Solver(self.index, SlotDomain(sources, filled=True))
        self._taken: Counter[Hashable] = Counter()
        self._tried: set[Hashable] = set()
        self._search()

    def loop_through(self, routes: Sequence[Transition]) -> Case | None:
        names = {route.id for route in routes}
        return next((case for own, case in self._loops.get(routes[0].id, ()) if names <= own), None)

    def _search(self) -> None:
        index, new_turn = self.index, partial(_CautiousTurn, self.sources)
        executor = SymbolicExecutor(index, solver=self._solver, new_turn=new_turn)
        budget = _BASE + _PER_PART * (len(index.nodes) + len(index.transitions))
        turns = [(State(index.design.start, index.design.start), Stimulus("start"))]
        seen: set[Hashable] = set()
        while turns:
            # A pattern that cannot be used ends the search at that turn.
            with suppress(BotsimError):
                for path, _ in executor.paths(*turns.pop(), self._is_wanted):
                    if (budget := budget - 1 - len(path.trail) - path.effort) < 0:
                        return
                    state, place = path.state, _place(path.state)
                    if self._note(path) and place not in seen:
                        seen.add(place)
                        turns += reversed([(state, each) for each in self._stimuli(state)])

    def _is_wanted(self, branch: Hashable) -> bool:
        self._taken[branch] += 1
        return self._taken[branch] <= _BRANCH_LIMIT

    def _stimuli(self, state: State) -> Iterator[Stimulus]:
        """Answer any open question. What a source handles is tried at one place only."""
        count = len(self._tried)
        answers = [Unknown("user", q.id, count, (q.slot,), True) for q in state.asking]
        if answers:
            self._tried.add(answers[0])
            fills = tuple((answer.path[0], SlotValue(answer, "user")) for answer in answers)
            yield Stimulus("answer", fills=fills)
        question, (_, misses) = state.question, state.misses
        for handlers in self.index.scope(self.index.nodes[state.node], question):
            if not (question and question.exclusive) and self._is_new(id(handlers)):
                yield from (Stimulus("intent", intent) for intent in handlers.intents)
            for event, stimulus in MISSES.items():
                attempts = [handler.attempt or 0 for handler in handlers.events.get(event, ())]
                if misses <= max(attempts, default=-1) and self._is_new(
                    id(handlers), event, misses
                ):
                    yield stimulus

    def _is_new(self, *key: Hashable) -> bool:
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new

    def _note(self, path: Path) -> bool:
        """Keep what a path proves, and tell whether the conversation can go on from it."""
        problem, state = path.problem, path.state
        if problem is None or problem.cause == "silent":
            return not state.ended
        node = self.index.nodes[state.node]
        if problem == ("dead_end", node.element):
            if (case := self._case(path, self.index.routes(node))) is not None:
                self.dead_ends.setdefault(node.id, case)
            return True
        if problem.cause == "loop":
            rounds = Counter(path.trail)
            cycle = [element for element, count in rounds.items() if count > 2]
            names = set(Kind.TRANSITION.names(cycle))
            routes: list[Transition] = []
            for name in Kind.NODE.names(cycle):
                backwards = reversed(self.index.routes(self.index.nodes[name]))
                routes += reversed([*dropwhile(lambda route: route.id not in names, backwards)])
            if (case := self._case(path, routes)) is not None:
                for name in names:
                    self._loops.setdefault(name, []).append((names, case))
        return False

    def _case(self, path: Path, routes: Iterable[Transition]) -> Case | None:
        """Return the answers that these routes test, if the path is sure and they are valid."""
        if path.guessed:
            return None
        case: Case = {}
        leaving = (r for r in routes if not r.stays and r.id not in self._never_taken)
        tested = (term for route in leaving for term in subterms(route.condition))
        for term in dict.fromkeys(term for term in tested if term.op == "slot"):
            slot = slot_of(term) or ""
            answer = path.state.slots.get(slot, _OUTSIDE).value
            facts = path.state.facts.get(answer, ()) if isinstance(answer, Unknown) else ()
            if any(fact.other is not None for fact in facts):
                case[term] = next(self._solver.fitting(answer, facts), None)
                if not self._is_valid(slot, case[term]):
                    return None
        return case

    def _is_valid(self, slot: str, value: Any) -> bool:
        """The bot is sure to accept this answer: a listed value, or a whole number from 1."""
        if self.sources.is_number(slot):
            return isinstance(value, int) and value >= 1
        is_listed = value_key(value) in (self.sources.values(slot) or ())
        return is_listed and value not in self.sources.constants.get(slot, ())


def _place(state: State) -> Hashable:
    caller = state.stack[-1].node if state.stack else None
    return state.node, state.question and state.question.id, state.misses, caller


class _CautiousTurn(Turn):
    """Trusts only the user and the design. A value from outside them makes each test a guess."""

    def __init__(self, sources: SlotSources, *args: Any) -> None:
        super().__init__(*args)
        self.sources = sources
        # By node, the guess whether slots from outside answer its questions.
        self._answered: dict[str, bool] = {}

    def choose(self, count: int, about: Hashable = None) -> int:
        return super().choose(count, about) if self._made < _MAX_CHOICES else 0

    def held(self, term: Term) -> SlotValue:
        slot = slot_of(term)
        if slot is None or slot in self.state.slots:
            return super().held(term)
        is_exposed = self.state.opened and not is_internal(slot)
        return _OUTSIDE if is_exposed or not self.sources.is_determined(slot) else SlotValue(None)

    def is_set(self, slot: str) -> bool:
        value = self.held(Expr("slot", slot)).value
        if not isinstance(value, Unknown) or value.present:
            return value is not None
        if self.state.node not in self._answered:
            self._answered[self.state.node] = not self._guess()
        return self._answered[self.state.node]

    def _assume(self, unknown: Unknown, op: str, other: Any, due: bool | None) -> bool:
        if self.solver.controls(unknown) and len(self.state.facts.get(unknown, ())) < _MAX_FACTS:
            return super()._assume(unknown, op, other, due)
        return not self._guess()

    def _branch(self) -> bool:
        """The way on which all routes fail comes first, since a dead end lies there."""
        return not super()._branch()

    def _is_stalled(self, node: Node) -> bool:
        """After a guess, going round proves nothing."""
        return (self.path.guessed and self.visits[node.id] > 2) or super()._is_stalled(node)

    def _write(self, slot: str, held: SlotValue | None) -> None:
        """A slot that was cleared is known to be empty, which a missing one is not."""
        super()._write(slot, held or SlotValue(None))

    def _call(self, call: Call) -> None:
        if call.open:
            self.state.slots = {s: held for s, held in self.state.slots.items() if is_internal(s)}
        super()._call(call)
        self.path.guessed |= call.open or self.event is not None
        # A call is no way out of a loop, however often it is made.
        self.polls, self.state.calls = {}, {}

    def _forget_assigned(self, route: Transition) -> bool:
        if is_open := self.reads_unknown(route.condition):
            self._perhaps(self.index.steps[route.element])
        return is_open

    def _run(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, Branch) and self.reads_unknown(step.condition):
                self._perhaps([step])
            elif isinstance(step, Branch | Assign | Call):
                super()._run([step])

    def _perhaps(self, steps: Iterable[Step]) -> None:
        """Forget what these steps may set, so that no proof rests on whether they ran."""
        for step in steps:
            if isinstance(step, Branch):
                self._perhaps((*step.then, *step.otherwise))
            elif isinstance(step, Call):
                self._call(step)
            elif (
                isinstance(step, Assign) and self.held(Expr("slot", step.slot)).value != step.value
            ):
                self._write(step.slot, _OUTSIDE)
