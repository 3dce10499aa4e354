"""Traces that name parts which the design lacks, as those of a later export may."""

from attrs import evolve

from botsim_core.api.client import BotTurn
from botsim_core.design.index import Index


def without_new_names(index: Index, turn: BotTurn) -> BotTurn | None:
    """Return the turn less what its trace says by unknown names, or None if it has none.

    A part that was renamed or added breaks no promise while the bot says what is due. Only a trace
    that lists the nodes passed is known to name parts, and not some state that could be wrong.
    """
    trace = turn.trace
    if trace is None or trace.passed is None:
        return None
    names = (name for name in (trace.node, *trace.passed) if name is not None)
    if any(name not in index.traced_nodes for name in names):
        trace = evolve(trace, node=None, passed=None)
    if trace.intent is not None and trace.intent not in index.intents:
        trace = evolve(trace, intent=None, missed=None)
    return None if trace is turn.trace else evolve(turn, trace=trace)
