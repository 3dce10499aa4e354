"""Holding what a turn's actions should have done, unseen by the user, against the trace."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from botsim_core.api.design import LOCAL, Assign, flatten
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import CALL
from botsim_core.design.operators import slots_read
from botsim_core.simulate.matching.values import spelling
from botsim_core.simulate.tracking.hypotheses import Match, Observation
from botsim_core.symbolic.unknowns import SlotValue
from botsim_core.text.words import show

_NOTHING: tuple[Any, ...] = (None, "", [])


class MissedEffect(NamedTuple):
    """An action that the trace does not bear out. `subject` is its slot, or its call."""

    cause: str
    element: str
    subject: str
    expected: str = ""
    observed: str = ""


def missed_effects(match: Match, observation: Observation) -> Iterator[MissedEffect]:
    """Yield the calls that were not made, and the slots that hold what no action due gave them.

    Where the bot left the path, only what it surely passed counts, and only if the path hung
    on it.
    """
    path = match.path
    if observation.trace is None or path.problem or path.unscripted:
        return
    parted = match.parted
    if match.astray and not parted:
        return
    sure = int(match.shared) if parted else len(path.trail)
    if (calls := observation.trace.calls) is not None and path.called:
        lacking = Counter(call.name for call in path.called if call.after <= sure) - Counter(calls)
        for call in path.called:
            if call.name in lacking:
                yield MissedEffect("wrong_route", call.element, CALL + call.name)
    if not (observation.trace.exact_slots and observation.located) or (
        path.state.ended and not parted
    ):
        return
    if not parted:
        yield from _undue_routes(match, observation)
    last = {write.slot: write for write in path.writes if write.after <= sure}
    steering = _steering(match, observation, sure) if parted else last
    later = _assigns_off_course(match, observation, sure) if parted else []
    for write in (w for w in path.writes if last.get(w.slot) is w and w.slot in steering):
        found = _other_value(write.slot, write.held, observation)
        if found is not None and not any(
            _may_give(a, found) for a in later if a.slot == write.slot
        ):
            due = show(write.held.value) if write.held else ""
            yield MissedEffect(
                "entity_wrong", write.element, write.slot.removeprefix(LOCAL), due, found
            )


def _assigns_off_course(match: Match, observation: Observation, sure: int) -> list[Assign]:
    """Return what the nodes set that the bot entered once it had left the path."""
    index = observation.index
    passed = (observation.trace and observation.trace.passed) or ()
    entered = [name for name in passed if name not in index.implicit_nodes]
    due = Kind.NODE.names(match.path.trail[:sure])
    shared = sum(name not in index.implicit_nodes for name in due)
    nodes = (node for name in entered[shared:] for node in index.traced_nodes.get(name, ()))
    return [a for node in nodes for a in flatten(node.actions) if isinstance(a, Assign)]


def _may_give(assign: Assign, found: str) -> bool:
    if assign.value in _NOTHING:
        return not found
    return not isinstance(assign.value, str | int | float) or show(assign.value) == found


def _undue_routes(match: Match, observation: Observation) -> Iterator[MissedEffect]:
    """A route that only sets slots leaves no mark when it is wrongly taken, but for those slots."""
    index, path = observation.index, match.path
    written = {write.slot for write in path.writes}
    for name in match.nodes:
        for route, assign in index.quiet_assigns.get(name, ()):
            element, slot = Kind.TRANSITION.of(route.id), assign.slot
            found = _other_value(slot, path.state.slots.get(slot), observation)
            if found is None or element in path.trail:
                continue
            computed = not isinstance(assign.value, str | int | float | None)
            if (computed and slot not in written) or (not computed and show(assign.value) == found):
                yield MissedEffect("wrong_route", element, slot.removeprefix(LOCAL), observed=found)


def _steering(match: Match, observation: Observation, sure: int) -> set[str]:
    """Return the slots that decide where the path goes after the last node surely entered."""
    index, trail = observation.index, match.path.trail
    names = [Element(trail[sure - 1]).name if sure else match.before.state.node]
    onward = takewhile(lambda element: Element(element).kind is not Kind.NODE, trail[sure:])
    names += (route.source for route in index.own_transitions(onward))
    nodes = [index.nodes[name] for name in names if name in index.nodes]
    slots = {slot for node in nodes for t in index.routes(node) for slot in slots_read(t.condition)}
    slots |= {question.slot for node in nodes for question in node.questions}
    now = index.nodes.get(observation.trace.node or "") if observation.trace else None
    same_dialog = now is not None and now.dialog == nodes[0].dialog
    # What those routes set may or may not have been set before the bot turned off.
    routes = {Kind.TRANSITION.of(t.id) for t in index.routes(nodes[0]) if t.stays}
    slots -= {w.slot for w in match.path.writes if w.after > sure and w.element in routes}
    return {slot for slot in slots if same_dialog or not slot.startswith(LOCAL)}


def _other_value(slot: str, held: SlotValue | None, observation: Observation) -> str | None:
    """Return what the trace has in a slot, if that is certainly not `held`."""
    slots = observation.slots or {}
    found = slots.get(slot)
    if slot.startswith("$") and not (slot.startswith(LOCAL) and observation.tells_locals):
        return None
    if held is None or held.value in _NOTHING:
        return None if found in _NOTHING else show(found)
    if isinstance(held.value, list):
        plain = all(isinstance(item, str | int | float) for item in held.value)
        same = isinstance(found, list) and [*map(show, found)] == [*map(show, held.value)]
        return None if same or not plain else show(found)
    if spelling(held) is None:
        return None
    if found is None:
        return ""
    # What the user said is checked where it is heard.
    return (
        None
        if held.origin == "user" or observation.aligner.values.same(held, found)
        else show(found)
    )
