"""One path of a turn, walked by the rules that `docs/reference/design-format.md` gives."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from botsim_core.api.client import Mock
from botsim_core.api.design import LOCAL, NO_MATCH, Assign, Call, Node, Transition
from botsim_core.api.element import EACH_TURN, OPENING, Kind
from botsim_core.design.index import Branch, Index, Message, Step
from botsim_core.symbolic.evaluation import Evaluation
from botsim_core.symbolic.solver import Solver
from botsim_core.symbolic.state import Called, DueMessage, Frame, Path, Problem, Stimulus, Write
from botsim_core.symbolic.unknowns import SlotValue, Unknown

MAX_VISITS = 60
# A call that polls has shown all that it can after this many rounds in one turn.
MAX_POLLS = 4
MAX_STACK = 25
_STALLED = 2

# Where to go on: a node, and the route to resume at, or None to enter it anew.
Next: TypeAlias = tuple[str, int | None]


class Turn(Evaluation):
    """Is played once, and writes into `path` all that happens. Each path has a turn of its own.

    Where the design leaves something open, it goes by `choices`, and after those the first way.
    """

    def __init__(
        self,
        index: Index,
        path: Path,
        choices: list[int],
        solver: Solver,
        mocks: Mapping[str, Sequence[Mock]],
        negated: str,
    ) -> None:
        super().__init__(index, path, choices, solver)
        self.mocks = mocks
        self.negated = negated
        # An intent that is forwarded to the next node, and an event that waits for its handler.
        self.intent: str | None = None
        self.event: str | None = None
        # A question's own handler has spoken in place of its prompt.
        self.reprompted = False
        self.replied = False
        # How often each call was made with no mock, and each node entered.
        self.polls: dict[str, int] = {}
        self.visits: dict[str, int] = {}
        # How many actions have changed a slot or made a call.
        self.changes = 0
        # By node: all that could alter the way on, and how often in a row it was found the same.
        self.repeats: dict[str, tuple[object, int]] = {}

    def play(self, stimulus: Stimulus) -> None:
        """Hear the user, go from node to node for as long as a route leads on, and then wait."""
        state = self.state
        self.text = stimulus.text
        going: Next | None
        if stimulus.kind == "start":
            self._run(self.index.steps[OPENING])
            going = (state.node, None)
        else:
            self._run(self.index.steps[EACH_TURN])
            going = self._receive(stimulus)
        while going is not None and not state.ended and self.path.problem is None:
            node, resume = going
            if node not in self.index.nodes:
                self.path.problem = Problem("dead_end", self.path.trail[-1])
            elif resume is None:
                going = self._enter(self.index.nodes[node])
            else:
                state.node = node
                going = self._route(self.index.nodes[node], resume)
        self._wait(stimulus)

    def _receive(self, stimulus: Stimulus) -> Next | None:
        state = self.state
        node = self.index.nodes[state.node]
        before = dict(state.slots) if stimulus.kind == "intent" else state.slots
        for slot in stimulus.may_fill:
            state.slots[slot] = SlotValue(self.unknown(present=self.is_set(slot)), "user")
            self.just_filled[slot] = None
        for slot, held in stimulus.fills:
            fixed = held.value is not None
            state.slots[slot] = held if fixed else held._replace(value=self.unknown(present=True))
            self.just_filled[slot] = True
        if stimulus.kind == "answer":
            state.misses = ("", 0)
            return node.id, 0
        if stimulus.intent is not None:
            if transition := self._for_intent(node, stimulus.intent):
                self.path.intent = stimulus.intent
                state.misses = ("", 0)
                return self._take(transition, 0) or (node.id, 0)
            state.slots = before
        return self._miss(node, NO_MATCH if stimulus.kind == "intent" else stimulus.kind)

    def _for_intent(self, node: Node, intent: str) -> Transition | None:
        question = self.state.question
        if question is not None and question.exclusive:
            return None
        scope = self.index.scope(node, question)
        return self._first(t for handlers in scope for t in handlers.intents.get(intent, ()))

    def _first(self, transitions: Iterable[Transition]) -> Transition | None:
        return next((t for t in transitions if self.is_true(t.condition, t.id)), None)

    def _miss(self, node: Node, event: str) -> Next | None:
        """With a question open, inherited handlers keep quiet and the question is put again."""
        state = self.state
        self.path.missed = True
        count = state.misses[1] + 1 if state.misses[0] == event else 1
        state.misses = (event, count)
        question = state.question
        sources = (question.id, node.id) if question else (node.id, *node.shares, *node.inherits)
        for source in sources:
            found = self.index.handlers.get(source)
            handlers = found.events.get(event, []) if found else []
            numbered = [t for t in handlers if t.attempt == count]
            if transition := self._first(numbered + [t for t in handlers if t.attempt is None]):
                self.reprompted = question is not None and source == question.id
                return self._take(transition, 0)
        return node.id, 0

    def _enter(self, node: Node) -> Next | None:
        state = self.state
        state.node, state.asking, state.misses = node.id, (), ("", 0)
        self.reprompted = False
        self.path.trail.append(element := node.element)
        self.visits[node.id] = self.visits.get(node.id, 0) + 1
        if self.visits[node.id] > MAX_VISITS or (self.solver.domain and self._is_stalled(node)):
            self._loop()
            return None
        self._run(self.index.steps[element])
        intent, self.intent = self.intent, None
        if intent is not None and (transition := self._for_intent(node, intent)):
            return self._take(transition, 0) or (node.id, 0)
        return node.id, 0

    def _is_stalled(self, node: Node) -> bool:
        """A search need not walk a cycle that changes nothing for as long as a bot would."""
        if self.visits[node.id] == 1:
            return False
        state = self.state
        now = (self.changes, self._made, state.unknowns, state.previous, state.stack)
        before, rounds = self.repeats.get(node.id, (None, 0))
        self.repeats[node.id] = now, (rounds := rounds + 1 if now == before else 0)
        return rounds == _STALLED

    def _loop(self) -> None:
        """Name the cycle by one of its nodes, the same wherever it was entered."""
        visits = Counter(Kind.NODE.names(self.path.trail))
        often = max(visits.values(), default=0) // 2
        cycle = [name for name, count in visits.items() if count > often] or [self.state.node]
        own = [name for name in cycle if not self.index.nodes[name].implicit]
        self.path.problem = Problem("loop", Kind.NODE.of(min(own or cycle)))

    def _route(self, node: Node, start: int) -> Next | None:
        """Try a node's routes from number `start` on. None means that the bot waits there."""
        if node.subagent is not None:
            # What a model does is not the design's to foretell.
            self.path.problem = Problem("not_emulated", node.element)
            return None
        routes = self.index.routes(node)
        number = start
        while number <= len(routes):
            if self.event is not None and (handler := self._for_event(node)):
                self.reprompted = handler.source in self.index.questions
                return self._take(handler, number)
            if number == len(routes) or self.path.problem:
                break
            if switch := self.solver.switches.get(routes[number].id):
                number += self.routes_to_skip(*switch)
            route, number = routes[number], number + 1
            if not self.planning and route.stays and self._forget_assigned(route):
                continue
            holds = self.is_true(route.condition, route.id) != (route.id == self.negated)
            if holds and (going := self._take(route, number)):
                return going
        return None

    def _for_event(self, node: Node) -> Transition | None:
        """`a.b.c` is also taken by a handler of `a.b`, when it has none of its own."""
        event, self.event = self.event or "", None
        sources = [*(q.id for q in node.questions), node.id, *node.shares, *node.inherits]
        scope = [self.index.handlers[s] for s in sources if s in self.index.handlers]
        while event:
            if handler := self._first(t for h in scope for t in h.events.get(event, ())):
                return handler
            event = event.rpartition(".")[0]
        return None

    def _forget_assigned(self, route: Transition) -> bool:
        """Forget the slots that a silent route may set, so that the tracker's paths stay few."""
        if not self.reads_unknown(route.condition):
            return False
        assigns = [action for action in route.actions if isinstance(action, Assign)]
        if len(assigns) < len(route.actions):
            return False
        for assign in assigns:
            self._write(assign.slot, SlotValue(self.unknown(), "call"))
        return True

    def _take(self, transition: Transition, resume: int) -> Next | None:
        """Take a transition. None means that evaluation goes on at the same node."""
        state, move, target = self.state, transition.move, transition.target
        self.path.trail.append(element := transition.element)
        self._run(self.index.steps[element])
        if transition.stays:
            return None
        if self.event is not None and move in ("end", "return"):
            node = self.index.nodes[state.node]
            handler = self._for_event(node)
            # A handler whose own call fails is not taken again.
            if handler and handler.element not in self.path.trail:
                self.reprompted = handler.source in self.index.questions
                return self._take(handler, resume) or (node.id, len(self.index.routes(node)))
        # A call that fails on the way to another node fails silently.
        self.event = None
        self.reprompted = False
        state.asking, state.misses = (), ("", 0)
        here = (state.node, resume)
        if transition.forwards_intent:
            self.intent = transition.intent
        if move == "back" and state.previous is not None:
            going, state.previous = state.previous, None
            return going
        if move == "return" and state.stack:
            frame, state.stack = state.stack[-1], state.stack[:-1]
            self._swap_locals(frame.locals)
            state.entry, state.previous, self.event = frame.entry, None, transition.raises
            return frame.node, frame.resume
        if move == "leave":
            self.path.problem = Problem("not_emulated", transition.element)
        state.ended = move in ("end", "return")
        if move == "call" and target is not None:
            frame = Frame(state.node, resume, state.entry, self._swap_locals(()))
            state.stack, state.entry = (*state.stack, frame)[-MAX_STACK:], target
        if move not in ("again", "back"):
            state.previous = here
        return (state.entry if move == "restart" else target or state.node), None

    def _swap_locals(
        self, new: tuple[tuple[str, SlotValue], ...]
    ) -> tuple[tuple[str, SlotValue], ...]:
        """Put another dialog's `LOCAL` slots in force, and return those that they replace."""
        slots = self.state.slots
        old = tuple((name, slots.pop(name)) for name in list(slots) if name.startswith(LOCAL))
        slots.update(new)
        # A trace can show only the locals of the dialog in which the turn ends.
        writes, now = self.path.writes, len(self.path.trail)
        writes[:] = (write for write in writes if not write.slot.startswith(LOCAL))
        writes += (Write(slot, held, False, held.setter, now) for slot, held in new if held.setter)
        return old

    def _run(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, Message):
                self._say(step)
            elif isinstance(step, Assign):
                held = self.held(step.value)
                self._write(
                    step.slot, None if held.value is None and held.origin != "call" else held
                )
            elif isinstance(step, Branch):
                self._run(step.then if self.is_true(step.condition, step.id) else step.otherwise)
            else:
                self._call(step)

    def _write(self, slot: str, held: SlotValue | None) -> None:
        slots, trail = self.state.slots, self.path.trail
        before, element = slots.get(slot), trail[-1] if trail else ""
        if held is None:
            slots.pop(slot, None)
        else:
            slots[slot] = held = held if held.setter == element else SlotValue(*held[:-1], element)
        changes = (before and before.value) != (held and held.value)
        if changes or before != held:
            self.changes += 1
        self.path.writes.append(Write(slot, held, changes, element, len(trail)))

    def _say(self, message: Message) -> None:
        self.replied = True
        if message.say.buttons and not message.say.optional:
            self.path.offered.append(message)
        if not message.templates:
            self.path.cards += 1
            return
        values = {name: self.held(term) for name, term in message.values.items()}
        if self.planning:
            for held in values.values():
                if held.origin == "call":
                    self.fill(held.value)
        self.path.said.append(
            DueMessage(message, values, message.say.optional, len(self.path.trail))
        )

    def _call(self, call: Call) -> None:
        state, path = self.state, self.path
        earlier = state.calls.get(call.call, ())
        self.changes += 1
        element = path.trail[-1] if path.trail else ""
        path.called.append(Called(call.call, element, len(path.trail)))
        state.opened |= call.open
        path.call_may_speak |= call.speaks
        path.call_dependent |= call.open or call.speaks
        mocks = self.mocks.get(call.call)
        # A mock has no words, and the real call might have had some.
        self.replied |= call.speaks and bool(mocks or self.planning)
        if mocks:
            mock = mocks[min(len(earlier), len(mocks) - 1)]
            error = mock.error
            for slot, value in mock.slots.items() if error is None else ():
                self._write(slot, SlotValue(value, "call"))
        else:
            self.polls[call.call] = self.polls.get(call.call, 0) + 1
            if self.polls[call.call] > MAX_POLLS:
                path.call_dependent = True
                self._loop()
                return
            if own := self._team_reply(call, len(earlier)):
                error = own.error
            else:
                error = (None, *call.errors)[self.choose(len(call.errors) + 1)]
            if call.open and (call.retracts or not path.unscripted):
                path.unscripted, path.sent = True, 0 if call.retracts else len(path.said)
            if error is None:
                for slot, held in _results(call.call, call.sets, len(earlier), element):
                    self._write(slot, held)
                for slot, value in own.slots.items() if own else ():
                    self._write(slot, SlotValue(value, "call"))
                if call.speaks and not self.planning:
                    path.said.append(DueMessage(None, {}, True, len(path.trail)))
        state.calls = {**state.calls, call.call: (*earlier, error)}
        if error is not None:
            self.event, path.call_dependent = error, True

    def _team_reply(self, call: Call, use: int) -> Mock | None:
        """A made-up reply stands in only for branches to which the team's own do not lead."""
        replies = enumerate(self.solver.replies.get(call.call, ()))
        own = next((m for n, (when, m) in replies if self.is_true(when, f"{call.call} {n}")), None)
        if own is not None and self.choose(2):
            self.path.unusual += 1
            return None
        if own is not None:
            self.state.replies = {**self.state.replies, (call.call, use): own}
            self.path.tests.append((f"mock {call.call} {own}", 0, True))
        return own

    def _wait(self, stimulus: Stimulus) -> None:
        """End the turn: put the open question, and see whether the user is left stranded."""
        state, path = self.state, self.path
        if state.ended and stimulus.kind == "start" and not self.replied:
            path.problem = Problem("silent", path.trail[-1])
        if state.ended or path.problem:
            state.asking = ()
            return
        node = self.index.nodes[state.node]
        state.asking = self.unanswered(node, every=node.asks_together)
        if not self.reprompted:
            for question in state.asking:
                path.trail.append(question.element)
                self._run(self.index.steps[question.element])
        if not state.asking and not self._has_way_on(node):
            path.problem = Problem("dead_end", node.element)
        elif not self.replied and stimulus.kind != "start":
            own = self.index.own_transitions(path.trail)
            place = node.element
            if own and (node.implicit or place not in path.trail):
                place = own[-1].element
            path.problem = Problem("silent", place)

    def _has_way_on(self, node: Node) -> bool:
        if node.final:
            return True
        if not node.waits and node.id != self.index.design.start:
            return False
        return any(
            handlers.intents or any(not t.stays for t in handlers.events.get(NO_MATCH, ()))
            for handlers in self.index.scope(node)
        )


@lru_cache(maxsize=4096)
def _results(
    call: str, slots: tuple[str, ...], use: int, setter: str
) -> list[tuple[str, SlotValue]]:
    """Return each slot that a call sets, with the unknown value that this use of it gives."""
    return [(s, SlotValue(Unknown("call", call, use, (s,)), "call", setter=setter)) for s in slots]
