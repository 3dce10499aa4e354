"""Placing a fault at a route that leads nowhere, and so leaves no mark in the trace.

Such routes often build up one value between them. If the whole reply is just what the design gives
with one of their conditions turned round, that route is the root.
"""

from attrs import evolve

from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import Fault
from botsim_core.oracle.effects import missed_effects
from botsim_core.simulate.tracking.hypotheses import Match, Observation
from botsim_core.symbolic.executor import SymbolicExecutor

_CANDIDATES = 80


def at_root(fault: Fault, match: Match, observation: Observation) -> Fault:
    """Return the fault at the first route that explains it, or as it is."""
    if not observation.located or not (fault.unseen or match.alignment.extra):
        return fault
    index = observation.index
    routes = (t for name in match.nodes for t in index.routes(index.nodes[name]))
    quiet = [Kind.TRANSITION.of(t.id) for t in routes if t.stays and not t.implicit]
    quiet.sort(key=lambda element: element != fault.element)
    for element in quiet[:_CANDIDATES]:
        if _explains(Element(element).name, match, observation):
            if element == fault.element:
                return fault
            return evolve(fault, cause="wrong_route", element=element)
    return fault


def _explains(route: str, match: Match, observation: Observation) -> bool:
    executor = SymbolicExecutor(observation.index, mocks=observation.executor.mocks, negated=route)
    for path in executor.step(match.before.state, match.stimulus):
        other = observation.hold(match.before, match.stimulus, path)
        if (
            other.holds
            and not other.alignment.cost
            and not next(missed_effects(other, observation), None)
        ):
            return True
    return False
