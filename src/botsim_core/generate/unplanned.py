"""The parts of a design for which no goal was found, and why."""

from collections.abc import Iterable, Iterator

from botsim_core.api.design import NO_INPUT, NO_MATCH, Transition
from botsim_core.api.element import Kind
from botsim_core.api.goal import Probe
from botsim_core.generate.plans import Planner
from botsim_core.text.words import quote

_UNREACHABLE = "nothing leads to it from the start"


def unplanned(planner: Planner) -> dict[str, str]:
    """Return the reason for each node, transition and intent that no planned turn passes."""
    index, search = planner.index, planner.search
    reasons: dict[str, str] = {}
    way = index.design.nouns.transition
    for name in index.nodes:
        if (element := Kind.NODE.of(name)) not in search.best:
            reachable = element in search.graph.reachable
            reasons[element] = f"no {way} to it could be taken" if reachable else _UNREACHABLE
    for transition in index.design.transitions:
        if (element := transition.element) not in search.best:
            reachable = element in search.graph.reachable
            reasons[element] = _untaken(planner, transition) if reachable else _UNREACHABLE
    routed = {transition.intent for transition in index.design.transitions}
    for intent in index.design.intents:
        if (element := intent.element) in search.best:
            continue
        if intent.id not in routed:
            reasons[element] = f"no {way} uses it"
        elif not intent.utterances:
            reasons[element] = "it has no training phrase"
        else:
            reasons[element] = f"no {way} that uses it could be reached"
    return reasons


def unplayable(planner: Planner, probes: Iterable[Probe]) -> Iterator[str]:
    """Yield the real utterances whose intent no planned turn takes."""
    for probe in () if planner.index.design.loose else probes:
        if probe.source == "real" and Kind.INTENT.of(probe.intent) not in planner.search.best:
            yield (
                f"{quote(probe.text)}: BotSIM found no conversation in which the bot listens for "
                f"{planner.index.names.intent(probe.intent)}"
            )


def _untaken(planner: Planner, transition: Transition) -> str:
    index, search, source = planner.index, planner.search, transition.source
    intent, names, nouns = (
        index.intents.get(transition.intent or ""),
        index.names,
        index.design.nouns,
    )
    if transition.intent is not None and not (intent and intent.utterances):
        return f"{names.intent(transition.intent)} has no training phrase"
    if source in index.nodes and Kind.NODE.of(source) not in search.best:
        return f"no {nouns.transition} to its {nouns.node} could be taken"
    if source in index.questions and source not in search.asked:
        return "its question is never asked"
    if transition.event not in (None, NO_MATCH, NO_INPUT):
        return (
            "nothing that a user says, and no mock reply, raises "
            f"{names.event(transition.event or '')}"
        )
    if transition.condition is not True:
        return (
            "BotSIM found no conversation that gets there while "
            f"{names.condition(transition.condition)} holds"
        )
    if transition.event is not None:
        return "the bot never waits there for a message that it would refuse, or not that often"
    return f"another {nouns.transition} is always taken first"
