"""Placing a fault at a route that leads nowhere, and so leaves no mark in the trace.

Such routes often build up one value between them. If the whole reply is just what the design gives
with one of their conditions turned round, that route is the root.
"""

from attrs import evolve

from botsim_core.design.walk import Walker
from botsim_core.simulate.episode import Fault
from botsim_core.simulate.judging.courses import Evidence, Reading
from botsim_core.simulate.judging.effects import lapses

_CANDIDATES = 80


def at_root(fault: Fault, reading: Reading, evidence: Evidence) -> Fault:
    """Return the fault at the first route that explains it, or as it is."""
    if not evidence.located or not (fault.unseen or reading.fit.extra):
        return fault
    index = evidence.index
    routes = (t for name in reading.nodes for t in index.routes(index.nodes[name]))
    quiet = [f"transition:{t.id}" for t in routes if t.stays and not t.implicit]
    quiet.sort(key=lambda element: element != fault.element)
    for element in quiet[:_CANDIDATES]:
        if _explains(element.partition(":")[2], reading, evidence):
            if element == fault.element:
                return fault
            return evolve(fault, cause="wrong_route", element=element)
    return fault


def _explains(route: str, reading: Reading, evidence: Evidence) -> bool:
    walker = Walker(evidence.index, mocks=evidence.walker.mocks, flipped=route)
    for path in walker.step(reading.before.state, reading.stimulus):
        other = evidence.hold(reading.before, reading.stimulus, path)
        if other.holds and not other.fit.cost and not next(lapses(other, evidence), None):
            return True
    return False
