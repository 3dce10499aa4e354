"""Finding the element at which a bot left the path that was due."""

from collections.abc import Iterator, Sequence

from botsim_core.api.design import Call, Transition
from botsim_core.api.element import Element, Kind
from botsim_core.design.index import Index, Message
from botsim_core.design.operators import subterms
from botsim_core.simulate.tracking.hypotheses import Match, Observation, place_of
from botsim_core.symbolic.state import DueMessage

# How many routes to follow in search of the words that a branch leads to.
_LOOKAHEAD = 30


def fork(
    match: Match,
    observation: Observation,
    lacking: DueMessage | None = None,
    astray: Sequence[Message] = (),
) -> str:
    """Return the element. `lacking` is the first message that did not come, and `astray` did."""
    index, trail = observation.index, match.path.trail
    if parting := observation.parting(match.path):
        return _after(observation, match, *parting)
    marks = {message.owner for message in astray}
    if observation.trace and not observation.is_at(match.path.state):
        marks.add(Kind.NODE.of(observation.trace.node or ""))
    owner = lacking.message.owner if lacking and lacking.message else ""
    if Element(owner).kind is Kind.QUESTION:
        node = index.asked_at[Element(owner).name]
        onward = {Kind.QUESTION.of(q.id) for q in node.questions}
        if marks & onward.union(*(leads_to(index, route) for route in index.routes(node))):
            return owner
    heard = [s.after for s in match.path.said if lacking is None or s.after < lacking.after]
    passed = trail[: lacking.after] if lacking else trail
    unheard = index.own_transitions(passed[max(heard, default=0) :])
    for due in reversed(unheard):
        for other in _siblings(index, due):
            if marks.intersection(leads_to(index, other)):
                return _of_the_two(index, due, other)
    for due in (unheard or index.own_transitions(passed))[-1:]:
        return Kind.TRANSITION.of(due.id)
    return passed[0] if passed else _waiting_place(match)


def failed_call(match: Match, observation: Observation) -> str:
    """Return the element that makes the call which failed."""
    steps, trail = observation.index.steps, match.path.trail
    callers = [e for e in trail if any(isinstance(step, Call) for step in steps.get(e, ()))]
    here = Kind.NODE.of(observation.trace.node or "") if observation.trace else ""
    return here if here in callers else next(iter(callers), None) or fork(match, observation)


def _after(observation: Observation, match: Match, shared: int, entered: str | None) -> str:
    """The trace agrees with the first `shared` elements of the trail, and then has `entered`."""
    index, path = observation.index, match.path
    reached = index.nodes.get(entered or (observation.trace and observation.trace.node) or "")
    for due in (t for t in index.own_transitions(path.trail[shared:]) if not t.stays):
        # A return enters no node. It was made if the bot has left the dialog.
        source = index.nodes.get(due.source)
        if due.move == "return" and source and reached and reached.dialog != source.dialog:
            continue
        others = (t for t in _siblings(index, due) if entered and t.target == entered)
        return _of_the_two(index, due, next((t for t in others if _spoke(t, observation)), due))
    for route in index.routes(index.nodes[path.state.node]):
        # A route that waits for the form was rightly taken if a question was skipped.
        waits = path.state.asking and any(e.op == "answered" for e in subterms(route.condition))
        if entered and route.target == entered and not route.implicit and not waits:
            return Kind.TRANSITION.of(route.id)
    return _waiting_place(match)


def _spoke(route: Transition, observation: Observation) -> bool:
    """Tell whether the reply has the words that a route always says, if it says any."""
    steps = observation.index.steps[Kind.TRANSITION.of(route.id)]
    due = [s for s in steps if isinstance(s, Message) and s.templates and not s.say.optional]
    return not due or any(
        due[0] in observation.aligner.matcher.recognise(t) for t in observation.texts
    )


def _waiting_place(match: Match) -> str:
    state = match.path.state
    return place_of(state)


def _siblings(index: Index, due: Transition) -> list[Transition]:
    """Return the transitions that vie with `due`, in their order, and `due` among them."""
    handlers = index.handlers[due.source]
    if due.intent is not None:
        return handlers.intents[due.intent]
    return handlers.conditions if due.event is None else handlers.events[due.event]


def _of_the_two(index: Index, due: Transition, taken: Transition) -> str:
    """The earlier route is at fault: its condition held when it should not, or the reverse."""
    first = next(t for t in _siblings(index, due) if t is due or t is taken)
    return Kind.TRANSITION.of((due if first.implicit else first).id)


def leads_to(index: Index, route: Transition) -> Iterator[str]:
    """Yield the elements that a route can pass, up to the first words."""
    queue = [route]
    for current in queue:
        yield Kind.TRANSITION.of(current.id)
        if node := index.nodes.get(current.target or ""):
            yield Kind.NODE.of(node.id)
            yield from (Kind.QUESTION.of(question.id) for question in node.questions)
            speaks = any(isinstance(step, Message) for step in index.steps[Kind.NODE.of(node.id)])
            if not speaks and len(queue) < _LOOKAHEAD:
                queue += index.routes(node)
